// twinbench bench, and twinbench verify, which is the same without the timing.
#include <stdlib.h>

#include "harness/cli/drawing.h"
#include "harness/cli/job.h"
#include "harness/cli/settings.h"
#include "harness/report/html.h"
#include "harness/report/plot.h"

static tb_status plan(const cli_job *job, const cli_arguments *arguments, const char *preset,
                      json_t *cases) {
    return cli_plan_cases(job->catalogue, arguments, preset, cases);
}

static void draw_charts(const cli_job *job, const cli_arguments *arguments, const char *folder,
                        const results_set *set) {
    char *own = tb_format("%s/charts", folder);
    report_pictures pictures = {.folder = own, .formats = "svg", .paths = json_array()};
    const tb_status status =
        report_plot_standard(&(report_plotter){.set = set, .pictures = &pictures});
    json_t *charts = report_charts_at(pictures.paths);
    cli_tell_of_charts(&pictures, status);
    cli_write_page(folder, set, charts);
    json_decref(charts);
    free(own);
}

static tb_status run_bench(const tb_catalogue *catalogue, const cli_arguments *arguments,
                           cli_exit *exit_status) {
    const cli_job job = {.catalogue = catalogue,
                         .command = &cli_bench,
                         .timed = true,
                         .prints_tables = true,
                         .plan = plan,
                         .draw = draw_charts};
    return cli_run_job(&job, arguments, exit_status);
}

static tb_status run_verify(const tb_catalogue *catalogue, const cli_arguments *arguments,
                            cli_exit *exit_status) {
    const cli_job job = {
        .catalogue = catalogue, .command = &cli_verify, .prints_tables = true, .plan = plan};
    return cli_run_job(&job, arguments, exit_status);
}

static const cli_option *const options[] = {cli_case_options, cli_sweep_options, cli_gpu_options,
                                            NULL};

static const char details[] =
    "PATTERN is a suite, a benchmark or a glob. --impl picks implementations, and --AXIS replaces\n"
    "the preset's values of an axis: 8,16 or 10:50:10 or 64:4096:x2. 'twinbench list' names them "
    "all.";

const cli_command cli_bench = {
    .name = "bench",
    .operands = "[PATTERN...] [--AXIS VALUES...] [OPTIONS]",
    .summary = "check and time cases; print tables; write results and charts",
    .details = details,
    .options = options,
    .takes_axes = true,
    .run = run_bench,
};

const cli_command cli_verify = {
    .name = "verify",
    .operands = "[PATTERN...] [--AXIS VALUES...] [OPTIONS]",
    .summary = "check cases against the oracle, without timing them",
    .details = details,
    .options = options,
    .takes_axes = true,
    .run = run_verify,
};
