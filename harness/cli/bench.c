// twinbench bench, and twinbench verify, which is the same without the timing.
#include "harness/cli/job.h"
#include "harness/cli/planning.h"
#include "harness/cli/settings.h"
#include "harness/figures/plots.h"

static tb_status draw_charts(const cli_arguments *arguments, const char *folder,
                             const results_set *set, cli_exit *exit_status) {
    return figures_write_standard_page(folder, set);
}

static tb_status run_bench(const tb_catalogue *catalogue, const cli_arguments *arguments,
                           cli_exit *exit_status) {
    const cli_job job = {&cli_bench, .timed = true, .prints_tables = true, cli_plan_cases,
                         draw_charts};
    return cli_run_job(&job, catalogue, arguments, exit_status);
}

static tb_status run_verify(const tb_catalogue *catalogue, const cli_arguments *arguments,
                            cli_exit *exit_status) {
    const cli_job job = {&cli_verify, .prints_tables = true, .plan = cli_plan_cases};
    return cli_run_job(&job, catalogue, arguments, exit_status);
}

static const cli_option *const options[] = {cli_case_options, cli_sweep_options, cli_gpu_options,
                                            cli_plugin_options, NULL};

static const char details[] =
    "PATTERN is a suite, a benchmark or a glob. --impl picks implementations, and --AXIS replaces\n"
    "the preset's values of an axis: 8,16 or 10:50:10 or 64:4096:x2. With a PATTERN, this help "
    "lists\n"
    "its axes too; 'twinbench list' names them all.";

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
