// twinbench selftest
#include <math.h>

#include "harness/cli/planning.h"
#include "harness/report/grid.h"
#include "harness/run/guards/mistakes.h"

typedef struct {
    const char *benchmark, *fault;
    int planted, caught;
} tally;

typedef struct {
    TB_LIST(tally) tallies;
    int missed, broken;
} score;

static tally *tally_of(score *s, const char *benchmark, const char *fault) {
    TB_EACH_AT (each, s->tallies)
        if (strcmp(each->benchmark, benchmark) == 0 && strcmp(each->fault, fault) == 0)
            return each;
    TB_PUSH(&s->tallies, {benchmark, fault, 0, 0});
    return &s->tallies.items[s->tallies.count - 1];
}

static void score_case(score *s, const char *benchmark, const char *variant, tb_status status,
                       run_findings findings) {
    if (status != TB_OK)
        tb_say("%s %s: %s", benchmark, variant, tb_reason());
    s->missed += status == TB_NO_ANSWER;
    s->broken += status != TB_OK && status != TB_NO_ANSWER && status != TB_UNSUPPORTED;
    TB_EACH (finding, findings) {
        tally *counts = tally_of(s, benchmark, finding.fault);
        counts->planted++;
        counts->caught += finding.is_caught;
        s->missed += !finding.is_caught;
        if (!finding.is_caught)
            tb_say("%s %s: %s went unnoticed", benchmark, variant, finding.fault);
    }
}

static void test_guards(score *s, const tb_catalogue *catalogue) {
    run_findings findings = {0};
    const tb_status status = run_try_mistakes(catalogue, &findings);
    score_case(s, "the guards", "on the CPU", status, findings);
}

static void test_case(score *s, const run_case *subject, run_problem *problem, int device) {
    results_options options = run_default_options();
    options.oracle_seconds = INFINITY;
    run_findings findings = {0};
    tb_status status = run_problem_load(problem, subject, &options);
    if (status == TB_OK)
        status = run_selftest(subject, problem, device, &findings);
    score_case(s, subject->benchmark->name, run_variant_name(subject, " "), status, findings);
}

static void print_tallies(const score *s) {
    report_grid grid = {0};
    TB_PUSH(&grid, TB_TEXTS_OF("benchmark", "fault", "planted", "caught", "verdict"));
    TB_EACH (t, s->tallies)
        TB_PUSH(&grid,
                TB_TEXTS_OF(t.benchmark, t.fault, tb_sprintf("%d", t.planted),
                            tb_sprintf("%d", t.caught), t.planted == t.caught ? "pass" : "FAIL"));
    report_print_grid(stdout, grid, false);
}

static cli_exit test_plan(const cli_plan *plan, bool with_guards) {
    score s = {0};
    run_problem problem = {0};
    TB_EACH (c, plan->cases) {
        const run_case subject = run_case_of(plan->catalogue, c);
        if (c->status == RESULTS_PLANNED)
            test_case(&s, &subject, &problem, plan->device);
        else if (c->status == RESULTS_ERRED && s.broken++ == 0)
            tb_say("%s %s", c->benchmark, c->reason);
    }
    run_problem_release(&problem);
    const bool tested = s.tallies.count > 0 || (with_guards && plan->cases.count == 0);
    if (tested && with_guards)
        test_guards(&s, plan->catalogue);
    if (tested)
        print_tallies(&s);
    else
        tb_say("no case could be tested");
    if (*plan->gpu.absence)
        printf("The GPU's cases were skipped: %s\n", plan->gpu.absence);
    if (s.missed)
        return CLI_FAILED;
    return s.broken || !tested ? CLI_NOT_RUN : CLI_PASSED;
}

static tb_status run_command(const tb_catalogue *catalogue, const cli_arguments *arguments,
                             cli_exit *exit_status) {
    cli_plan plan = {.catalogue = catalogue};
    TB_TRY(cli_load_plugins(&plan.catalogue, arguments));
    const run_request request = cli_request(plan.catalogue, arguments, "selftest");
    const bool only_guards = request.patterns.count == 1 && tb_contains(request.patterns, "guards");
    if (!only_guards)
        TB_TRY(cli_plan_cases(&request, &plan.cases));
    cli_warn_of_idle_axes(arguments, plan.cases);
    TB_TRY(cli_preflight(arguments, &plan));
    *exit_status = test_plan(&plan, only_guards || request.patterns.count == 0);
    return TB_OK;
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
