#include "harness/report/plot.h"

#include <ctype.h>
#include <string.h>

#include "core/base/map.h"
#include "harness/report/curves.h"
#include "harness/report/gnuplot.h"
#include "harness/report/labels.h"
#include "harness/results/axes.h"

#define USUAL_STYLES "precision,impl"

typedef struct {
    report_pictures *pictures;
    const results_set *set;
    const char *suffix;
    tb_texts taken;     // The names so far.
    tb_status status;   // Of the first chart that failed,
    const char *reason; // and why.
} plotter;

// File names keep only letters and digits. A hash keeps them apart where that loses more than the
// usual separators, or where it makes two alike.
static const char *name_of(plotter *p, const char *benchmark, const report_chart_request *request) {
    const char *whole = tb_sprintf("%s-%s%s", benchmark, request->name, p->suffix);
    bool is_unclear = !tb_add_text(&p->taken, report_file_name(whole)) || strstr(whole, "=-") ||
                      strstr(whole, ",-");
    for (const char *at = whole; *at; at++)
        is_unclear |= !isalnum((unsigned char)*at) && !strchr("_-/ =,", *at);
    return is_unclear ? tb_sprintf("%s-%08x", whole,
                                   (unsigned)(tb_hash_text(whole) + tb_hash_text(request->title)))
                      : whole;
}

// A chart without points is passed over.
static void plot(plotter *p, results_cases cases, report_chart_request request) {
    const char *benchmark = cases.items[0]->benchmark;
    report_chart chart;
    tb_status status =
        report_chart_build(&chart, &request, cases, results_describe(p->set, benchmark).size_axes);
    if (status == TB_OK)
        status = report_draw_chart(p->pictures, p->set, &chart, name_of(p, benchmark, &request));
    if (status != TB_OK && status != TB_UNSUPPORTED &&
        (p->status == TB_OK || status == TB_SYSTEM_ERROR)) {
        p->status = status;
        p->reason = tb_sprintf("%s", tb_reason());
    }
}

// Whether some implementation has answered cases that differ in the column.
static bool varies(results_cases cases, const char *column) {
    const tb_texts impl = TB_TEXTS_OF("impl"), both = TB_TEXTS_OF("impl", column);
    results_cases having = {0};
    TB_EACH (c, cases)
        if (results_has_answer(c) && tb_is_present(results_column(c, column)))
            TB_PUSH(&having, c);
    return results_count_groups(having, results_hash_columns, &both) >
           results_count_groups(having, results_hash_columns, &impl);
}

// The first variant axis that varies and is not among the usual styles, or "". `*problem_axis`
// becomes the last such problem axis before it.
static const char *spare_axis(results_cases cases, const char *problem_axes,
                              const char **problem_axis) {
    const tb_texts axes = results_axis_names(cases);
    TB_EACH (axis, axes) {
        if (tb_listed("run," USUAL_STYLES, axis) || !varies(cases, axis))
            continue;
        if (!tb_listed(problem_axes, axis))
            return axis;
        *problem_axis = axis;
    }
    return "";
}

static void plot_benchmark(plotter *p, results_cases cases) {
    const results_benchmark about = results_describe(p->set, cases.items[0]->benchmark);
    const bool has_sizes = varies(cases, "size");
    const char *x = "impl", *variant = spare_axis(cases, about.problem_axes, &x);
    if (has_sizes || *variant)
        x = has_sizes ? "size" : variant;
    plot(p, cases,
         (report_chart_request){"throughput", has_sizes ? "throughput against size" : "throughput",
                                x, about.throughput, USUAL_STYLES, .as_bars = !has_sizes});
    if (varies(cases, "precision") || varies(cases, "norm_error"))
        plot(p, cases,
             (report_chart_request){"error", "error against time", "seconds", "norm_error",
                                    .by = tb_sprintf(USUAL_STYLES ",%s", variant)});
    if (results_any_has(cases, "iterations")) // Then a rate does not tell who arrives first.
        plot(p, cases,
             (report_chart_request){"time", "time to solution", x, "seconds", USUAL_STYLES,
                                    .as_bars = !has_sizes});
    tb_texts names = {0};
    TB_EACH (c, cases)
        TB_EACH (series, c->series)
            tb_add_text(&names, series.name);
    TB_EACH (name, names)
        plot(p, cases,
             (report_chart_request){name, tb_sprintf("%s history", name), "iteration", name,
                                    .by = USUAL_STYLES});
}

// With no request, the standard charts.
static tb_status plot_all(plotter p, const report_chart_request *request) {
    const results_groups groups = results_by_benchmark(report_without_folders(p.set->cases));
    TB_EACH (cases, groups)
        if (request)
            plot(&p, cases, *request);
        else
            plot_benchmark(&p, cases);
    return p.status == TB_OK ? TB_OK : TB_FAIL(p.status, "%s", p.reason);
}

tb_status report_plot_standard(report_pictures *pictures, const results_set *set,
                               const char *suffix) {
    return plot_all((plotter){pictures, set, .suffix = suffix}, NULL);
}

tb_status report_plot_custom(report_pictures *pictures, const results_set *set, const char *suffix,
                             const char *x, const char *y, const char *by) {
    const char *title = tb_sprintf("%s against %s", y, x);
    return plot_all((plotter){pictures, set, .suffix = suffix},
                    &(report_chart_request){title, title, x, y, .by = by});
}
