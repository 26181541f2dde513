// twinbench report
#include <string.h>

#include "harness/cli/reading.h"
#include "harness/report/formats.h"

static const cli_option options[] = {
    {"format", "FORMAT", "one of " REPORT_FORMATS " (default table)"},
    {"columns", "NAMES", "axes, metrics, answers or phases, such as volume,impl,seconds,gflops"},
    {0},
};

static tb_status run_report(const tb_catalogue *catalogue, const cli_arguments *arguments,
                            cli_exit *exit_status) {
    const char *name = "table";
    TB_TRY(cli_choice(arguments, "format", REPORT_FORMATS, &name));
    report_format *format = strcmp(name, "csv") == 0        ? report_csv
                            : strcmp(name, "markdown") == 0 ? report_markdown
                                                            : report_table;
    results_set set;
    json_t *columns = json_array();
    tb_status status = cli_read_results(arguments, &set);
    if (status == TB_OK)
        status = cli_read_columns(arguments, "columns", &set, columns);
    if (status == TB_OK)
        format(stdout, &set, columns);
    json_decref(columns);
    results_set_release(&set);
    return status;
}

const cli_command cli_report = {
    .name = "report",
    .operands = "RESULTS... [OPTIONS]",
    .summary = "print stored results as a table, Markdown or CSV",
    .details = "RESULTS is a results folder or its file.",
    .options = (const cli_option *const[]){options, cli_reading_options, NULL},
    .run = run_report,
};
