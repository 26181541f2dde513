// twinbench report
#include "core/base/files.h"
#include "harness/cli/reading.h"
#include "harness/figures/checking.h"
#include "harness/figures/naming.h"
#include "harness/figures/plots.h"
#include "harness/report/formats.h"
#include "harness/report/markup.h"
#include "harness/report/paths.h"
#include "harness/results/axes.h"

static const cli_option options[] = {
    {"format", "FORMAT", "one of %s (default table)"},
    {"columns", "NAMES", "axes, metrics, answers or phases, such as volume,impl,seconds,gflops"},
    {"per", "ROW", "what a row of CSV is: one of " REPORT_ROW_KINDS " (default case)"},
    {0},
};

// These are a recipe's keys.
static const cli_option table_options[] = {
    {"across", "AXES", "whose values go across the columns, such as precision"},
    {"caption", "TEXT", "for LaTeX, as all below; it may have $mathematics$, \\cite and \\ref"},
    {"label", "LABEL", "for \\ref"},
    {"width", "LENGTH", "one of single,double, or such as 120mm"},
    {"best", "row|column|none", "where the best is set in bold"},
    {"intervals", "yes|no", "whether the table has them"},
    {"name", "'COLUMN = TEXT'", "what to call a column; may be repeated"},
    {"rename", "'AXIS VALUE = TEXT'", "what to call a value; may be repeated"},
    {0},
};

static const char *format_names(void) {
    return tb_join(TB_NAMES_IN(report_formats), ",");
}

static const char *advise(const char *option) {
    if (tb_listed("rows,rounds,samples,series,points,long,by", option))
        return "CSV takes --per round, sample or point, and tables take --across AXES";
    return tb_listed("out,output", option) ? "the report goes to stdout, so write > FILE" : NULL;
}

static tb_status check_options(const cli_arguments *arguments, const report_format *format) {
    TB_EACH (option, arguments->options) {
        tb_texts takers = {0};
        TB_EACH_AT (each, report_formats)
            if (tb_listed(each->options, option.name))
                TB_PUSH(&takers, each->name);
        if (takers.count > 0 && !tb_contains(takers, format->name))
            return TB_FAIL(TB_BAD_INPUT, "--format %s takes no --%s; that is for %s", format->name,
                           option.name, tb_join(takers, ", "));
    }
    return TB_OK;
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

static tb_status read_columns(const cli_arguments *arguments, const results_set *set,
                              report_request *request) {
    tb_add_texts(&request->columns, tb_split(tb_join(cli_texts(arguments, "columns"), ","), ","));
    const tb_texts of_cases = tb_without(request->columns, report_columns_per(request->per));
    TB_EACH (name, of_cases)
        if (results_check_column(set->unfiltered, name) != TB_OK)
            return TB_FAIL(TB_BAD_INPUT, "--columns: %s", tb_reason());
    return TB_OK;
}

static tb_status read_look(const cli_arguments *arguments, const results_set *set,
                           report_request *request) {
    figures_recipe recipe = {0};
    tb_texts notes = {0};
    TB_TRY(cli_read_keys(arguments, table_options, &recipe));
    TB_TRY(figures_check_values(&recipe, set->unfiltered, &notes));
    TB_TRY(figures_check_columns(&recipe, set->unfiltered, &notes));
    if (report_note_on_commands(recipe.caption))
        tb_say("%s", report_note_on_commands(recipe.caption));
    request->table = recipe.table;
    request->table.caption = recipe.caption;
    request->table.label = recipe.label;
    request->table.width = recipe.chart.look.width;
    return figures_name(&recipe, set->cases, &request->names);
}

static tb_status print_with_charts(const report_format *format, const results_set *set,
                                   report_request *request) {
    report_pictures pictures = {.folder = tb_temporary_folder(), .formats = "svg"};
    if (!pictures.folder)
        return TB_FAIL(TB_SYSTEM_ERROR, "there is no temporary folder for the charts");
    tb_status status =
        report_excuse_charts(figures_plot_standard(&pictures, set, &request->charts));
    if (pictures.lacks_gnuplot)
        tb_say("gnuplot is not installed, so the page has no charts");
    if (status == TB_OK)
        status = format->print(stdout, set, request);
    tb_remove_folder(pictures.folder);
    return status;
}

static tb_status run_report(const tb_catalogue *catalogue, const cli_arguments *arguments,
                            cli_exit *exit_status) {
    const char *name = "table";
    report_request request = {.per = "case"};
    results_set set;
    TB_TRY(cli_choice(arguments, "format", format_names(), &name));
    TB_TRY(cli_choice(arguments, "per", REPORT_ROW_KINDS, &request.per));
    const report_format *format = TB_NAMED(report_formats, name);
    TB_TRY(check_options(arguments, format));
    TB_TRY(cli_read_results(arguments, arguments->operands, &set));
    if (format->is_for_print)
        set = report_without_folders(&set);
    TB_TRY(read_columns(arguments, &set, &request));
    TB_TRY(read_look(arguments, &set, &request));
    if (format->has_only_times)
        TB_TRY(check_times(set.cases, name));
    return format->has_charts ? print_with_charts(format, &set, &request)
                              : format->print(stdout, &set, &request);
}

const cli_command cli_report = {
    .name = "report",
    .operands = "RESULTS... [OPTIONS]",
    .summary = "print stored results as a table, or in another tool's format",
    .details = "RESULTS is a results folder or its file.",
    .options = (const cli_option *const[]){options, cli_where_options, cli_baseline_options,
                                           table_options, NULL},
    .choices = format_names,
    .advise = advise,
    .run = run_report,
};
