// twinbench ab
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "harness/cli/alternation.h"
#include "harness/cli/folders.h"
#include "harness/cli/gate.h"
#include "harness/cli/planning.h"
#include "harness/cli/settings.h"
#include "harness/report/escape.h"
#include "harness/run/process.h"

static const cli_option options[] = {
    {"budget", "SECONDS", "after which no more rounds are started (default 120)"},
    {"bisect", NULL,
     "for 'git bisect run': exit 125 when undecided, or when nothing can be judged"},
    {"old-plugin", "FILE", "a plug-in for the old program alone"},
    {"new-plugin", "FILE", "the same for the new one"},
    {"out", "DIR", "for old/, new/ and the comparison (default: a new folder under results/)"},
    {"json", NULL, "the same as --format json"},
    {"rounds", "N", "the least for each case, while the budget lasts (default 5)"},
    {"sample-seconds", "SECONDS", "the time for each case in a round (default 0.03)"},
    {"energy-seconds", "SECONDS", "for metering a GPU's energy (default 0: not at all)"},
    {0},
};

static const char *const side_names[] = {"old", "new"};

typedef struct {
    const cli_arguments *arguments;
    compare_rules rules;
    cli_alternation how;
    run_rival rivals[2];
    char *folder;
} job;

static tb_status read_options(job *j) {
    const cli_arguments *arguments = j->arguments;
    cli_settings settings;
    if (json_array_size(arguments->operands) < 2)
        return TB_FAIL(TB_BAD_INPUT, "name two programs, the old and then the new");
    if (json_object_get(arguments->axes, "resume") || json_object_get(arguments->axes, "profile") ||
        json_object_get(arguments->axes, "shard"))
        return TB_FAIL(TB_BAD_INPUT, "--resume, --shard and --profile are for bench, not for ab");
    TB_TRY(cli_read_rules(arguments, &j->rules));
    TB_TRY(cli_read_settings(arguments, true, &settings));
    j->how = (cli_alternation){j->rivals,
                               &j->rules,
                               settings.options,
                               cli_has(arguments, "rounds") ? settings.rounds : 5,
                               120,
                               cli_has(arguments, "bisect"),
                               0};
    if (!cli_has(arguments, "sample-seconds"))
        j->how.options.sample_seconds = 0.03;
    if (!cli_has(arguments, "energy-seconds"))
        j->how.options.energy_seconds = 0;
    if (getrandom(&j->how.seed, sizeof j->how.seed, 0) != sizeof j->how.seed)
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot draw a random order");
    TB_TRY(cli_integer(arguments, "device", 0, 1023, &j->how.options.device));
    return cli_real(arguments, "budget", 0, 1e9, &j->how.budget_seconds);
}

static void add_words(json_t *words, const char *name, const json_t *values) {
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *value = json_string_value(json_array_get(values, i));
        json_array_append_new(words, json_sprintf("--%s%s%s", name, *value ? "=" : "", value));
    }
}

// A new array of the arguments that say what to run. All else stays with this program.
static json_t *planning_words(const cli_arguments *arguments, size_t side) {
    json_t *words = json_array(), *values = NULL;
    const char *name = NULL;
    for (size_t i = 2; i < json_array_size(arguments->operands); i++)
        json_array_append(words, json_array_get(arguments->operands, i));
    json_object_foreach (arguments->axes, name, values)
        add_words(words, name, values);
    json_object_foreach (arguments->options, name, values) {
        if (tb_listed("preset,label,device,require-gpu,plugin,launcher", name))
            add_words(words, name, values);
    }
    add_words(words, "plugin",
              json_object_get(arguments->options, tb_show("%s-plugin", side_names[side]).text));
    return words;
}

static tb_status plan(job *j, compare_side sides[2]) {
    for (size_t i = 0; i < 2; i++) {
        json_t *words = planning_words(j->arguments, i);
        const tb_status status = run_rival_plan(
            &j->rivals[i], json_string_value(json_array_get(j->arguments->operands, i)), words);
        json_decref(words);
        TB_TRY(status);
        json_object_set_new(json_array_get(j->rivals[i].plan, 0), "alternation",
                            json_sprintf("%016llx", (unsigned long long)j->how.seed));
        TB_TRY(compare_side_of(&sides[i], j->rivals[i].program, j->rivals[i].plan));
    }
    return TB_OK;
}

static void print_plan(const compare_pairs *pairs, bool as_json) {
    for (const compare_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const int side = pair->cases[COMPARE_NEW] ? COMPARE_NEW : COMPARE_OLD;
        const char *runner = !run_is_admitted(pair->cases[side]->row) ? "not run"
                             : pair->cases[!side]                     ? "both"
                                                                      : side_names[side];
        json_t *entry = compare_entry_of(pair->cases[side]);
        tb_set_text(entry, "side", runner);
        if (as_json) {
            json_dumpf(entry, stdout, 0);
        } else {
            printf("%-9s", runner);
            report_put_plain(stdout, tb_json_text_at(entry, "name"));
        }
        putchar('\n');
        json_decref(entry);
    }
}

static tb_status open_results(job *j) {
    if (cli_has(j->arguments, "out"))
        j->folder = tb_copy(cli_text(j->arguments, "out", NULL));
    else
        TB_TRY(cli_new_results_folder(&j->folder));
    const char *saved = j->how.options.save_output;
    json_t *remarks = json_pack("{s[ss] so}", "command", "twinbench", "ab", "options",
                                run_options_json(&j->how.options));
    json_array_extend(json_object_get(remarks, "command"), j->arguments->words);
    json_object_del(json_object_get(remarks, "options"), "scratch");
    tb_status status = TB_OK;
    for (int i = 0; i < 2 && status == TB_OK; i++) {
        char *folder = tb_format("%s/%s", j->folder, side_names[i]);
        status = access(folder, F_OK) == 0
                     ? TB_FAIL(TB_BAD_INPUT,
                               "%s exists, and results are never overwritten; choose another --out",
                               folder)
                     : run_rival_open(&j->rivals[i], folder, remarks,
                                      saved ? tb_format("%s/%s", saved, side_names[i]) : NULL);
        free(folder);
    }
    json_decref(remarks);
    return status;
}

static tb_status plan_and_run(job *j) {
    compare_side sides[2] = {0};
    compare_pairs pairs = {0};
    tb_status status = plan(j, sides);
    if (status == TB_OK)
        status = compare_match(&sides[COMPARE_OLD], &sides[COMPARE_NEW], &pairs);
    if (status == TB_OK && cli_has(j->arguments, "dry-run")) {
        print_plan(&pairs, cli_has(j->arguments, "json"));
    } else if (status == TB_OK) {
        run_catch_signals();
        status = open_results(j);
        status = status == TB_OK ? cli_alternate(&j->how, &pairs) : status;
    }
    compare_pairs_release(&pairs);
    compare_side_release(&sides[COMPARE_NEW]);
    compare_side_release(&sides[COMPARE_OLD]);
    return status;
}

static cli_exit exit_of(const job *j, const json_t *comparison) {
    const bool undecided = compare_count(comparison, "outcome", "undecided") > 0;
    if (undecided && !run_caught_signal())
        cli_say("a larger --budget, or fewer cases, would settle more of them");
    if (tb_json_is(comparison, "result", "regression"))
        return CLI_FAILED;
    if (tb_listed("empty,cut short,unconfirmed,inconclusive",
                  tb_json_text_at(comparison, "result")))
        return CLI_NOT_RUN;
    if (undecided && cli_has(j->arguments, "bisect"))
        return CLI_UNTESTABLE;
    return tb_json_is(comparison, "result", "pass") ? CLI_PASSED : CLI_FAILED;
}

// The verdicts come from the rows that were written, so `compare` gives the same ones later.
static tb_status conclude(job *j, cli_exit *exit_status) {
    compare_side sides[2] = {0};
    json_t *comparison = NULL;
    tb_status status = TB_OK;
    for (int i = 0; i < 2 && status == TB_OK; i++) {
        status = compare_side_of(&sides[i], j->rivals[i].program, j->rivals[i].writer.records);
        if (run_caught_signal() && (status != TB_OK || *sides[i].gap.text))
            status =
                TB_FAIL(TB_SYSTEM_ERROR, "interrupted in the first round, so nothing is compared");
        if (run_caught_signal())
            sides[i].gap = tb_show("it was interrupted");
        sides[i].cut_short = *sides[i].gap.text;
    }
    if (status == TB_OK)
        status = cli_run_gate(j->arguments, &j->rules, sides, j->folder, &comparison);
    if (status == TB_OK) {
        cli_say("the results and the comparison are in %s", j->folder);
        *exit_status = exit_of(j, comparison);
    }
    json_decref(comparison);
    compare_side_release(&sides[COMPARE_NEW]);
    compare_side_release(&sides[COMPARE_OLD]);
    return status;
}

static tb_status run_ab(const tb_catalogue *catalogue, const cli_arguments *arguments,
                        cli_exit *exit_status) {
    job j = {.arguments = arguments};
    tb_status status = read_options(&j);
    if (status == TB_OK)
        status = plan_and_run(&j);
    if (status == TB_OK && j.folder)
        status = conclude(&j, exit_status);
    run_rival_close(&j.rivals[COMPARE_NEW]);
    run_rival_close(&j.rivals[COMPARE_OLD]);
    free(j.folder);
    if (!cli_has(arguments, "bisect") || (status == TB_OK && *exit_status != CLI_NOT_RUN))
        return status;
    if (status != TB_OK) // git would take any other failure for a bad commit.
        cli_say("%s", tb_reason());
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
