// twinbench report
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "harness/cli/reading.h"
#include "harness/report/columns.h"
#include "harness/report/formats.h"
#include "harness/report/html.h"
#include "harness/report/plot.h"

static const cli_option options[] = {
    {"format", "FORMAT", "one of " REPORT_FORMATS " (default table)"},
    {"columns", "NAMES", "axes, metrics, answers or phases, such as volume,impl,seconds,gflops"},
    {0},
};

static tb_status print_html(const results_set *set, const json_t *columns) {
    char *folder = tb_temporary_folder();
    if (!folder)
        return TB_FAIL(TB_SYSTEM_ERROR, "there is no temporary folder for the charts");
    report_pictures pictures = {.folder = folder, .formats = "svg", .paths = json_array()};
    const tb_status status =
        report_plot_standard(&(report_plotter){.set = set, .pictures = &pictures});
    if (status != TB_OK && status != TB_SYSTEM_ERROR)
        cli_say("warning: %s", tb_reason());
    if (pictures.lacks_gnuplot)
        cli_say("gnuplot is not installed, so the page has no charts");
    json_t *charts = report_charts_at(pictures.paths);
    if (status != TB_SYSTEM_ERROR)
        report_print_page(stdout, set, columns, charts);
    json_decref(charts);
    json_decref(pictures.paths);
    tb_remove_folder(folder);
    free(folder);
    return status == TB_SYSTEM_ERROR ? status : TB_OK;
}

typedef struct {
    const char *name;
    report_format *print; // NULL for the page, which has charts to draw.
    bool takes_columns, needs_times;
} format;

static const format formats[] = {
    {"table", report_table, true, false},   {"markdown", report_markdown, true, false},
    {"latex", report_latex, true, false},   {"html", NULL, true, false},
    {"csv", report_csv, true, false},       {"junit", report_junit, false, false},
    {"gbench", report_gbench, false, true}, {"action", report_action, false, true},
};

static tb_status check_times(const results_set *set, const char *name) {
    const int lost = results_count(set->cases, "fail") + results_count(set->cases, "error");
    if (!report_any_has(set->cases, "seconds"))
        return TB_FAIL(
            TB_BAD_INPUT,
            "--format %s holds times, and no case has one; only passed cases of bench do", name);
    if (lost > 0)
        cli_say("warning: cases that failed or could not be run have no time, and are left out: %d",
                lost);
    return TB_OK;
}

static tb_status run_report(const tb_catalogue *catalogue, const cli_arguments *arguments,
                            cli_exit *exit_status) {
    const char *name = "table";
    TB_TRY(cli_choice(arguments, "format", REPORT_FORMATS, &name));
    const format *chosen = formats;
    while (strcmp(chosen->name, name) != 0)
        chosen++;
    if (!chosen->takes_columns && cli_has(arguments, "columns"))
        return TB_FAIL(TB_BAD_INPUT, "--format %s takes no --columns", name);
    results_set set;
    json_t *columns = json_array();
    tb_status status = cli_read_results(arguments, &set);
    if (status == TB_OK)
        status = cli_read_columns(arguments, "columns", &set, columns);
    if (status == TB_OK && chosen->needs_times)
        status = check_times(&set, name);
    if (status == TB_OK && chosen->print)
        chosen->print(stdout, &set, columns);
    else if (status == TB_OK)
        status = print_html(&set, columns);
    json_decref(columns);
    results_set_release(&set);
    return status;
}

const cli_command cli_report = {
    .name = "report",
    .operands = "RESULTS... [OPTIONS]",
    .summary = "print stored results as a table, or in another tool's format",
    .details = "RESULTS is a results folder or its file.",
    .options = (const cli_option *const[]){options, cli_where_options, cli_baseline_options, NULL},
    .run = run_report,
};
