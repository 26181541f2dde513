#include "harness/report/panels.h"

#include <stdlib.h>
#include <string.h>

#include "harness/results/axes.h"

json_t *report_values_of(const json_t *row, const json_t *names) {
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
        json_t *values = report_values_of(json_array_get(cases, i), names),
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

// `axes` is from results_axis_values.
static bool some_lack(const json_t *axes, const json_t *name) {
    return tb_json_find(json_object_get(axes, json_string_value(name)), json_null()) >= 0;
}

static bool is_numeric(const json_t *axes, const json_t *name) {
    return json_is_number(json_array_get(json_object_get(axes, json_string_value(name)), 0));
}

static bool is_switch(const json_t *axes, const json_t *name) {
    const json_t *first = json_array_get(json_object_get(axes, json_string_value(name)), 0);
    return json_is_string(first) && tb_listed("no,yes", json_string_value(first));
}

// What may explain a panel axis: the styles, x and the other panel axes. A size explains only its
// own axes. One that some cases lack explains only later ones of that kind,
// as --mixing does --delta. A number explains no name but a switch, which explains nothing.
static void add_explanations(const report_chart *chart, const json_t *axes, const char *size_axes,
                             size_t index, json_t *known) {
    const json_t *name = json_array_get(chart->panel_axes, index);
    const char *x = chart->request.x;
    for (size_t i = 0; i < json_array_size(chart->panel_axes); i++) {
        json_t *other = json_array_get(chart->panel_axes, i);
        if (tb_listed(chart->request.look.panels, json_string_value(other)) ||
            (i != index && !is_switch(axes, other) &&
             (is_numeric(axes, name) || is_switch(axes, name) || !is_numeric(axes, other)) &&
             (!some_lack(axes, other) || (i < index && some_lack(axes, name)))))
            json_array_append(known, other);
    }
    json_array_extend(known, chart->by);
    if ((chart->kind == REPORT_LINES || chart->kind == REPORT_BARS) &&
        (strcmp(x, "size") != 0 || tb_listed(size_axes, json_string_value(name))))
        report_add_names(known, x);
}

// An x of "a+b" shows both axes.
static bool is_along_x(const report_chart *chart, const char *axis) {
    tb_words parts = tb_show("%s", chart->request.x);
    return strcmp(axis, chart->request.x) == 0 || tb_listed(tb_replace(parts.text, '+', ','), axis);
}

// Whether the rest of the chart tells what the axis would.
// Only their names tell runs and input files.
static bool is_told(const report_chart *chart, const json_t *cases, const json_t *axes,
                    const char *size_axes, size_t index) {
    const json_t *name = json_array_get(chart->panel_axes, index);
    const char *axis = json_string_value(name);
    if (tb_listed(chart->request.look.panels, axis))
        return false;
    if (tb_json_find(chart->by, name) >= 0 || is_along_x(chart, axis))
        return true;
    if (chart->request.look.panels && chart->kind == REPORT_DOTS) // Dots are never joined.
        return strcmp(axis, "run") != 0;
    json_t *known = json_array();
    if (strcmp(axis, "run") != 0 && !names_inputs(cases, axis))
        add_explanations(chart, axes, size_axes, index, known);
    const bool told = follows_from(cases, known, axis);
    json_decref(known);
    return told;
}

static void choose_panel_axes(report_chart *chart, const json_t *cases, const char *size_axes) {
    json_t *axes = results_axis_values(cases), *values = NULL;
    const char *axis = NULL;
    if (chart->request.look.panels)
        report_add_names(chart->panel_axes, chart->request.look.panels);
    json_object_foreach (axes, axis, values) {
        if (json_array_size(values) > 1)
            report_add_names(chart->panel_axes, axis);
    }
    for (size_t i = 0; i < json_array_size(chart->panel_axes);) {
        if (is_told(chart, cases, axes, size_axes, i))
            json_array_remove(chart->panel_axes, i);
        else
            i++;
    }
    json_decref(axes);
}

// A case belongs to every panel that agrees with the values that it has. So a solve in double,
// which has no --mixing, stands beside both mixings.
static bool belongs(const json_t *values, const json_t *panel) {
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!json_is_null(json_array_get(values, i)) &&
            !json_equal(json_array_get(values, i), json_array_get(panel, i)))
            return false;
    return true;
}

// It gives up, and leaves too many panels, where absorbing cannot be hoped to bring them in bounds.
static void choose_panels(report_chart *chart, const json_t *cases) {
    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *values = report_values_of(json_array_get(cases, i), chart->panel_axes);
        const int place = tb_json_intern(chart->panels, values);
        json_decref(values);
        if (place > 16 * REPORT_MOST_PANELS)
            return;
    }
    for (size_t i = json_array_size(chart->panels); i-- > 0;) {
        bool absorbed = false;
        for (size_t other = 0; other < json_array_size(chart->panels); other++)
            absorbed |= other != i && belongs(json_array_get(chart->panels, i),
                                              json_array_get(chart->panels, other));
        if (absorbed)
            json_array_remove(chart->panels, i);
    }
}

// Panels that agree in their first axis stand together, in the order in which its values came.
static void group_panels(report_chart *chart) {
    json_t *firsts = json_array(), *grouped = json_array(), *panel = NULL;
    size_t i = 0;
    json_array_foreach (chart->panels, i, panel)
        tb_json_intern(firsts, json_array_get(panel, 0));
    for (size_t k = 0; k < json_array_size(firsts); k++)
        json_array_foreach (chart->panels, i, panel) {
            if (json_equal(json_array_get(panel, 0), json_array_get(firsts, k)))
                json_array_append(grouped, panel);
        }
    json_decref(chart->panels);
    chart->panels = grouped;
    json_decref(firsts);
}

void report_arrange(report_chart *chart, const json_t *cases, const char *size_axes) {
    choose_styles(chart, cases);
    choose_panel_axes(chart, cases, size_axes);
    choose_panels(chart, cases);
    if (json_array_size(chart->panel_axes) > 1)
        group_panels(chart);
}

bool report_is_in_panel(const report_chart *chart, const json_t *row, size_t panel) {
    json_t *values = report_values_of(row, chart->panel_axes);
    const bool inside = belongs(values, json_array_get(chart->panels, panel));
    json_decref(values);
    return inside;
}

const json_t *report_first_in_panel(const report_chart *chart, size_t panel) {
    size_t i = 0;
    while (i < json_array_size(chart->cases) &&
           !report_is_in_panel(chart, json_array_get(chart->cases, i), panel))
        i++;
    return json_array_get(chart->cases, i);
}
