#include "harness/report/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "harness/report/notes.h"
#include "harness/report/panels.h"
#include "harness/results/axes.h"

static const json_t *series_of(const json_t *row, const char *name) {
    return json_object_get(json_object_get(row, "series"), name);
}

const char *report_y_of(const report_chart *chart, const json_t *row) {
    return json_object_get(row, "y") ? tb_json_text_at(row, "y") : chart->request.y;
}

static void choose_kind(report_chart *chart, const json_t *cases) {
    const report_metric *metric = report_metric_named(chart->request.x);
    bool numeric = !chart->request.as_bars, traced = false;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *row = json_array_get(cases, i), *x = report_value(row, chart->request.x);
        numeric &= !x || json_is_number(x) || !results_has_answer(row);
        traced |= series_of(row, chart->request.y) != NULL;
    }
    const bool measured = metric && metric->style != REPORT_TEXT;
    chart->kind = traced     ? REPORT_TRACES
                  : !numeric ? REPORT_BARS
                  : measured ? REPORT_DOTS
                             : REPORT_LINES;
}

static void choose_cases(report_chart *chart, const json_t *cases) {
    const bool takes_levels = chart->kind == REPORT_LINES && report_is_figure(chart);
    bool any_x = chart->kind == REPORT_TRACES;
    json_t *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        const bool has_x = report_value(row, chart->request.x),
                   has_y = isfinite(tb_json_number(report_value(row, report_y_of(chart, row))));
        if (!results_has_answer(row) ||
            !(chart->kind == REPORT_TRACES ? series_of(row, chart->request.y) != NULL
                                           : has_y && (has_x || takes_levels)))
            continue;
        json_array_append(chart->cases, row);
        any_x |= has_x;
    }
    if (!any_x)
        json_array_clear(chart->cases);
}

// As tb_json_intern, without a search: `places` has the place of each item of each array.
static int place_in(json_t *array, json_t *item, json_t *places) {
    json_t *known = tb_json_member(places, tb_show("%p", (void *)array).text, json_object);
    char *key = tb_json_key(item);
    if (!json_object_get(known, key)) {
        json_object_set_new(known, key, json_integer((json_int_t)json_array_size(array)));
        json_array_append(array, item);
    }
    const int place = (int)json_integer_value(json_object_get(known, key));
    free(key);
    return place;
}

static int curve_of(report_chart *chart, const json_t *row, json_t *places) {
    json_t *values = report_values_of(row, chart->by), *styles = json_array();
    for (size_t i = 0; i < json_array_size(values); i++)
        json_array_append_new(styles, json_integer(place_in(json_array_get(chart->style_values, i),
                                                            json_array_get(values, i), places)));
    const int curve = place_in(chart->curves, styles, places);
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
    const report_metric *metric = report_metric_named(report_y_of(chart, row));
    const json_t *seconds = json_object_get(row, "seconds");
    const double median = tb_json_number_at(seconds, "median"),
                 low = tb_json_number_at(seconds, "low"), high = tb_json_number_at(seconds, "high");
    const bool is_time = metric && strcmp(metric->name, "seconds") == 0,
               is_rate = metric && (metric->style == REPORT_RATE || metric->style == REPORT_SHARE);
    point->low = is_time ? low : is_rate ? point->y * median / high : point->y;
    point->high = is_time ? high : is_rate ? point->y * median / low : point->y;
    if (metric && metric->style == REPORT_FACTOR) {
        point->low = fmin(point->y, tb_json_number_at(row, "speedup_low"));
        point->high = fmax(point->y, tb_json_number_at(row, "speedup_high"));
    }
}

report_point report_y_point(const report_chart *chart, const json_t *row) {
    report_point point = {.y = tb_json_number(report_value(row, report_y_of(chart, row)))};
    set_interval(chart, row, &point);
    return point;
}

static void add_trace(report_chart *chart, const json_t *series, report_point point) {
    const json_t *xs = json_object_get(series, "x"), *ys = json_object_get(series, "y");
    for (size_t i = 0; i < json_array_size(xs); i++) {
        point.x = tb_json_number(json_array_get(xs, i));
        point.y = point.low = point.high = tb_json_number(json_array_get(ys, i));
        if (isfinite(point.x) && isfinite(point.y))
            add_point(chart, point);
        point.unconfirmed &= !isfinite(point.x + point.y); // One mark does for a trace.
    }
}

static void add_to_panel(report_chart *chart, const json_t *row, int panel, json_t *places) {
    report_point point = report_y_point(chart, row);
    point.panel = panel;
    point.unconfirmed = results_is_unconfirmed(row);
    point.curve = curve_of(chart, row, places);
    if (chart->kind == REPORT_TRACES) {
        add_trace(chart, series_of(row, chart->request.y), point);
        return;
    }
    json_t *x = report_value(row, chart->request.x);
    point.x = chart->kind == REPORT_BARS
                  ? place_in(json_array_get(chart->categories, (size_t)panel), x, places)
                  : tb_json_number(x);
    point.role = !x ? REPORT_LEVEL : json_object_get(row, "marked") ? REPORT_MARKED : REPORT_PLAIN;
    add_point(chart, point);
}

static void add_points(report_chart *chart) {
    for (size_t panel = 0; panel < json_array_size(chart->panels); panel++)
        json_array_append_new(chart->categories,
                              panel == 0 || tb_listed(chart->request.look.own, "x")
                                  ? json_array()
                                  : json_incref(json_array_get(chart->categories, 0)));
    json_t *places = json_object();
    for (size_t i = 0; i < json_array_size(chart->cases); i++)
        for (size_t panel = 0; panel < json_array_size(chart->panels); panel++)
            if (report_is_in_panel(chart, json_array_get(chart->cases, i), panel))
                add_to_panel(chart, json_array_get(chart->cases, i), (int)panel, places);
    json_decref(places);
    chart->undashed = tb_json_find(json_array_get(chart->style_values, 1), json_null());
}

// Each bar's interval becomes its extent.
static void stack_bars(const report_chart *chart) {
    double *tops = tb_resize(NULL, chart->point_count, sizeof *tops);
    tb_map stacks = {0};
    for (size_t i = 0; i < chart->point_count; i++) {
        report_point *bar = &chart->points[i];
        const size_t lowest = (size_t)tb_map_intern(
            &stacks, (uint64_t)bar->x * REPORT_MOST_PANELS + (uint64_t)bar->panel, (int64_t)i);
        bar->low = lowest == i ? 0 : tops[lowest];
        bar->high = tops[lowest] = bar->low + bar->y;
    }
    tb_map_release(&stacks);
    free(tops);
}

static int in_drawing_order(const void *first, const void *second) {
    const report_point *a = first, *b = second;
    if (a->panel != b->panel)
        return a->panel - b->panel;
    if (a->role != b->role || a->curve != b->curve)
        return a->role != b->role ? (int)a->role - (int)b->role : a->curve - b->curve;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

static void add_doubts(report_chart *chart) {
    for (size_t i = chart->point_count; i-- > 0;) {
        report_point doubt = chart->points[i];
        if (!doubt.unconfirmed)
            continue;
        doubt.role = REPORT_DOUBT;
        if (chart->kind == REPORT_BARS)
            doubt.y = doubt.high;
        add_point(chart, doubt);
        chart->has_doubts = true;
    }
    qsort(chart->points, chart->point_count, sizeof *chart->points, in_drawing_order);
}

static tb_status check_size(const report_chart *chart) {
    if (json_array_size(chart->by) > REPORT_MOST_STYLES)
        return TB_FAIL(TB_BAD_INPUT, "--by takes at most %d axes", REPORT_MOST_STYLES);
    if (json_array_size(chart->panels) <= REPORT_MOST_PANELS)
        return TB_OK;
    if (report_is_figure(chart))
        return TB_FAIL(
            TB_BAD_INPUT,
            "it would have over %d panels, the limit; draw a part with --from and --where",
            REPORT_MOST_PANELS);
    return TB_FAIL(TB_BAD_INPUT,
                   "%s of %s would have over %d panels, the limit; narrow it with --where",
                   chart->request.title, chart->request.benchmark, REPORT_MOST_PANELS);
}

tb_status report_chart_build(report_chart *chart, const report_chart_request *request,
                             const json_t *cases, const char *size_axes) {
    *chart = (report_chart){.request = *request,
                            .by = json_array(),
                            .style_values = json_array(),
                            .curves = json_array(),
                            .panel_axes = json_array(),
                            .panels = json_array(),
                            .categories = json_array(),
                            .cases = json_array(),
                            .guides = json_array()};
    choose_kind(chart, cases);
    choose_cases(chart, cases);
    report_arrange(chart, chart->cases, size_axes);
    TB_TRY(check_size(chart));
    json_t *axes = results_axis_values(chart->cases);
    chart->settings = report_fixed_settings(axes, "run");
    json_decref(axes);
    add_points(chart);
    if (chart->point_count == 0)
        return TB_FAIL(TB_UNSUPPORTED, "no passed case has both %s and a number for %s", request->x,
                       request->y);
    qsort(chart->points, chart->point_count, sizeof *chart->points, in_drawing_order);
    if (chart->kind == REPORT_BARS && request->look.stacked)
        stack_bars(chart);
    add_doubts(chart);
    return TB_OK;
}

void report_add_guide(report_chart *chart, int panel, const char *name, const double *corners,
                      size_t count) {
    json_t *text = tb_json_string(name);
    const int guide = tb_json_intern(chart->guides, text);
    json_decref(text);
    for (const double *at = corners; at < corners + 2 * count; at += 2)
        add_point(chart,
                  (report_point){at[0], at[1], at[1], at[1], panel, guide, REPORT_GUIDE, false});
    qsort(chart->points, chart->point_count, sizeof *chart->points, in_drawing_order);
}

const report_point *report_panel_points(const report_chart *chart, int panel, size_t *count) {
    const report_point *first = chart->points, *end = first + chart->point_count;
    while (first < end && first->panel < panel)
        first++;
    for (*count = 0; first + *count < end && first[*count].panel == panel;)
        ++*count;
    return first;
}

void report_chart_release(report_chart *chart) {
    json_t *const parts[] = {chart->by,     chart->style_values, chart->curves, chart->panel_axes,
                             chart->panels, chart->categories,   chart->cases,  chart->guides};
    for (int i = 0; i < TB_COUNT(parts); i++)
        json_decref(parts[i]);
    free(chart->points);
    free(chart->settings);
}
