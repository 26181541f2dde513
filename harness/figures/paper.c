#include "harness/figures/paper.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "harness/report/grid.h"
#include "harness/report/labels.h"
#include "harness/report/latex.h"
#include "harness/report/panels.h"

typedef struct {
    const char *name, *caption;
    const report_chart *chart;
} paper;

static tb_status write_float(FILE *out, const void *subject) {
    const paper *p = subject;
    const char *kind = report_fits_a_column(p->chart) ? "figure" : "figure*";
    report_begin_latex(out);
    fprintf(out, "\\begin{%s}\n\\centering\n\\includegraphics{%s}\n\\caption{", kind, p->name);
    report_put_latex(out, p->caption);
    fprintf(out, "}\n\\label{fig:%s}\n\\end{%s}\n", p->name, kind);
    report_end_latex(out);
    return TB_OK;
}

// The axes that a recipe makes up get plain words.
static char *heading_of(const char *column) {
    const report_metric *metric = report_metric_named(column);
    char *heading = tb_copy(metric                        ? metric->heading
                            : strcmp(column, "part") == 0 ? "quantity"
                            : strcmp(column, "over") == 0 ? "baseline"
                                                          : column);
    return tb_replace(heading, '+', '/');
}

// A time's cell has its interval already.
static bool wants_intervals(const report_chart *chart) {
    const report_metric *metric = report_metric_named(chart->request.y);
    return metric && (metric->style == REPORT_RATE || metric->style == REPORT_FACTOR);
}

static char *interval_of(const report_chart *chart, const json_t *row) {
    const report_point point = report_y_point(chart, row);
    const int decimals = point.low >= 100 ? 0 : point.low >= 10 ? 1 : point.low >= 1 ? 2 : 4;
    return tb_format("%.*f to %.*f", decimals, point.low, decimals, point.high);
}

// With no case, the headings.
static json_t *cells_of(const report_chart *chart, const json_t *columns, const json_t *row) {
    json_t *cells = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *column = json_string_value(json_array_get(columns, i));
        report_add_cell(cells, row ? report_cell(row, column) : heading_of(column));
    }
    const bool has_parts = json_object_get(json_array_get(chart->cases, 0), "y");
    report_add_cell(cells, row ? report_cell(row, report_y_of(chart, row))
                               : heading_of(has_parts ? "value" : chart->request.y));
    if (wants_intervals(chart))
        report_add_cell(cells, row ? interval_of(chart, row) : tb_copy("interval"));
    if (chart->request.look.mark)
        report_add_cell(cells, tb_copy(!row                             ? chart->request.look.mark
                                       : json_object_get(row, "marked") ? "yes"
                                                                        : ""));
    if (chart->has_doubts)
        report_add_cell(cells, row ? report_cell(row, "status") : heading_of("status"));
    return cells;
}

// Dots of one style may be several cases, which differ in these axes.
static void add_unshown_axes(const report_chart *chart, json_t *columns) {
    json_t *by_benchmark = report_label_axes(chart->cases), *names = NULL;
    const char *benchmark = NULL;
    report_add_names(columns, "impl");
    json_object_foreach (by_benchmark, benchmark, names) {
        for (size_t i = 0; i < json_array_size(names); i++)
            tb_json_intern(columns, json_array_get(names, i));
    }
    json_decref(by_benchmark);
}

static tb_status write_table(FILE *out, const void *subject) {
    const report_chart *chart = ((const paper *)subject)->chart;
    json_t *columns = json_copy(chart->panel_axes), *grid = json_array(), *row = NULL;
    size_t i = 0;
    json_array_foreach (chart->by, i, row)
        tb_json_intern(columns, row);
    if (chart->kind == REPORT_DOTS)
        add_unshown_axes(chart, columns);
    report_add_names(columns, chart->request.x);
    json_array_append_new(grid, cells_of(chart, columns, NULL));
    for (size_t panel = 0; panel < json_array_size(chart->panels); panel++)
        json_array_foreach (chart->cases, i, row) {
            if (report_is_in_panel(chart, row, panel))
                json_array_append_new(grid, cells_of(chart, columns, row));
        }
    report_begin_latex(out);
    report_print_latex_table(out, ((const paper *)subject)->caption, grid, NULL);
    report_end_latex(out);
    json_decref(grid);
    json_decref(columns);
    return TB_OK;
}

tb_status figures_write_latex(const char *folder, const char *name, const char *caption,
                              const report_chart *chart) {
    const paper p = {name, caption, chart};
    char *figure = tb_format("%s/%s-figure.tex", folder, name),
         *table = tb_format("%s/%s-table.tex", folder, name);
    tb_status status = tb_write_file(figure, write_float, &p);
    if (status == TB_OK && chart->kind != REPORT_TRACES)
        status = tb_write_file(table, write_table, &p);
    free(table);
    free(figure);
    return status;
}
