#include "harness/report/curves.h"

#include <math.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/report/panels.h"
#include "harness/results/groups.h"

static void choose_kind(report_chart *chart, results_cases cases) {
    const results_metric *metric = results_metric_named(chart->request.x);
    bool numeric = !chart->request.look.bars, traced = false;
    TB_EACH (c, cases) {
        const tb_value x = results_column(c, chart->request.x);
        numeric &= !tb_is_present(x) || tb_is_number(x) || !results_has_answer(c);
        traced |= TB_NAMED(c->series, chart->request.y) != NULL;
    }
    if (traced || !numeric)
        chart->kind = traced ? REPORT_TRACES : REPORT_BARS;
    else
        chart->kind = metric && metric->unit != RESULTS_PLAIN ? REPORT_DOTS : REPORT_LINES;
}

static bool can_be_drawn(const report_chart *chart, const results_case *c) {
    if (chart->kind == REPORT_TRACES)
        return TB_NAMED(c->series, chart->request.y);
    const bool may_lack_x = chart->kind == REPORT_BARS ? !results_metric_named(chart->request.x)
                                                       : chart->kind == REPORT_LINES;
    return isfinite(tb_number(results_column(c, report_y_of(chart, c)))) &&
           (may_lack_x || tb_is_present(results_column(c, chart->request.x)));
}

static void choose_cases(report_chart *chart, results_cases cases) {
    TB_EACH (c, cases)
        if (results_has_answer(c) && can_be_drawn(chart, c))
            TB_PUSH(&chart->cases, c);
    if (chart->kind != REPORT_TRACES && !results_any_has(chart->cases, chart->request.x))
        chart->cases.count = 0;
}

// The value's place in a list, to which it is added if it is new. `places` serves all lists.
static int place_in(tb_value_list *list, tb_value value, tb_map *places) {
    const int place =
        (int)tb_map_intern(places, tb_hash_value((uintptr_t)list, value), list->count);
    if (place == list->count)
        TB_PUSH(list, value);
    return place;
}

static int curve_of(report_chart *chart, const results_case *c, tb_map *places) {
    report_curve curve = {0};
    for (int i = 0; i < chart->by.count; i++)
        curve.places[i] =
            place_in(&chart->styles[i], results_column(c, chart->by.items[i]), places);
    const int place =
        (int)tb_map_intern(places, results_hash_columns(c, &chart->by), chart->curves.count);
    if (place == chart->curves.count)
        TB_PUSH(&chart->curves, curve);
    return place;
}

static void add_trace(report_chart *chart, const results_series *series, report_point point) {
    for (int i = 0; i < series->x.count && i < series->y.count; i++) {
        point.x = point.left = point.right = series->x.items[i];
        point.y = point.low = point.high = series->y.items[i];
        if (isfinite(point.x) && isfinite(point.y)) {
            TB_PUSH(&chart->points, point);
            point.unconfirmed = false; // One mark does for a trace.
        }
    }
}

// Numbers are in their own order, and names in that in which they came.
static double order_of(const report_chart *chart, const results_case *c,
                       const report_levels *along) {
    const tb_value value =
        chart->request.along ? results_column(c, chart->request.along) : tb_integer_value(0);
    return tb_is_number(value) ? tb_number(value) : report_place_of(along, value);
}

static report_role role_of(const report_chart *chart, const results_case *c) {
    if (chart->kind != REPORT_BARS && !tb_is_present(results_column(c, chart->request.x)))
        return REPORT_LEVEL;
    if (c->is_marked)
        return REPORT_MARKED;
    return chart->request.along && !tb_is_present(results_column(c, chart->request.along))
               ? REPORT_APART
               : REPORT_PLAIN;
}

static void add_to_panel(report_chart *chart, results_case *c, int panel, double order,
                         tb_map *places) {
    const results_interval x = results_interval_of(c, chart->request.x),
                           y = results_interval_of(c, report_y_of(chart, c));
    report_point point = {x.median,
                          y.median,
                          y.low,
                          y.high,
                          x.low,
                          x.high,
                          order,
                          panel,
                          curve_of(chart, c, places),
                          .unconfirmed = c->status == RESULTS_UNCONFIRMED};
    TB_PUSH(&chart->panels.items[panel].cases, c);
    if (chart->kind == REPORT_TRACES) {
        add_trace(chart, TB_NAMED(c->series, chart->request.y), point);
        return;
    }
    if (chart->kind == REPORT_BARS)
        point.x = point.left = point.right = place_in(
            &chart->panels.items[tb_listed(chart->request.look.own, "x") ? panel : 0].categories,
            results_column(c, chart->request.x), places);
    point.role = role_of(chart, c);
    TB_PUSH(&chart->points, point);
}

static void add_points(report_chart *chart) {
    const report_levels along =
        report_levels_of(chart->cases, chart->request.along ? chart->request.along : "");
    tb_map places = {.in_arena = true};
    TB_EACH (c, chart->cases) {
        const tb_value_list values = results_columns(c, chart->panel_axes);
        for (int panel = 0; panel < chart->panels.count; panel++)
            if (report_belongs(values, &chart->panels.items[panel]))
                add_to_panel(chart, c, panel, order_of(chart, c, &along), &places);
    }
    if (!tb_listed(chart->request.look.own, "x"))
        TB_EACH_AT (panel, chart->panels)
            panel->categories = chart->panels.items[0].categories;
}

// Each bar's interval becomes its extent.
static void stack_bars(report_points bars) {
    double *tops = tb_alloc(bars.count, sizeof *tops);
    tb_map stacks = {.in_arena = true};
    for (int i = 0; i < bars.count; i++) {
        report_point *bar = &bars.items[i];
        double *top = &tops[tb_map_intern(
            &stacks, (uint64_t)bar->x * REPORT_MAX_PANELS + (uint64_t)bar->panel, i)];
        bar->low = *top;
        bar->high = *top += bar->y;
    }
}

static int in_drawing_order(const void *first, const void *second) {
    const report_point *a = first, *b = second;
    const int orders[] = {a->panel - b->panel, (int)a->role - (int)b->role, a->curve - b->curve,
                          tb_order(a->order, b->order), tb_order(a->x, b->x)};
    for (int i = 0; i < TB_COUNT(orders); i++)
        if (orders[i] != 0)
            return orders[i];
    return tb_order(a->y, b->y);
}

static void add_doubts(report_chart *chart) {
    TB_EACH (doubt, chart->points) {
        doubt.role = REPORT_DOUBT;
        doubt.y = chart->kind == REPORT_BARS ? doubt.high : doubt.y;
        if (doubt.unconfirmed)
            TB_PUSH(&chart->points, doubt);
        chart->has_doubts |= doubt.unconfirmed;
    }
    TB_SORT(&chart->points, in_drawing_order);
}

static tb_status check_size(const report_chart *chart) {
    if (chart->by.count > REPORT_MAX_STYLES)
        return TB_FAIL(TB_BAD_INPUT, "--by takes at most %d axes", REPORT_MAX_STYLES);
    if (chart->panels.count <= REPORT_MAX_PANELS)
        return TB_OK;
    return TB_FAIL(TB_BAD_INPUT,
                   "%s of %s would have over %d panels, the limit; narrow it with --where",
                   chart->request.title, chart->cases.items[0]->benchmark, REPORT_MAX_PANELS);
}

tb_status report_chart_build(report_chart *chart, const report_chart_request *request,
                             results_cases cases) {
    *chart = (report_chart){.request = *request};
    choose_kind(chart, cases);
    choose_cases(chart, cases);
    if (request->along && (chart->kind == REPORT_BARS || chart->kind == REPORT_TRACES))
        return TB_FAIL(TB_BAD_INPUT, "along joins points that have a number for x, and %s",
                       chart->kind == REPORT_BARS ? "these are bars"
                                                  : "a series has its own order");
    report_arrange(chart);
    TB_TRY(check_size(chart));
    add_points(chart);
    if (chart->points.count == 0)
        return TB_FAIL(TB_UNSUPPORTED, "no passed case has both %s and a number for %s", request->x,
                       request->y);
    TB_SORT(&chart->points, in_drawing_order);
    if (report_is_stacked(chart))
        stack_bars(chart->points);
    add_doubts(chart);
    return TB_OK;
}

void report_add_guide(report_chart *chart, int panel, const char *name, report_points corners) {
    tb_add_text(&chart->guides, name);
    TB_EACH (at, corners)
        TB_PUSH(&chart->points, {at.x, at.y, at.y, at.y, at.x, at.x, 0, panel,
                                 tb_find_text(chart->guides, name), REPORT_GUIDE, false});
    TB_SORT(&chart->points, in_drawing_order);
}

report_points report_panel_points(const report_chart *chart, int panel) {
    report_points own = {0};
    TB_EACH_AT (point, chart->points)
        if (point->panel == panel && own.count++ == 0)
            own.items = point;
    return own;
}
