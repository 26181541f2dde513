// twinbench plot
#include <stdlib.h>

#include "harness/cli/drawing.h"
#include "harness/cli/reading.h"
#include "harness/report/escape.h"
#include "harness/report/plot.h"

static const cli_option options[] = {
    {"x", "AXIS", "an axis, 'size' or a metric; with --y, in place of the standard charts"},
    {"y", "METRIC", "such as seconds, gflops, gbytes_per_second, roofline, speedup or error"},
    {"by", "AXES", "up to three, for colours, dashes and markers (default impl)"},
    {"format", "FORMATS", "any of " REPORT_PICTURE_FORMATS " (default svg)"},
    {"out", "DIR", "where the charts go (default: charts/ beside the first results)"},
    {0},
};

static tb_status check_options(const cli_arguments *arguments, const results_set *set) {
    if (cli_has(arguments, "x") != cli_has(arguments, "y") ||
        (cli_has(arguments, "by") && !cli_has(arguments, "x")))
        return TB_FAIL(TB_BAD_INPUT, "a chart of your own needs both --x and --y");
    TB_TRY(cli_check_picture_formats(arguments, "format"));
    json_t *by = json_array();
    const tb_status status = cli_read_columns(arguments, "by", set, by);
    json_decref(by);
    if (status != TB_OK || !cli_has(arguments, "x"))
        return status;
    TB_TRY(report_check_column(set->cases, cli_text(arguments, "x", NULL)));
    return report_check_column(set->cases, cli_text(arguments, "y", NULL));
}

static char *chart_folder(const cli_arguments *arguments) {
    if (cli_has(arguments, "out"))
        return tb_copy(cli_text(arguments, "out", NULL));
    char *home = cli_folder_of_results(json_string_value(json_array_get(arguments->operands, 0))),
         *folder = tb_format("%s/charts", home);
    free(home);
    return folder;
}

static tb_status draw(const cli_arguments *arguments, const results_set *set) {
    char *folder = chart_folder(arguments);
    report_pictures pictures = {
        .folder = folder, .formats = cli_text(arguments, "format", "svg"), .paths = json_array()};
    report_plotter plotter = {.set = set, .pictures = &pictures};
    const json_t *conditions = json_object_get(arguments->options, "where");
    tb_string suffix = {0};
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        tb_append(&suffix, "-");
        tb_append(&suffix, json_string_value(json_array_get(conditions, i)));
    }
    plotter.suffix = suffix.text;
    tb_status status =
        cli_has(arguments, "x")
            ? report_plot_custom(&plotter, cli_text(arguments, "x", NULL),
                                 cli_text(arguments, "y", NULL), cli_text(arguments, "by", NULL))
            : report_plot_standard(&plotter);
    for (size_t i = 0; i < json_array_size(pictures.paths); i++) {
        report_put_plain(stdout, json_string_value(json_array_get(pictures.paths, i)));
        putchar('\n');
    }
    if (pictures.lacks_gnuplot)
        cli_say(
            "gnuplot is not installed, so the charts have their scripts and data, but no pictures");
    if (status == TB_OK && json_array_size(pictures.paths) == 0)
        status = TB_FAIL(TB_BAD_INPUT, "nothing to draw: no passed case has numbers for both "
                                       "coordinates; only bench records times");
    json_decref(pictures.paths);
    free(suffix.text);
    free(folder);
    return status;
}

static tb_status run_plot(const tb_catalogue *catalogue, const cli_arguments *arguments,
                          cli_exit *exit_status) {
    results_set set;
    tb_status status = cli_read_results(arguments, &set);
    if (status == TB_OK)
        status = check_options(arguments, &set);
    if (status == TB_OK)
        status = draw(arguments, &set);
    results_set_release(&set);
    return status;
}

const cli_command cli_plot = {
    .name = "plot",
    .operands = "RESULTS... [OPTIONS]",
    .summary = "draw charts of stored results with gnuplot",
    .details = "An axis that is left varying makes panels, never an average.",
    .options = (const cli_option *const[]){options, cli_where_options, cli_baseline_options, NULL},
    .run = run_plot,
};
