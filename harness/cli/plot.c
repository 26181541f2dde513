// twinbench plot
#include "harness/report/plot.h"
#include "harness/cli/reading.h"
#include "harness/results/axes.h"

static const cli_option options[] = {
    {"x", "AXIS", "an axis, 'size' or a metric; with --y, in place of the standard charts"},
    {"y", "METRIC", "such as seconds, gflops, gbytes_per_second, roofline, speedup or error"},
    {"by", "AXES", "up to three, for colours, dashes and markers (default impl)"},
    {"format", "FORMATS", "any of " REPORT_PICTURE_FORMATS " (default svg)"},
    {"out", "DIR", "where the charts go (default: charts/ beside the first results)"},
    {0},
};

static tb_status draw(const cli_arguments *arguments, const results_set *set,
                      report_pictures *pictures) {
    const char *x = cli_text(arguments, "x", NULL), *y = cli_text(arguments, "y", NULL),
               *suffix = "";
    if (!x != !y || (cli_has(arguments, "by") && !x))
        return TB_FAIL(TB_BAD_INPUT, "a chart of your own needs both --x and --y");
    TB_TRY(cli_check_picture_formats(arguments, "format"));
    if (cli_has(arguments, "where"))
        suffix = tb_sprintf("-%s", tb_join(cli_texts(arguments, "where"), "-"));
    if (!x)
        return report_plot_standard(pictures, set, suffix);
    TB_TRY(cli_read_columns(arguments, "by", set, &(tb_texts){0}));
    TB_TRY(results_check_column(set->cases, x));
    TB_TRY(results_check_column(set->cases, y));
    return report_plot_custom(pictures, set, suffix, x, y, cli_text(arguments, "by", "impl"));
}

static tb_status run_plot(const tb_catalogue *catalogue, const cli_arguments *arguments,
                          cli_exit *exit_status) {
    results_set set;
    TB_TRY(cli_read_results(arguments, arguments->operands, &set));
    const char *beside = tb_sprintf("%s/charts", cli_folder_of_results(set.files.items->name));
    report_pictures pictures = {.folder = cli_text(arguments, "out", beside),
                                .formats = cli_text(arguments, "format", "svg")};
    const tb_status status = draw(arguments, &set, &pictures);
    cli_print_paths(pictures.paths);
    if (pictures.lacks_gnuplot)
        tb_say(
            "gnuplot is not installed, so the charts have their scripts and data, but no pictures");
    if (status == TB_OK && pictures.paths.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "nothing to draw: no passed case has numbers for both "
                                     "coordinates; only bench records times");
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
