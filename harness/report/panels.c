#include "harness/report/panels.h"

#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/results/axes.h"

// Whether cases that agree in the `known` columns also agree in `axis`.
static bool follows_from(results_cases cases, tb_texts known, const char *axis) {
    tb_texts all = known;
    TB_PUSH(&all, axis);
    return results_count_groups(cases, results_hash_columns, &known) ==
           results_count_groups(cases, results_hash_columns, &all);
}

static bool names_inputs(results_cases cases, const char *axis) {
    TB_EACH (c, cases)
        if (TB_NAMED(c->inputs, axis))
            return true;
    return false;
}

static bool some_lack(const report_chart *chart, const char *axis) {
    TB_EACH (c, chart->cases)
        if (!tb_is_present(results_axis(c, axis)))
            return true;
    return false;
}

static bool is_numeric(const report_chart *chart, const char *axis) {
    return tb_is_number(results_axis(chart->cases.items[0], axis));
}

static bool is_switch(const report_chart *chart, const char *axis) {
    return tb_listed("no,yes", tb_string_of(results_axis(chart->cases.items[0], axis)));
}

// What may explain a panel axis: the styles, x and the other panel axes. A size explains only its
// own axes. One that some cases lack explains only later ones of that kind, as --mixing does
// --delta. A number explains no name but a switch, which explains nothing.
static tb_texts explanations(const report_chart *chart, int index) {
    const char *axis = chart->panel_axes.items[index], *x = chart->request.x;
    tb_texts known = chart->by;
    for (int i = 0; i < chart->panel_axes.count; i++) {
        const char *other = chart->panel_axes.items[i];
        if (tb_listed(chart->request.look.panels, other) ||
            (i != index && !is_switch(chart, other) &&
             (is_numeric(chart, axis) || is_switch(chart, axis) || !is_numeric(chart, other)) &&
             (!some_lack(chart, other) || (i < index && some_lack(chart, axis)))))
            TB_PUSH(&known, other);
    }
    if (chart->request.along)
        TB_PUSH(&known, chart->request.along);
    else if ((chart->kind == REPORT_LINES || chart->kind == REPORT_BARS) &&
             (strcmp(x, "size") != 0 || tb_listed(chart->request.size_axes, axis)))
        TB_PUSH(&known, x);
    return known;
}

// Whether the rest of the chart tells what the axis would. An x of "a+b" shows both axes. Only
// their names tell runs, benchmarks and input files.
static bool is_told(const report_chart *chart, int index) {
    const char *axis = chart->panel_axes.items[index], *x = chart->request.x;
    const bool is_run = strcmp(axis, "run") == 0;
    if (tb_listed(chart->request.look.panels, axis))
        return false;
    if (tb_contains(chart->by, axis) || strcmp(axis, x) == 0 ||
        tb_contains(tb_split(x, "+"), axis) || tb_listed(chart->request.along, axis))
        return true;
    if (chart->request.look.panels && chart->kind == REPORT_DOTS && !chart->request.along)
        return !is_run; // Nothing joins these dots.
    return follows_from(chart->cases,
                        is_run || strcmp(axis, "benchmark") == 0 || names_inputs(chart->cases, axis)
                            ? (tb_texts){0}
                            : explanations(chart, index),
                        axis);
}

static void choose_panel_axes(report_chart *chart) {
    tb_texts axes = TB_TEXTS_OF("run", "benchmark");
    tb_add_texts(&axes, results_axis_names(chart->cases));
    if (chart->request.look.panels)
        tb_add_texts(&chart->panel_axes, tb_split(chart->request.look.panels, ","));
    TB_EACH (axis, axes)
        if (results_axis_values(chart->cases, axis).count + some_lack(chart, axis) > 1)
            tb_add_text(&chart->panel_axes, axis);
    for (int i = 0; i < chart->panel_axes.count;)
        if (is_told(chart, i))
            chart->panel_axes =
                tb_without(chart->panel_axes, TB_TEXTS_OF(chart->panel_axes.items[i]));
        else
            i++;
}

bool report_belongs(tb_value_list values, const report_panel *panel) {
    for (int i = 0; i < values.count; i++)
        if (tb_is_present(values.items[i]) &&
            !tb_same_value(values.items[i], panel->values.items[i]))
            return false;
    return true;
}

// The first case of each set of values that belongs to no other. It gives up, and leaves too many,
// where that cannot be hoped to bring them in bounds.
static results_cases find_founders(const report_chart *chart) {
    const results_groups groups =
        results_group(chart->cases, results_hash_columns, &chart->panel_axes);
    report_panel *panels = tb_alloc(groups.count, sizeof *panels);
    results_cases founders = {0};
    for (int i = 0; i < groups.count; i++)
        panels[i].values = results_columns(groups.items[i].items[0], chart->panel_axes);
    for (int i = 0; i < groups.count; i++) {
        bool absorbed = false;
        for (int other = 0; other < groups.count && groups.count <= 16 * REPORT_MAX_PANELS; other++)
            absorbed = absorbed || (other != i && report_belongs(panels[i].values, &panels[other]));
        if (!absorbed)
            TB_PUSH(&founders, groups.items[i].items[0]);
    }
    return founders;
}

// Panels that agree in their first axis stand together, in the order in which its values came.
static void choose_panels(report_chart *chart) {
    const tb_texts first_axis = {chart->panel_axes.items, chart->panel_axes.count > 0, 0};
    const results_groups rows =
        results_group(find_founders(chart), results_hash_columns, &first_axis);
    TB_EACH (row, rows)
        TB_EACH (founder, row)
            TB_PUSH(&chart->panels, {.values = results_columns(founder, chart->panel_axes)});
}

// The first axis gives the colours even if it has one value, which so keeps its own. An axis with
// more values than can be told apart is left to the panels.
static void choose_styles(report_chart *chart) {
    const tb_texts wanted = tb_split(chart->request.by, ",");
    const int most[] = {chart->cases.count, REPORT_MAX_DASHES - 1,
                        report_is_stacked(chart) ? 0 : REPORT_MAX_MARKERS};
    TB_EACH (axis, wanted) {
        const int count = report_levels_of(chart->cases, axis).values.count;
        const bool gives_colours = axis == wanted.items[0] && wanted.count <= REPORT_MAX_STYLES &&
                                   results_any_has(chart->request.known, axis);
        if ((count > 1 || gives_colours) &&
            (chart->by.count >= REPORT_MAX_STYLES || count <= most[chart->by.count]))
            tb_add_text(&chart->by, axis);
    }
}

void report_arrange(report_chart *chart) {
    if (chart->cases.count == 0)
        return;
    choose_styles(chart);
    choose_panel_axes(chart);
    choose_panels(chart);
}
