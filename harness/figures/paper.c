#include "harness/figures/paper.h"

#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "harness/report/cells.h"
#include "harness/report/labels.h"
#include "harness/report/latex.h"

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
static const char *heading_of(const char *column) {
    if (strcmp(column, "part") == 0)
        return "quantity";
    return strcmp(column, "over") == 0
               ? "baseline"
               : tb_replace(tb_sprintf("%s", report_heading(column)), '+', '/');
}

// A time's cell has its interval already.
static bool wants_intervals(const report_chart *chart) {
    const results_metric *metric = results_metric_named(chart->request.y);
    return metric && (metric->unit == RESULTS_RATE || metric->unit == RESULTS_FACTOR);
}

static const char *interval_of(const results_case *c, const char *column) {
    const results_interval y = results_interval_of(c, column);
    const int decimals = y.low >= 1 ? 2 - (y.low >= 10) - (y.low >= 100) : 4;
    return tb_sprintf("%.*f to %.*f", decimals, y.low, decimals, y.high);
}

// With no case, the headings.
static tb_texts cells_of(const report_chart *chart, tb_texts columns, const results_case *c) {
    const char *y = chart->cases.items[0]->y ? "value" : chart->request.y,
               *mark = chart->request.look.mark;
    tb_texts cells = {0};
    TB_EACH (column, columns)
        TB_PUSH(&cells, c ? report_cell(c, column) : heading_of(column));
    TB_PUSH(&cells, c ? report_cell(c, report_y_of(chart, c)) : heading_of(y));
    if (wants_intervals(chart))
        TB_PUSH(&cells, c ? interval_of(c, report_y_of(chart, c)) : "interval");
    if (mark && c)
        mark = c->is_marked ? "yes" : "";
    if (mark)
        TB_PUSH(&cells, mark);
    if (chart->has_doubts)
        TB_PUSH(&cells, c ? report_cell(c, "status") : heading_of("status"));
    return cells;
}

// Dots of one style may be several cases, which differ in axes that the chart does not show.
static tb_texts columns_of(const report_chart *chart) {
    tb_texts columns = chart->panel_axes;
    tb_add_texts(&columns, chart->by);
    if (chart->kind == REPORT_DOTS) {
        const tb_options by_benchmark = report_label_axes(chart->cases);
        tb_add_text(&columns, "impl");
        TB_EACH (axes, by_benchmark)
            tb_add_texts(&columns, axes.texts);
    }
    tb_add_text(&columns, chart->request.x);
    return columns;
}

static tb_status write_table(FILE *out, const void *subject) {
    const paper *p = subject;
    const tb_texts columns = columns_of(p->chart);
    report_grid grid = {0};
    TB_PUSH(&grid, cells_of(p->chart, columns, NULL));
    TB_EACH (panel, p->chart->panels)
        TB_EACH (c, panel.cases)
            TB_PUSH(&grid, cells_of(p->chart, columns, c));
    report_begin_latex(out);
    report_print_latex_table(out, p->caption, grid, (tb_texts){0});
    report_end_latex(out);
    return TB_OK;
}

tb_status figures_write_latex(const char *folder, const char *name, const char *caption,
                              const report_chart *chart) {
    const paper p = {name, caption, chart};
    TB_TRY(tb_write_file(tb_sprintf("%s/%s-figure.tex", folder, name), write_float, &p));
    if (chart->kind == REPORT_TRACES)
        return TB_OK;
    return tb_write_file(tb_sprintf("%s/%s-table.tex", folder, name), write_table, &p);
}
