// twinbench report
#include "harness/cli/reading.h"
#include "harness/report/formats.h"
#include "harness/results/groups.h"

static const cli_option options[] = {
    {"format", "FORMAT", "one of %s (default table)"},
    {"columns", "NAMES", "axes, metrics, answers or phases, such as volume,impl,seconds,gflops"},
    {0},
};

static const char *format_names(void) {
    return tb_join(TB_NAMES_IN(report_formats), ",");
}

static tb_status check_times(results_cases cases, const char *name) {
    const int lost = results_count(cases, RESULTS_FAILED) + results_count(cases, RESULTS_ERRED);
    if (!results_any_has(cases, "seconds"))
        return TB_FAIL(
            TB_BAD_INPUT,
            "--format %s holds times, and no case has one; only passed cases of bench do", name);
    if (lost > 0)
        tb_say("warning: cases that failed or could not be run have no time, and are left out: %d",
               lost);
    return TB_OK;
}

static tb_status run_report(const tb_catalogue *catalogue, const cli_arguments *arguments,
                            cli_exit *exit_status) {
    const char *name = "table";
    results_set set;
    tb_texts columns;
    TB_TRY(cli_choice(arguments, "format", format_names(), &name));
    const report_format *format = TB_NAMED(report_formats, name);
    if (!format->takes_columns && cli_has(arguments, "columns"))
        return TB_FAIL(TB_BAD_INPUT, "--format %s takes no --columns", name);
    TB_TRY(cli_read_results(arguments, arguments->operands, &set));
    TB_TRY(cli_read_columns(arguments, "columns", &set, &columns));
    if (format->has_only_times)
        TB_TRY(check_times(set.cases, name));
    return format->print(stdout, &set, columns);
}

const cli_command cli_report = {
    .name = "report",
    .operands = "RESULTS... [OPTIONS]",
    .summary = "print stored results as a table, or in another tool's format",
    .details = "RESULTS is a results folder or its file.",
    .options = (const cli_option *const[]){options, cli_where_options, cli_baseline_options, NULL},
    .choices = format_names,
    .run = run_report,
};
