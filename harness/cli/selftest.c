// twinbench selftest
#include <math.h>
#include <string.h>

#include "harness/cli/planning.h"
#include "harness/report/grid.h"
#include "harness/run/mistakes.h"
#include "harness/run/selftest.h"

typedef struct {
    json_t *tally; // For each benchmark and fault, how often it was "planted" and "caught".
    int missed, broken;
} score;

static void count_findings(score *s, const char *benchmark, const char *variant, json_t *findings) {
    const char *fault = NULL;
    json_t *caught = NULL;
    json_object_foreach (findings, fault, caught) {
        json_t *entry =
            tb_json_member(tb_json_member(s->tally, benchmark, json_object), fault, json_object);
        tb_set_integer(entry, "planted", tb_integer(entry, "planted") + 1);
        tb_set_integer(entry, "caught", tb_integer(entry, "caught") + json_is_true(caught));
        if (!json_is_true(caught)) {
            s->missed++;
            cli_say("%s %s: %s went unnoticed", benchmark, variant, fault);
        }
    }
}

// It releases the findings.
static void score_case(score *s, const char *benchmark, const char *variant, tb_status status,
                       json_t *findings) {
    if (status != TB_OK)
        cli_say("%s %s: %s", benchmark, variant, tb_reason());
    s->missed += status == TB_NO_ANSWER;
    s->broken += status != TB_OK && status != TB_NO_ANSWER && status != TB_UNSUPPORTED;
    count_findings(s, benchmark, variant, findings);
    json_decref(findings);
}

static void test_guards(score *s, const tb_catalogue *catalogue) {
    json_t *findings = json_object();
    score_case(s, "the guards", "on the CPU", run_try_mistakes(catalogue, findings), findings);
}

static void test_case(score *s, const run_case *subject, run_problem *problem, int device) {
    run_options options = run_default_options();
    options.oracle_seconds = INFINITY;
    json_t *findings = json_object();
    tb_status status = run_problem_load(problem, subject, &options);
    if (status == TB_OK)
        status = run_selftest(subject, problem, device, findings);
    score_case(s, subject->benchmark->name, run_variant_name(subject, " ").text, status, findings);
}

static void print_tally(json_t *tally) {
    json_t *grid = json_pack("[[sssss]]", "benchmark", "fault", "planted", "caught", "verdict"),
           *faults = NULL, *entry = NULL;
    const char *benchmark = NULL, *fault = NULL;
    json_object_foreach (tally, benchmark, faults) {
        json_object_foreach (faults, fault, entry) {
            const int planted = (int)tb_integer(entry, "planted"),
                      caught = (int)tb_integer(entry, "caught");
            json_array_append_new(
                grid, json_pack("[sssss]", benchmark, fault, tb_show("%d", planted).text,
                                tb_show("%d", caught).text, planted == caught ? "pass" : "FAIL"));
        }
    }
    report_print_grid(stdout, grid, false);
    json_decref(grid);
}

static cli_exit test_plan(const tb_catalogue *catalogue, const cli_plan *plan, bool with_guards) {
    score s = {.tally = json_object()};
    run_problem problem = {0};
    for (size_t i = 0; i < json_array_size(plan->cases); i++) {
        const json_t *record = json_array_get(plan->cases, i);
        const run_case subject = run_case_of_record(catalogue, record);
        if (run_is_admitted(record))
            test_case(&s, &subject, &problem, plan->device);
        else if (tb_json_is(record, "status", "error") && s.broken++ == 0)
            cli_say("%s %s", subject.benchmark->name, tb_json_text_at(record, "reason"));
    }
    run_problem_release(&problem);
    const bool tested =
        json_object_size(s.tally) > 0 || (with_guards && json_array_size(plan->cases) == 0);
    if (tested && with_guards)
        test_guards(&s, catalogue);
    if (tested)
        print_tally(s.tally);
    else
        cli_say("no case could be tested");
    if (*plan->gpu.absence)
        printf("The GPU's cases were skipped: %s\n", plan->gpu.absence);
    json_decref(s.tally);
    return s.missed ? CLI_FAILED : s.broken || !tested ? CLI_NOT_RUN : CLI_PASSED;
}

static tb_status run_command(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    TB_TRY(cli_load_plugins(&catalogue, arguments));
    cli_plan plan = {.cases = json_array()};
    const json_t *patterns = arguments->operands;
    const bool only_guards = json_array_size(patterns) == 1 &&
                             strcmp(json_string_value(json_array_get(patterns, 0)), "guards") == 0;
    tb_status status =
        only_guards ? TB_OK : cli_plan_cases(catalogue, arguments, "selftest", plan.cases);
    if (status == TB_OK) {
        cli_warn_of_idle_axes(arguments, plan.cases);
        status = cli_admit(catalogue, arguments, &plan);
    }
    if (status == TB_OK)
        *exit_status = test_plan(catalogue, &plan, only_guards || json_array_size(patterns) == 0);
    json_decref(plan.cases);
    return status;
}

const cli_command cli_selftest = {
    .name = "selftest",
    .operands = "[PATTERN...] [--AXIS VALUES...] [OPTIONS]",
    .summary = "plant faults in outputs and kernels, and show that they are caught",
    .details =
        "Without a pattern it tests every benchmark and the guards; 'guards' tests those alone.",
    .options = (const cli_option *const[]){cli_gpu_options, cli_plugin_options, NULL},
    .takes_axes = true,
    .run = run_command,
};
