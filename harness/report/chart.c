#include "harness/report/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "harness/report/notes.h"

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

// A new array of the case's values of some columns.
static json_t *values_of(const json_t *row, const json_t *names) {
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *value = report_value(row, json_string_value(json_array_get(names, i)));
        json_array_append(values, value ? value : json_null());
    }
    return values;
}

// Whether cases that agree in `names` also agree in `axis`.
static bool follows_from(const json_t *cases, const json_t *names, const char *axis) {
    json_t *seen = json_object();
    bool follows = true;
    for (size_t i = 0; i < json_array_size(cases) && follows; i++) {
        json_t *values = values_of(json_array_get(cases, i), names),
               *value = report_value(json_array_get(cases, i), axis);
        char *key = tb_json_key(values);
        value = value ? value : json_null();
        follows = !json_object_get(seen, key) || json_equal(json_object_get(seen, key), value);
        json_object_set(seen, key, value);
        free(key);
        json_decref(values);
    }
    json_decref(seen);
    return follows;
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

static void choose_styles(report_chart *chart, const json_t *cases) {
    json_t *wanted = json_array(), *none = json_array(), *name = NULL;
    size_t i = 0;
    report_add_names(wanted, chart->request.by);
    json_array_foreach (wanted, i, name) {
        if (!follows_from(cases, none, json_string_value(name))) {
            json_array_append(chart->by, name);
            json_array_append_new(chart->style_values, json_array());
        }
    }
    json_decref(none);
    json_decref(wanted);
}

static bool names_inputs(const json_t *cases, const char *axis) {
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (json_object_get(json_object_get(json_array_get(cases, i), "inputs"), axis))
            return true;
    return false;
}

// Whether the chart's other panels, its styles and x already tell what the axis would. A size tells
// only its own axes, and runs and input files are told by nothing but their names.
static bool is_told(const report_chart *chart, const json_t *cases, const char *size_axes,
                    size_t index) {
    const json_t *name = json_array_get(chart->panel_axes, index);
    const char *axis = json_string_value(name), *x = chart->request.x;
    if (tb_json_find(chart->by, name) >= 0 || strcmp(axis, x) == 0)
        return true;
    json_t *known = json_array();
    if (strcmp(axis, "run") != 0 && !names_inputs(cases, axis)) {
        json_array_extend(known, chart->panel_axes);
        json_array_remove(known, index);
        json_array_extend(known, chart->by);
        if ((chart->kind == REPORT_LINES || chart->kind == REPORT_BARS) &&
            (strcmp(x, "size") != 0 || tb_listed(size_axes, axis)))
            report_add_names(known, x);
    }
    const bool told = follows_from(cases, known, axis);
    json_decref(known);
    return told;
}

// Axes that only some cases have go first, since they tend to follow from the others.
static void choose_panels(report_chart *chart, const json_t *cases, const char *size_axes) {
    json_t *axes = results_axis_values(cases), *values = NULL;
    const char *axis = NULL;
    json_object_foreach (axes, axis, values) {
        if (json_array_size(values) > 1)
            report_add_names(chart->panel_axes, axis);
    }
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; i < json_array_size(chart->panel_axes);) {
            const bool partial =
                tb_json_find(
                    json_object_get(axes, json_string_value(json_array_get(chart->panel_axes, i))),
                    json_null()) >= 0;
            if ((partial || round == 1) && is_told(chart, cases, size_axes, i))
                json_array_remove(chart->panel_axes, i);
            else
                i++;
        }
    json_decref(axes);
}

static int intern_new(json_t *array, json_t *item) {
    const int place = tb_json_intern(array, item);
    json_decref(item);
    return place;
}

static int curve_of(report_chart *chart, const json_t *row) {
    json_t *values = values_of(row, chart->by), *styles = json_array();
    for (size_t i = 0; i < json_array_size(values); i++)
        json_array_append_new(styles,
                              json_integer(tb_json_intern(json_array_get(chart->style_values, i),
                                                          json_array_get(values, i))));
    json_decref(values);
    return intern_new(chart->curves, styles);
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

static void add_case(report_chart *chart, const json_t *row) {
    report_point point = {.panel = intern_new(chart->panels, values_of(row, chart->panel_axes)),
                          .curve = curve_of(chart, row)};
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
    choose_styles(chart, drawable);
    choose_panels(chart, drawable, size_axes);
    chart->settings = report_fixed_settings(drawable, "run");
    for (size_t i = 0; i < json_array_size(drawable); i++)
        add_case(chart, json_array_get(drawable, i));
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
