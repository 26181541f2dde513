// twinbench ab
#include <sys/random.h>
#include <unistd.h>

#include "core/base/json.h"
#include "harness/ab/alternation.h"
#include "harness/cli/folders.h"
#include "harness/cli/gate.h"
#include "harness/cli/planning.h"
#include "harness/cli/settings.h"
#include "harness/report/escape.h"
#include "harness/report/verdicts.h"
#include "harness/results/identity.h"
#include "harness/run/process.h"

static const cli_option options[] = {
    {"budget", "SECONDS", "after which no more rounds are started (default 120)"},
    {"bisect", NULL,
     "for 'git bisect run': exit 125 when undecided, or when nothing can be judged"},
    {"old-plugin", "FILE", "a plug-in for the old program alone"},
    {"new-plugin", "FILE", "the same for the new one"},
    {"out", "DIR", "for old/, new/ and the comparison (default: a new folder under results/)"},
    {"rounds", "N", "the least for each case, while the budget lasts (default 5)"},
    {"sample-seconds", "SECONDS", "the time for each case in a round (default 0.03)"},
    {"energy-seconds", "SECONDS", "for metering a GPU's energy (default 0: not at all)"},
    {0},
};

static const char *const side_names[] = {"old", "new"};

typedef struct {
    const cli_arguments *arguments;
    ab_alternation how;
    const char *folder;
} job;

static tb_status read_options(job *j) {
    const cli_arguments *arguments = j->arguments;
    cli_settings settings;
    if (arguments->operands.count < 2)
        return TB_FAIL(TB_BAD_INPUT, "name two programs, the old and then the new");
    TB_EACH (axis, arguments->axes)
        if (tb_listed("resume,profile,shard", axis.name))
            return TB_FAIL(TB_BAD_INPUT,
                           "--resume, --shard and --profile are for bench, not for ab");
    TB_TRY(cli_read_rules(arguments, &j->how.rules));
    TB_TRY(cli_read_settings(arguments, true, &settings));
    j->how.least_rounds = cli_has(arguments, "rounds") ? settings.options.rounds : 5;
    j->how.budget_seconds = 120;
    j->how.stops_at_regression = cli_has(arguments, "bisect");
    j->how.options = settings.options;
    j->how.options.rounds = -1; // They differ from case to case.
    if (!cli_has(arguments, "sample-seconds"))
        j->how.options.sample_seconds = 0.03;
    if (!cli_has(arguments, "energy-seconds"))
        j->how.options.energy_seconds = 0;
    if (getrandom(&j->how.seed, sizeof j->how.seed, 0) != sizeof j->how.seed)
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot draw a random order");
    TB_TRY(cli_integer(arguments, "device", 0, 1023, &j->how.options.device));
    return cli_real(arguments, "budget", 0, 1e9, &j->how.budget_seconds);
}

static void add_words(tb_texts *words, const char *name, tb_texts values) {
    TB_EACH (value, values)
        TB_PUSH(words, tb_sprintf("--%s%s%s", name, *value ? "=" : "", value));
}

// The arguments that say what to run. All else stays with this program.
static tb_texts planning_words(const cli_arguments *arguments, int side) {
    tb_texts words = {arguments->operands.items + 2, arguments->operands.count - 2, 0};
    TB_EACH (axis, arguments->axes)
        add_words(&words, axis.name, axis.texts);
    TB_EACH (option, arguments->options)
        if (tb_listed("preset,label,device,require-gpu,plugin,launcher", option.name))
            add_words(&words, option.name, option.texts);
    add_words(&words, "plugin", cli_texts(arguments, tb_sprintf("%s-plugin", side_names[side])));
    return words;
}

static void print_plan(const compare_pairs *pairs, bool as_json) {
    TB_EACH (pair, pairs->all) {
        const int side = pair.cases[COMPARE_NEW] ? COMPARE_NEW : COMPARE_OLD;
        const char *runner = pair.cases[!side] ? "both" : side_names[side];
        if (pair.cases[side]->status != RESULTS_PLANNED)
            runner = "not run";
        const tb_value where = TB_OBJECT({"side", tb_text_value(runner)});
        if (as_json)
            puts(tb_json(report_case_json(pair.cases[side], where), TB_JSON_LINE));
        else
            report_put_line(stdout, report_put_plain, tb_sprintf("%-9s", runner),
                            results_name(pair.cases[side]));
    }
}

static tb_status open_results(job *j) {
    const char *saved = j->how.options.save_output;
    j->folder = cli_text(j->arguments, "out", NULL);
    if (!j->folder)
        TB_TRY(cli_new_results_folder(&j->folder));
    for (int side = 0; side < 2; side++) {
        const char *folder = tb_sprintf("%s/%s", j->folder, side_names[side]);
        if (access(folder, F_OK) == 0)
            return TB_FAIL(TB_BAD_INPUT,
                           "%s exists, and results are never overwritten; choose another --out",
                           folder);
        TB_TRY(ab_open_build(&j->how.builds[side], folder,
                             saved ? tb_sprintf("%s/%s", saved, side_names[side]) : NULL));
    }
    return TB_OK;
}

// The verdicts come from the rows that were written, so `compare` gives the same ones later.
static tb_status conclude(const job *j, cli_exit *exit_status) {
    results_file sides[2] = {j->how.builds[COMPARE_OLD].writer.file,
                             j->how.builds[COMPARE_NEW].writer.file};
    compare_comparison comparison;
    for (results_file *side = sides; side < sides + 2; side++) {
        TB_TRY(results_sum_up(side));
        if (run_caught_signal() && (side->cases.count == 0 || *side->gap))
            return TB_FAIL(TB_SYSTEM_ERROR,
                           "interrupted in the first round, so nothing is compared");
        side->gap = run_caught_signal() ? "it was interrupted" : side->gap;
        side->breaks_off = *side->gap;
    }
    TB_TRY(compare_judge(sides, &j->how.rules, &comparison));
    TB_TRY(cli_show_comparison(j->arguments, &comparison, j->folder));
    tb_say("the results and the comparison are in %s", j->folder);
    const bool undecided = comparison.outcomes[OUTCOME_UNDECIDED] > 0;
    if (undecided && !run_caught_signal())
        tb_say("a larger --budget, or fewer cases, would settle more of them");
    *exit_status = cli_exit_of_gate(comparison.result, CLI_NOT_RUN);
    if (undecided && comparison.result != GATE_REGRESSION && cli_has(j->arguments, "bisect"))
        *exit_status = CLI_UNTESTABLE;
    return TB_OK;
}

static tb_status perform(job *j, cli_exit *exit_status) {
    results_file plans[2];
    compare_pairs pairs;
    TB_TRY(read_options(j));
    for (int side = 0; side < 2; side++) {
        TB_TRY(ab_plan_build(&j->how.builds[side], j->arguments->operands.items[side],
                             planning_words(j->arguments, side)));
        plans[side] = j->how.builds[side].plan;
        plans[side].runs.items->alternation =
            tb_sprintf("%016llx", (unsigned long long)j->how.seed);
        plans[side].runs.items->command = cli_command_line(&cli_ab, j->arguments);
        plans[side].runs.items->options = j->how.options;
    }
    TB_TRY(compare_match(plans, &pairs));
    if (cli_has(j->arguments, "dry-run")) {
        print_plan(&pairs, cli_has(j->arguments, "json"));
        return TB_OK;
    }
    run_catch_signals();
    TB_TRY(open_results(j));
    TB_TRY(ab_alternate(&j->how, &pairs));
    return conclude(j, exit_status);
}

static tb_status run_ab(const tb_catalogue *catalogue, const cli_arguments *arguments,
                        cli_exit *exit_status) {
    job j = {.arguments = arguments};
    const tb_status status = perform(&j, exit_status);
    ab_close_build(&j.how.builds[COMPARE_NEW]);
    ab_close_build(&j.how.builds[COMPARE_OLD]);
    if (!cli_has(arguments, "bisect") || (status == TB_OK && *exit_status != CLI_NOT_RUN))
        return status;
    if (status != TB_OK) // git would take any other failure for a bad commit.
        tb_say("%s", tb_reason());
    *exit_status = CLI_UNTESTABLE;
    return TB_OK;
}

const cli_command cli_ab = {
    .name = "ab",
    .operands = "OLD_PROGRAM NEW_PROGRAM [PATTERN...] [--AXIS VALUES...] [OPTIONS]",
    .summary = "run two builds in alternation, and compare them",
    .details = "Each case gets rounds until it has a verdict or the budget is spent. Patterns and "
               "axes are\n"
               "bench's, and the verdicts and the exit status are compare's.",
    .options =
        (const cli_option *const[]){options, cli_gate_options, cli_limit_options, cli_case_options,
                                    cli_gpu_options, cli_plugin_options, NULL},
    .takes_axes = true,
    .run = run_ab,
};
