#include "harness/figures/guides.h"

#include <math.h>
#include <string.h>

#include "harness/report/curves.h"
#include "harness/results/ceilings.h"

static void find_ends(report_points points, double *least, double *most) {
    *least = INFINITY;
    *most = -INFINITY;
    TB_EACH (point, points)
        if (point.role == REPORT_PLAIN) {
            *least = fmin(*least, point.x);
            *most = fmax(*most, point.x);
        }
}

static void add_diagonal(report_chart *chart, int panel) {
    double least, most;
    find_ends(report_panel_points(chart, panel), &least, &most);
    report_point corners[] = {{.x = least, .y = least}, {.x = most, .y = most}};
    if (least < most)
        report_add_guide(chart, panel, "$y = x$", (report_points){corners, TB_COUNT(corners), 0});
}

// A level line at 1, where a speed-up starts to be one. It needs no entry in the legend.
static void add_unity(report_chart *chart) {
    TB_PUSH(&chart->request.look.overrides,
            "if (y_least < 1 && y_most > 1) { set arrow from graph 0, first 1 to graph 1, first 1 "
            "nohead back linecolor rgb rgb_of(0) }");
}

static int by_x_then_y(const void *first, const void *second) {
    const report_point *a = first, *b = second;
    return a->x != b->x ? tb_order(a->x, b->x) : tb_order(a->y, b->y);
}

// What a column is multiplied by, so that less is better.
static double sense_of(const char *column) {
    const results_metric *metric = results_metric_named(column);
    return metric && metric->higher_is_better ? -1 : 1;
}

// From the best x on, each point whose y is better than all before it. A level line has no x to
// take part.
static void add_front(report_chart *chart, int panel) {
    const double x_sense = sense_of(chart->request.x), y_sense = sense_of(chart->request.y);
    report_points points = report_panel_points(chart, panel), costs = {0}, front = {0};
    TB_EACH (point, points)
        if (!isnan(point.x) && !point.unconfirmed)
            TB_PUSH(&costs, {.x = x_sense * point.x, .y = y_sense * point.y});
    TB_SORT(&costs, by_x_then_y);
    TB_EACH (cost, costs)
        if (front.count == 0 || cost.y < y_sense * front.items[front.count - 1].y)
            TB_PUSH(&front, {.x = x_sense * cost.x, .y = y_sense * cost.y});
    if (front.count > 1)
        report_add_guide(chart, panel, "Pareto front", front);
}

// Flops are those of a kernel in the precision of its arithmetic.
static void add_roofs(report_chart *chart, int panel) {
    static const char *const roofs[][2] = {{"fma", "roof of multiply-adds"},
                                           {"gemm", "roof of the BLAS"}};
    const results_case *c = chart->panels.items[panel].cases.items[0];
    const char *stored = tb_string_of(tb_get(c->axes, "precision"));
    double least, most;
    find_ends(chart->points, &least, &most);
    for (int i = 0; i < TB_COUNT(roofs); i++) {
        const results_roof roof = results_roof_over(
            c, c->run->ceilings, roofs[i][0], strcmp(stored, "half") == 0 ? "single" : stored);
        const double ridge = roof.gflops / roof.gbytes_per_second, left = fmin(least, ridge) / 1.3;
        report_point corners[] = {{.x = left, .y = left * roof.gbytes_per_second},
                                  {.x = ridge, .y = roof.gflops},
                                  {.x = fmax(most, ridge) * 1.3, .y = roof.gflops}};
        if (roof.gflops > 0 && roof.gbytes_per_second > 0)
            report_add_guide(chart, panel, roofs[i][1],
                             (report_points){corners, TB_COUNT(corners), 0});
    }
}

void figures_add_guides(report_chart *chart, const char *kind) {
    if (strcmp(kind, "unity") == 0)
        add_unity(chart);
    for (int panel = 0; panel < chart->panels.count && chart->kind != REPORT_BARS; panel++) {
        if (strcmp(kind, "diagonal") == 0)
            add_diagonal(chart, panel);
        if (strcmp(kind, "pareto") == 0)
            add_front(chart, panel);
        if (strcmp(kind, "roofline") == 0)
            add_roofs(chart, panel);
    }
}
