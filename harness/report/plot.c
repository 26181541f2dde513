#include "harness/report/plot.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/report/gnuplot.h"
#include "harness/report/labels.h"
#include "harness/results/axes.h"

#define USUAL_STYLES "precision,impl"

// File names keep only letters and digits. A hash keeps them apart where that loses more than the
// usual separators, or where it makes two alike. The caller frees it.
static char *name_of(report_plotter *plotter, const report_chart_request *request) {
    char *whole = tb_format("%s-%s%s", request->benchmark, request->name,
                            plotter->suffix ? plotter->suffix : ""),
         *name = report_file_name(whole);
    bool is_unclear = tb_listed(plotter->taken, name) || strstr(whole, "=-") || strstr(whole, ",-");
    for (const char *at = whole; *at; at++)
        is_unclear |= !isalnum((unsigned char)*at) && !strchr("_-/ =,", *at);
    if (is_unclear) {
        free(name);
        name = tb_format("%s-%08x", whole,
                         (unsigned)(tb_hash_text(whole) + tb_hash_text(request->title)));
    }
    tb_list_add(&plotter->taken, name);
    free(whole);
    return name;
}

// A chart without points is passed over. `*worst` keeps any other failure.
static void plot(report_plotter *plotter, const report_chart_request *request, const json_t *cases,
                 tb_status *worst) {
    char *earlier = tb_copy(tb_reason());
    report_chart chart;
    tb_status status = report_chart_build(
        &chart, request, cases, results_describe(plotter->set, request->benchmark, "size_axes"));
    if (status == TB_OK) {
        char *name = name_of(plotter, request);
        status = report_draw_chart(plotter->pictures, plotter->set, &chart, name);
        free(name);
    }
    report_chart_release(&chart);
    if (*worst != TB_OK)
        tb_set_reason("%s", earlier);
    else if (status != TB_UNSUPPORTED)
        *worst = status;
    free(earlier);
}

// Whether some implementation has passed cases that differ in the column.
static bool varies(const json_t *cases, const char *column) {
    json_t *seen = json_object();
    bool found = false;
    for (size_t i = 0; i < json_array_size(cases) && !found; i++) {
        const json_t *row = json_array_get(cases, i),
                     *earlier = json_object_get(seen, tb_json_text_at(row, "impl"));
        json_t *value = report_value(row, column);
        if (!value || !results_has_answer(row))
            continue;
        found = earlier && !json_equal(earlier, value);
        json_object_set(seen, tb_json_text_at(row, "impl"), value);
    }
    json_decref(seen);
    return found;
}

// The first variant axis that varies and is not among the usual styles. Failing that, such a
// problem axis if `of_any_role`, and failing that, `otherwise`.
static tb_words spare_axis(const report_plotter *plotter, const char *benchmark,
                           const json_t *cases, bool of_any_role, const char *otherwise) {
    const char *problem_axes = results_describe(plotter->set, benchmark, "problem_axes"),
               *axis = NULL;
    json_t *axes = results_axis_values(cases), *values = NULL;
    tb_words found = tb_show("%s", otherwise);
    bool is_variant = false;
    json_object_foreach (axes, axis, values) {
        if (is_variant || tb_listed("run," USUAL_STYLES, axis) || !varies(cases, axis))
            continue;
        is_variant = !tb_listed(problem_axes, axis);
        found = is_variant || of_any_role ? tb_show("%s", axis) : found;
    }
    json_decref(axes);
    return found;
}

static void plot_benchmark(report_plotter *plotter, const char *benchmark, const json_t *cases,
                           tb_status *worst) {
    const bool has_sizes = varies(cases, "size");
    const tb_words category = spare_axis(plotter, benchmark, cases, true, "impl");
    const tb_words styles =
        tb_show(USUAL_STYLES ",%s", spare_axis(plotter, benchmark, cases, false, "").text);
    const char *throughput = results_describe(plotter->set, benchmark, "throughput");
    plot(plotter,
         &(report_chart_request){
             benchmark, "throughput", has_sizes ? "throughput against size" : "throughput",
             has_sizes ? "size" : category.text, throughput, USUAL_STYLES, .as_bars = !has_sizes},
         cases, worst);
    if (varies(cases, "precision") || varies(cases, "norm_error"))
        plot(plotter,
             &(report_chart_request){benchmark, "error", "error against time", "seconds",
                                     "norm_error", styles.text, .as_bars = false},
             cases, worst);

    if (report_any_has(cases, "iterations")) // Then a rate does not tell who arrives first.
        plot(plotter,
             &(report_chart_request){benchmark, "time", "time to solution",
                                     has_sizes ? "size" : category.text, "seconds", USUAL_STYLES,
                                     .as_bars = !has_sizes},
             cases, worst);
    json_t *series = json_object(), *value = NULL;
    for (size_t i = 0; i < json_array_size(cases); i++)
        json_object_update(series, json_object_get(json_array_get(cases, i), "series"));
    const char *name = NULL;
    json_object_foreach (series, name, value)
        plot(plotter,
             &(report_chart_request){benchmark, name, tb_show("%s history", name).text, "iteration",
                                     name, USUAL_STYLES, .as_bars = false},
             cases, worst);
    json_decref(series);
}

static json_t *labelled_groups(const json_t *cases) {
    json_t *copy = report_without_folders(cases), *groups = results_by_benchmark(copy);
    json_decref(copy);
    return groups;
}

tb_status report_plot_standard(report_plotter *plotter) {
    json_t *groups = labelled_groups(plotter->set->cases), *cases = NULL;
    const char *benchmark = NULL;
    tb_status status = TB_OK;
    json_object_foreach (groups, benchmark, cases)
        plot_benchmark(plotter, benchmark, cases, &status);
    free(plotter->taken);
    json_decref(groups);
    return status;
}

tb_status report_plot_custom(report_plotter *plotter, const char *x, const char *y,
                             const char *by) {
    json_t *groups = labelled_groups(plotter->set->cases), *cases = NULL;
    const char *benchmark = NULL;
    char *title = tb_format("%s against %s", y, x);
    tb_status status = TB_OK;
    json_object_foreach (groups, benchmark, cases)
        plot(plotter,
             &(report_chart_request){benchmark, title, title, x, y, by ? by : "impl",
                                     .as_bars = false},
             cases, &status);
    free(plotter->taken);
    free(title);
    json_decref(groups);
    return status;
}
