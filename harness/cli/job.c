#include "harness/cli/job.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "harness/cli/dry_run.h"
#include "harness/cli/folders.h"
#include "harness/cli/settings.h"
#include "harness/report/formats.h"
#include "harness/report/notes.h"
#include "harness/run/ceilings.h"
#include "harness/run/plugins.h"
#include "harness/run/process.h"
#include "harness/run/provenance.h"
#include "harness/run/resumption.h"
#include "harness/run/shard.h"
#include "harness/run/sweep.h"

typedef struct {
    cli_job *kind;
    const cli_arguments *arguments;
    cli_settings settings;
    cli_plan plan;
    char *folder; // NULL if no results are kept.
    json_t *run;  // The run record.
    run_shard shard;
    json_t *about_shard;
    results_writer writer;
} job;

static tb_status describe_run(job *j) {
    j->run = run_describe(j->kind->catalogue, &j->plan.gpu, j->plan.cases);
    json_t *command = json_pack("[ss]", "twinbench", j->kind->command->name),
           *options = run_options_json(&j->settings.options);
    json_array_extend(command, j->arguments->words);
    if (j->about_shard) // So that a --resume finds its share anywhere.
        json_array_append_new(command,
                              json_sprintf("--shard=%d/%d", j->shard.index, j->shard.count));
    json_object_set(j->run, "shard", j->about_shard);
    tb_set_integer(j->run, "cases", (int64_t)json_array_size(j->plan.cases));
    json_object_del(options, "scratch");
    tb_set_integer(options, "rounds", j->settings.rounds);
    json_object_set_new(j->run, "command", command);
    json_object_set_new(j->run, "options", options);
    return cli_read_labels(j->arguments, tb_json_member(j->run, "labels", json_object));
}

static size_t count_admitted(const json_t *cases) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(cases); i++)
        count += run_is_admitted(json_array_get(cases, i));
    return count;
}

// The first case of the plan with that status, or NULL.
static const json_t *first_with(const json_t *cases, const char *status) {
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (tb_json_is(json_array_get(cases, i), "status", status))
            return json_array_get(cases, i);
    return NULL;
}

static tb_status open_results(job *j) {
    if (j->settings.options.save_output)
        TB_TRY(tb_make_folder(j->settings.options.save_output));

    if (!j->folder && j->settings.options.timed &&
        (count_admitted(j->plan.cases) > 0 || j->about_shard))
        TB_TRY(cli_new_results_folder(&j->folder));
    TB_TRY(results_open(&j->writer, j->folder, cli_has(j->arguments, "resume"),
                        cli_has(j->arguments, "json")));
    return run_check_resumable(j->writer.records, j->run, j->plan.cases);
}

static tb_status sweep(job *j) {
    const json_t *too_large = first_with(j->plan.cases, "error");
    if (too_large && count_admitted(j->plan.cases) > 0)
        cli_say("warning: %d cases will not be run; the first %s",
                results_count(j->plan.cases, "error"), tb_json_text_at(too_large, "reason"));
    json_t *ceilings = tb_json_member(j->run, "ceilings", json_array);
    if (j->settings.options.timed)
        TB_TRY(run_measure_ceilings(j->kind->catalogue, &j->plan.gpu, j->plan.cases,
                                    &j->settings.options, ceilings));
    TB_TRY(results_append(&j->writer, j->run));
    return run_sweep_all(&(run_sweep){j->kind->catalogue, j->plan.cases, j->settings.options,
                                      j->settings.rounds, j->settings.in_process, ceilings,
                                      &j->writer});
}

// Some mistakes in an input show only when its problem is built.
static bool has_bad_input(const json_t *records) {
    for (size_t i = 0; i < json_array_size(records); i++)
        if (tb_has(json_array_get(records, i), "bad_input"))
            return true;
    return false;
}

// `whole` is whether the sweep got to its end.
static cli_exit conclude(const job *j, bool whole) {
    results_set set = results_set_create("cpu");
    if (results_set_add(&set, j->folder ? j->folder : "run", j->writer.records) != TB_OK)
        cli_say("warning: %s", tb_reason());
    const int passed = results_count(set.cases, "pass"), failed = results_count(set.cases, "fail"),
              erred = results_count(set.cases, "error"),
              unconfirmed = results_count(set.cases, "unconfirmed"),
              doubts = results_count_doubts(set.cases);
    const json_t *obstacle =
        first_with(j->plan.cases, first_with(j->plan.cases, "error") ? "error" : "skipped");
    if (count_admitted(j->plan.cases) == 0 && obstacle)
        cli_say("nothing could be run: %s %s: %s", tb_json_text_at(obstacle, "benchmark"),
                tb_json_text_at(obstacle, "impl"), tb_json_text_at(obstacle, "reason"));
    else if (!j->writer.echo && j->kind->prints_tables)
        report_table(stdout, &set, NULL);
    else if (!j->writer.echo)
        cli_say("%s", report_tally(set.cases).text);
    fflush(stdout);
    const json_t *trouble = first_with(j->writer.records, erred > 0 ? "error" : "skipped");
    if (count_admitted(j->plan.cases) > 0 && trouble &&
        (erred > 0 || passed + unconfirmed + failed == 0))
        cli_say("%s: %s", tb_json_text_at(trouble, "benchmark"),
                tb_json_text_at(trouble, "reason"));
    if (j->folder && !whole)
        cli_say("stopped early; the finished rows are in %s, and 'twinbench %s --resume --out %s' "
                "goes on from there",
                j->writer.path, j->kind->command->name, j->folder);
    else if (j->folder)
        cli_say("the results are in %s", j->writer.path);
    const bool unwritten = j->folder && whole && j->settings.options.timed && !j->about_shard &&
                           j->kind->draw(j->kind, j->arguments, j->folder, &set) != TB_OK;
    if (unwritten)
        cli_say("%s", tb_reason());
    results_set_release(&set);
    if (failed == 0 && erred > 0 && has_bad_input(j->writer.records))
        return CLI_BAD_INPUT;
    if (failed > 0)
        return CLI_FAILED;
    const bool is_idle = passed + unconfirmed == 0 && !j->about_shard;
    return erred > 0 || doubts > 0 || is_idle || unwritten ? CLI_NOT_RUN : CLI_PASSED;
}

static tb_status read_shard(job *j) {
    return cli_has(j->arguments, "shard")
               ? run_parse_shard(cli_text(j->arguments, "shard", NULL), &j->shard)
               : TB_OK;
}

static tb_status make_plan(job *j) {
    const run_options *options = &j->settings.options;
    TB_TRY(cli_load_plugins(&j->kind->catalogue, j->arguments));
    TB_TRY(read_shard(j)); // Again, since --resume may have recalled one.
    j->plan.cases = json_array();
    TB_TRY(j->kind->plan(j->kind, j->arguments, j->settings.preset, j->plan.cases));
    cli_warn_of_idle_axes(j->arguments, j->plan.cases);
    if (j->shard.count > 0)
        j->about_shard =
            run_take_shard(j->kind->catalogue, j->shard,
                           options->timed ? options->sample_seconds : 0, j->plan.cases);
    if (j->shard.count > 0 && j->shard.neighbour > 0 && run_plan_wants_gpu(j->plan.cases))
        j->plan.device = run_choose_gpu(j->shard.neighbour);
    return cli_admit(j->kind->catalogue, j->arguments, &j->plan);
}

// Under --shard auto every task has the same command line, and so needs a folder of its own.
static tb_status choose_folder(job *j) {
    TB_TRY(read_shard(j));
    const char *out = cli_text(j->arguments, "out", NULL);
    if (out)
        j->folder = strcmp(cli_text(j->arguments, "shard", ""), "auto") == 0
                        ? tb_format("%s/shard-%d-of-%d", out, j->shard.index, j->shard.count)
                        : tb_copy(out);
    return TB_OK;
}

static tb_status perform(job *j, cli_exit *exit_status) {
    TB_TRY(cli_read_settings(j->arguments, j->kind->timed, &j->settings));
    const int output = run_divert_output();
    const tb_status planned = make_plan(j);
    run_restore_output(output);
    TB_TRY(planned);
    j->settings.options.device = j->plan.device;
    TB_TRY(describe_run(j));
    if (cli_has(j->arguments, "dry-run")) {
        if (cli_has(j->arguments, "json"))
            cli_print_plan_records(j->run, j->plan.cases);
        else
            cli_print_plan(j->kind->catalogue, j->plan.cases);
        return TB_OK;
    }
    TB_TRY(open_results(j));
    if (!j->settings.in_process)
        run_catch_signals();
    const tb_status status = sweep(j);
    if (status != TB_OK)
        cli_say("%s", tb_reason());
    const cli_exit verdict = conclude(j, status == TB_OK && !run_caught_signal());
    *exit_status = status == TB_OK ? verdict : CLI_NOT_RUN;
    return TB_OK;
}

tb_status cli_run_job(const cli_job *given, const cli_arguments *arguments, cli_exit *exit_status) {
    cli_job kind = *given;
    job j = {.kind = &kind, .arguments = arguments};
    cli_arguments recalled = {0};
    json_t *words = NULL;
    tb_status status = choose_folder(&j);
    if (status == TB_OK && cli_has(j.arguments, "resume")) {
        status = cli_recall(j.arguments, &j.folder, &words);
        if (status == TB_OK)
            status = cli_parse(kind.command->options, true, words, &recalled);
        j.arguments = &recalled;
    }
    if (status == TB_OK)
        status = perform(&j, exit_status);
    results_close(&j.writer);
    json_decref(j.run);
    json_decref(j.about_shard);
    json_decref(j.plan.cases);
    free(j.folder);
    cli_release(&recalled);
    json_decref(words);
    return status;
}
