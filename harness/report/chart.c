#include "harness/report/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "harness/report/notes.h"
#include "harness/report/panels.h"

enum { MOST_PANELS = 36 };

static const json_t *series_of(const json_t *row, const char *name) {
    return json_object_get(json_object_get(row, "series"), name);
}

static json_t *drawable_cases(const report_chart_request *request, const json_t *cases) {
    json_t *kept = json_array(), *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        const bool has_point = report_value(row, request->x) &&
                               isfinite(tb_json_number(report_value(row, request->y)));
        if (tb_json_is(row, "status", "pass") && (has_point || series_of(row, request->y)))
            json_array_append(kept, row);
    }
    return kept;
}

static void choose_kind(report_chart *chart, const json_t *cases) {
    const report_metric *metric = report_metric_named(chart->request.x);
    const json_t *first = json_array_get(cases, 0);
    bool numeric = !chart->request.as_bars;
    for (size_t i = 0; i < json_array_size(cases); i++)
        numeric &= json_is_number(report_value(json_array_get(cases, i), chart->request.x));
    const bool measured = metric && metric->style != REPORT_TEXT;
    chart->kind = series_of(first, chart->request.y) ? REPORT_TRACES
                  : !numeric                         ? REPORT_BARS
                  : measured                         ? REPORT_DOTS
                                                     : REPORT_LINES;
}

static int curve_of(report_chart *chart, const json_t *row) {
    json_t *values = report_values_of(row, chart->by), *styles = json_array();
    for (size_t i = 0; i < json_array_size(values); i++)
        json_array_append_new(styles,
                              json_integer(tb_json_intern(json_array_get(chart->style_values, i),
                                                          json_array_get(values, i))));
    const int curve = tb_json_intern(chart->curves, styles);
    json_decref(styles);
    json_decref(values);
    return curve;
}

static void add_point(report_chart *chart, report_point point) {
    if ((chart->point_count & (chart->point_count - 1)) == 0)
        chart->points = tb_resize(chart->points, 2 * chart->point_count + 1, sizeof point);
    chart->points[chart->point_count++] = point;
}

// A time carries its interval, and so does what is divided by it.
static void set_interval(const report_chart *chart, const json_t *row, report_point *point) {
    const report_metric *metric = report_metric_named(chart->request.y);
    const json_t *seconds = json_object_get(row, "seconds");
    const double median = tb_json_number_at(seconds, "median"),
                 low = tb_json_number_at(seconds, "low"), high = tb_json_number_at(seconds, "high");
    const bool is_time = metric && strcmp(metric->name, "seconds") == 0,
               is_rate = metric && (metric->style == REPORT_RATE || metric->style == REPORT_SHARE);
    point->low = is_time ? low : is_rate ? point->y * median / high : point->y;
    point->high = is_time ? high : is_rate ? point->y * median / low : point->y;
}

static void add_to_panel(report_chart *chart, const json_t *row, int panel) {
    report_point point = {.panel = panel, .curve = curve_of(chart, row)};
    if (chart->kind != REPORT_TRACES) {
        json_t *x = report_value(row, chart->request.x);
        point.x =
            chart->kind == REPORT_BARS ? tb_json_intern(chart->categories, x) : tb_json_number(x);
        point.y = tb_json_number(report_value(row, chart->request.y));
        set_interval(chart, row, &point);
        add_point(chart, point);
        return;
    }
    const json_t *xs = json_object_get(series_of(row, chart->request.y), "x"),
                 *ys = json_object_get(series_of(row, chart->request.y), "y");
    for (size_t i = 0; i < json_array_size(xs); i++) {
        point.x = tb_json_number(json_array_get(xs, i));
        point.y = point.low = point.high = tb_json_number(json_array_get(ys, i));
        if (isfinite(point.x) && isfinite(point.y))
            add_point(chart, point);
    }
}

static int in_drawing_order(const void *first, const void *second) {
    const report_point *a = first, *b = second;
    if (a->panel != b->panel || a->curve != b->curve)
        return a->panel != b->panel ? a->panel - b->panel : a->curve - b->curve;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

tb_status report_chart_build(report_chart *chart, const report_chart_request *request,
                             const json_t *cases, const char *size_axes) {
    *chart = (report_chart){.request = *request,
                            .by = json_array(),
                            .style_values = json_array(),
                            .curves = json_array(),
                            .panel_axes = json_array(),
                            .panels = json_array(),
                            .categories = json_array()};
    json_t *drawable = drawable_cases(request, cases);
    choose_kind(chart, drawable);
    report_arrange(chart, drawable, size_axes);
    json_t *axes = results_axis_values(drawable);
    chart->settings = report_fixed_settings(axes, "run");
    json_decref(axes);
    for (size_t i = 0; i < json_array_size(drawable); i++)
        for (size_t panel = 0; panel < json_array_size(chart->panels); panel++)
            if (report_is_in_panel(chart, json_array_get(drawable, i), panel))
                add_to_panel(chart, json_array_get(drawable, i), (int)panel);
    json_decref(drawable);
    if (chart->point_count == 0)
        return TB_FAIL(TB_UNSUPPORTED, "no passed case has both %s and a number for %s", request->x,
                       request->y);
    if (json_array_size(chart->by) > REPORT_MOST_STYLES)
        return TB_FAIL(TB_BAD_INPUT, "--by takes at most %d axes", REPORT_MOST_STYLES);
    if (json_array_size(chart->panels) > MOST_PANELS)
        return TB_FAIL(TB_BAD_INPUT,
                       "%s of %s would have %zu panels, and the limit is %d; narrow it with "
                       "'twinbench plot --where'",
                       request->title, request->benchmark, json_array_size(chart->panels),
                       MOST_PANELS);
    qsort(chart->points, chart->point_count, sizeof *chart->points, in_drawing_order);
    return TB_OK;
}

void report_chart_release(report_chart *chart) {
    json_t *const parts[] = {chart->by,         chart->style_values, chart->curves,
                             chart->panel_axes, chart->panels,       chart->categories};
    for (int i = 0; i < TB_COUNT(parts); i++)
        json_decref(parts[i]);
    free(chart->points);
    free(chart->settings);
}
