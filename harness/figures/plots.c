#include "harness/figures/plots.h"

#include <ctype.h>

#include "harness/figures/figure.h"
#include "harness/report/html.h"
#include "harness/report/markup.h"
#include "harness/report/paths.h"
#include "harness/results/axes.h"

#define USUAL_STYLES "precision,impl"

typedef struct {
    report_pictures *pictures;
    const results_set *set;
    const figures_recipe *recipe;
    tb_texts conditions;
    report_illustrations *charts;
    tb_texts taken;     // The names so far.
    tb_status status;   // Of the first chart that failed,
    const char *reason; // and why; or else why one was passed over.
} plotter;

// File names keep only letters and digits, and no folders. A hash keeps them apart where that loses
// more than the usual separators, or where it makes two alike.
static const char *name_of(plotter *p, const char *stem, const char *title) {
    const char *exact = tb_join(TB_TEXTS_OF(stem, tb_join(p->conditions, "-")), "-"),
               *whole = report_without_paths(exact);
    bool is_unclear = !tb_add_text(&p->taken, report_file_name(whole)) || strstr(whole, "=-") ||
                      strstr(whole, ",-") || strcmp(whole, exact) != 0;
    for (const char *at = whole; *at; at++)
        is_unclear |= !isalnum((unsigned char)*at) && !strchr("_-/ =,", *at);
    return is_unclear
               ? tb_sprintf("%s-%08x", whole, (unsigned)(tb_hash_text(exact) + tb_hash_text(title)))
               : whole;
}

// A chart without points is passed over, and so is any after the one that a file was to get.
static void plot(plotter *p, results_cases cases, const char *name, figures_recipe recipe) {
    const bool is_mixed = results_by_benchmark(cases).count > 1;
    report_illustration entry;
    if (p->pictures->file && p->charts->count > 0)
        return;
    recipe.name = name_of(p, is_mixed ? name : tb_sprintf("%s-%s", cases.items[0]->benchmark, name),
                          recipe.chart.title);
    const tb_status status = figures_draw(p->pictures, p->set, &recipe, cases, &entry);
    entry.title = report_file_name(recipe.name);
    if (status == TB_OK)
        TB_PUSH(p->charts, entry);
    if (status == TB_UNSUPPORTED && !p->reason)
        p->reason = tb_sprintf("%s", tb_reason());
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

// Colours are for precisions if the benchmark was run in several, whatever a filter leaves.
static const char *usual_styles(const results_set *set, const char *benchmark) {
    results_cases own = {0};
    TB_EACH (c, set->unfiltered)
        if (strcmp(c->benchmark, benchmark) == 0 && results_has_answer(c))
            TB_PUSH(&own, c);
    return results_axis_values(own, "precision").count > 1 ? USUAL_STYLES : "impl";
}

typedef struct {
    const char *name, *title, *x, *y, *by;
    bool as_bars;
} standard_chart;

static void plot_standard(plotter *p, results_cases cases, standard_chart chart) {
    figures_recipe recipe = *p->recipe;
    bool has_y = results_any_has(cases, chart.y);
    TB_EACH (c, cases)
        has_y |= TB_NAMED(c->series, chart.y) != NULL;
    recipe.chart.title = chart.title;
    recipe.chart.x = chart.x;
    recipe.chart.y = chart.y;
    recipe.chart.by = chart.by;
    recipe.chart.look.bars = chart.as_bars ? "beside" : NULL;
    if (has_y)
        plot(p, cases, chart.name, recipe);
}

// A benchmark that counts no flops is shown by its time.
static void plot_benchmark(plotter *p, results_cases cases) {
    const results_benchmark about = results_describe(p->set, cases.items[0]->benchmark);
    const bool has_sizes = varies(cases, "size"), iterates = results_any_has(cases, "iterations");
    const char *x = "impl", *variant = spare_axis(cases, about.problem_axes, &x),
               *by = usual_styles(p->set, about.name);
    if (has_sizes || *variant)
        x = has_sizes ? "size" : variant;
    plot_standard(p, cases,
                  (standard_chart){"throughput",
                                   has_sizes ? "throughput against size" : "throughput", x,
                                   about.throughput, by, !has_sizes});
    if (varies(cases, "precision") || varies(cases, "norm_error"))
        plot_standard(p, cases,
                      (standard_chart){"error", "error against time", "seconds", "error",
                                       tb_sprintf("%s,%s", by, variant), false});
    if (iterates ||
        !results_any_has(cases, about.throughput)) // A rate tells nothing of who ends first.
        plot_standard(p, cases,
                      (standard_chart){"time", iterates ? "time to solution" : "time", x, "seconds",
                                       by, !has_sizes});
    tb_texts names = {0};
    TB_EACH (c, cases)
        TB_EACH (series, c->series)
            tb_add_text(&names, series.name);
    TB_EACH (name, names)
        plot_standard(
            p, cases,
            (standard_chart){name, tb_sprintf("%s history", name), "iteration", name, by, false});
}

static bool shows_benchmarks(const report_chart_request *chart) {
    return tb_listed(chart->by, "benchmark") || tb_listed(chart->look.panels, "benchmark") ||
           (chart->x && tb_contains(tb_split(chart->x, "+"), "benchmark"));
}

static void plot_own(plotter *p, results_cases cases) {
    figures_recipe recipe = *p->recipe;
    const char *name = recipe.chart.x ? tb_sprintf("%s against %s", recipe.chart.y, recipe.chart.x)
                                      : recipe.chart.y;
    recipe.chart.title =
        recipe.chart.look.heading ? recipe.chart.look.heading : report_literal(name);
    plot(p, cases, name, recipe);
}

tb_status figures_plot(report_pictures *pictures, const results_set *set,
                       const figures_recipe *recipe, tb_texts conditions,
                       report_illustrations *charts) {
    const results_set bare = report_without_folders(set);
    const results_groups groups = results_by_benchmark(bare.cases);
    plotter p = {pictures, &bare, recipe, conditions, .charts = charts};
    *charts = (report_illustrations){0};
    if (pictures->file && !recipe->chart.y && groups.count > 1)
        return TB_FAIL(TB_BAD_INPUT,
                       "%s can hold one chart, and the results have %d benchmarks; give --x and "
                       "--y, or --where benchmark=%s",
                       pictures->file, groups.count, bare.cases.items[0]->benchmark);
    if (recipe->chart.y && (pictures->file || shows_benchmarks(&recipe->chart)))
        plot_own(&p, bare.cases);
    else
        TB_EACH (cases, groups)
            (recipe->chart.y ? plot_own : plot_benchmark)(&p, cases);
    if (p.status == TB_OK && recipe->chart.y && charts->count == 0)
        p.status = TB_BAD_INPUT;
    return p.status == TB_OK ? TB_OK : TB_FAIL(p.status, "%s", p.reason);
}

tb_status figures_plot_standard(report_pictures *pictures, const results_set *set,
                                report_illustrations *charts) {
    const tb_status status =
        figures_plot(pictures, set, &(figures_recipe){0}, (tb_texts){0}, charts);
    TB_EACH_AT (chart, *charts)
        chart->notes.count = 0;
    charts->count = pictures->lacks_gnuplot ? 0 : charts->count;
    return status;
}

tb_status figures_write_standard_page(const char *folder, const results_set *set) {
    report_pictures pictures = {.folder = tb_sprintf("%s/charts", folder), .formats = "svg"};
    report_request request = {0};
    TB_TRY(
        report_tell_of_charts(&pictures, figures_plot_standard(&pictures, set, &request.charts)));
    return report_write_page(folder, set, &request);
}
