#include "harness/cli/job.h"

#include <string.h>

#include "core/base/files.h"
#include "harness/cli/folders.h"
#include "harness/cli/planning.h"
#include "harness/cli/reading.h"
#include "harness/cli/settings.h"
#include "harness/plugins/load.h"
#include "harness/report/formats.h"
#include "harness/report/notes.h"
#include "harness/run/ceilings.h"
#include "harness/run/process.h"
#include "harness/run/provenance.h"
#include "harness/run/resumption.h"
#include "harness/run/shard.h"
#include "harness/run/sweep.h"

typedef struct {
    const cli_job *kind;
    cli_arguments arguments;
    cli_settings settings;
    cli_plan plan;
    const char *folder; // NULL if no results are kept.
    run_shard shard;
    results_run run;
    results_writer writer;
} job;

static int count_ready(const job *j) {
    return results_count(j->plan.cases, RESULTS_PLANNED);
}

static tb_status read_shard(job *j) {
    const char *text = cli_text(&j->arguments, "shard", NULL);
    return text ? run_parse_shard(text, &j->shard) : TB_OK;
}

static tb_status make_plan(job *j, results_shard *about_shard) {
    cli_plan *plan = &j->plan;
    TB_TRY(read_shard(j)); // Again, since --resume may have recalled one.
    const run_request request = cli_request(plan->catalogue, &j->arguments, j->settings.preset);
    TB_TRY(j->kind->plan(&request, &plan->cases));
    cli_warn_of_idle_axes(&j->arguments, plan->cases);
    if (j->shard.count > 0)
        *about_shard =
            run_take_shard(plan->catalogue, j->shard, &j->settings.options, &plan->cases);
    if (j->shard.count > 0 && j->shard.neighbour > 0 && run_plan_wants_gpu(plan->cases))
        plan->device = run_choose_gpu(j->shard.neighbour);
    return cli_preflight(&j->arguments, plan);
}

static tb_status prepare(job *j) {
    results_shard about_shard = {-1, -1, -1, "", NULL};
    TB_TRY(cli_read_settings(&j->arguments, j->kind->timed, &j->settings));
    TB_TRY(cli_load_plugins(&j->plan.catalogue, &j->arguments));
    const int output = plugins_divert_output();
    const tb_status planned = make_plan(j, &about_shard);
    plugins_restore_output(output);
    TB_TRY(planned);
    j->settings.options.device = j->plan.device;
    j->run = run_describe(j->plan.catalogue, &j->plan.gpu, j->plan.cases);
    j->run.shard = about_shard;
    j->run.options = j->settings.options;
    j->run.command = cli_command_line(j->kind->command, &j->arguments);
    if (j->shard.count > 0) // So that a --resume finds its share anywhere.
        TB_PUSH(&j->run.command, tb_sprintf("--shard=%d/%d", j->shard.index, j->shard.count));
    return cli_read_labels(&j->arguments, &j->run.labels);
}

static tb_status open_results(job *j) {
    if (j->run.options.save_output)
        TB_TRY(tb_make_folder(j->run.options.save_output));
    if (!j->folder && j->run.options.timed && (count_ready(j) > 0 || j->shard.count > 0))
        TB_TRY(cli_new_results_folder(&j->folder));
    TB_TRY(results_open(&j->writer, j->folder, cli_has(&j->arguments, "resume"),
                        cli_has(&j->arguments, "json")));
    j->writer.file.name = j->folder ? j->folder : "run";
    return run_check_resumable(&j->writer.file, &j->run, j->plan.cases);
}

static tb_status sweep(job *j) {
    const results_cases too_large = results_with_status(j->plan.cases, RESULTS_ERRED);
    if (too_large.count > 0 && count_ready(j) > 0)
        tb_say("warning: %d cases will not be run; the first %s", too_large.count,
               too_large.items[0]->reason);
    if (j->run.options.timed)
        TB_TRY(run_measure_ceilings(j->plan.catalogue, &j->plan.gpu, j->plan.cases, &j->run.options,
                                    &j->run.ceilings));
    TB_TRY(results_append_run(&j->writer, &j->run));
    return run_sweep_all(&(run_sweep){j->plan.catalogue, j->plan.cases, &j->run,
                                      j->settings.in_process, &j->writer});
}

// The first that could not be run, or failing that, if none ran, the first that was skipped.
static const results_case *find_obstacle(results_cases cases) {
    const results_cases erred = results_with_status(cases, RESULTS_ERRED);
    if (erred.count > 0)
        return erred.items[0];
    return cases.count > 0 && results_overall(cases) == RESULTS_SKIPPED ? cases.items[0] : NULL;
}

static void print_outcome(const job *j, const results_set *set) {
    const results_case *obstacle = find_obstacle(count_ready(j) > 0 ? set->cases : j->plan.cases);
    if (count_ready(j) == 0 && obstacle)
        tb_say("nothing could be run: %s %s: %s", obstacle->benchmark, obstacle->impl,
               obstacle->reason);
    else if (!j->writer.echo && j->kind->prints_tables)
        report_table(stdout, set, &(report_request){0});
    else if (!j->writer.echo)
        tb_say("%s", report_tally(set->cases));
    fflush(stdout);
    if (count_ready(j) > 0 && obstacle)
        tb_say("%s: %s", obstacle->benchmark, obstacle->reason);
}

// Some mistakes in an input show only when its problem is built. A shard may have nothing to run.
static cli_exit exit_of(const job *j, results_cases cases) {
    const results_status worst = results_overall(cases);
    TB_EACH (c, cases)
        if (c->bad_input && worst == RESULTS_ERRED)
            return CLI_BAD_INPUT;
    return worst < RESULTS_PASSED && j->shard.count > 0 ? CLI_PASSED : cli_exit_of_cases(cases);
}

// `whole` is whether the sweep got to its end.
static tb_status conclude(job *j, bool whole, cli_exit *exit_status) {
    results_set set = {.baseline = "cpu"};
    TB_TRY(results_sum_up(&j->writer.file));
    if (j->writer.file.runs.count > 0)
        results_set_add(&set, &j->writer.file);
    print_outcome(j, &set);
    *exit_status = exit_of(j, set.cases);
    if (j->folder && !whole)
        tb_say("stopped early; the finished rows are in %s, and 'twinbench %s --resume --out %s' "
               "goes on from there",
               j->writer.path, j->kind->command->name, j->folder);
    else if (j->folder)
        tb_say("the results are in %s", j->writer.path);
    if (!j->folder || !whole || !j->run.options.timed || j->shard.count > 0 ||
        j->kind->draw(&j->arguments, j->folder, &set, exit_status) == TB_OK)
        return TB_OK;
    tb_say("%s", tb_reason());
    *exit_status = *exit_status == CLI_FAILED ? CLI_FAILED : CLI_NOT_RUN;
    return TB_OK;
}

static tb_status perform(job *j, cli_exit *exit_status) {
    TB_TRY(open_results(j));
    if (!j->settings.in_process)
        run_catch_signals();
    const tb_status status = sweep(j);
    if (status != TB_OK)
        tb_say("%s", tb_reason());
    TB_TRY(conclude(j, status == TB_OK && !run_caught_signal(), exit_status));
    *exit_status = status == TB_OK ? *exit_status : CLI_NOT_RUN;
    return TB_OK;
}

// Under --shard auto every task has the same command line, and so needs a folder of its own.
tb_status cli_run_job(const cli_job *kind, const tb_catalogue *catalogue,
                      const cli_arguments *arguments, cli_exit *exit_status) {
    job j = {.kind = kind,
             .arguments = *arguments,
             .plan.catalogue = catalogue,
             .folder = cli_text(arguments, "out", NULL)};
    TB_TRY(read_shard(&j));
    if (j.folder && strcmp(cli_text(arguments, "shard", ""), "auto") == 0)
        j.folder = tb_sprintf("%s/shard-%d-of-%d", j.folder, j.shard.index, j.shard.count);
    if (cli_has(arguments, "resume"))
        TB_TRY(cli_recall(kind->command, &j.folder, &j.arguments));
    TB_TRY(prepare(&j));
    if (cli_has(&j.arguments, "dry-run") && cli_has(&j.arguments, "json"))
        return results_print(stdout, &(results_file){.runs = {&j.run, 1, 0}, .rows = j.plan.cases});
    if (cli_has(&j.arguments, "dry-run")) {
        cli_print_plan(&j.plan);
        return TB_OK;
    }
    const tb_status status = perform(&j, exit_status);
    results_close(&j.writer);
    return status;
}
