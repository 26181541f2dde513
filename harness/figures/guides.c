#include "harness/figures/guides.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "harness/report/panels.h"
#include "harness/results/axes.h"

static void find_ends(const report_point *points, size_t count, double *least, double *most) {
    *least = INFINITY;
    *most = -INFINITY;
    for (const report_point *point = points; point < points + count; point++)
        if (point->role == REPORT_PLAIN) {
            *least = fmin(*least, point->x);
            *most = fmax(*most, point->x);
        }
}

static void add_diagonal(report_chart *chart, int panel) {
    size_t count = 0;
    const report_point *points = report_panel_points(chart, panel, &count);
    double least, most;
    find_ends(points, count, &least, &most);
    if (least < most)
        report_add_guide(chart, panel, "y = x", (double[]){least, least, most, most}, 2);
}

static int by_x_then_y(const void *first, const void *second) {
    const double *a = first, *b = second;
    return a[0] != b[0] ? (a[0] > b[0]) - (a[0] < b[0]) : (a[1] > b[1]) - (a[1] < b[1]);
}

// From the left, each point that is lower than all before it. A level line has no x to take part.
static void add_front(report_chart *chart, int panel) {
    size_t count = 0, pairs = 0, kept = 0;
    const report_point *points = report_panel_points(chart, panel, &count);
    double(*corners)[2] = tb_resize(NULL, count + 1, sizeof *corners);
    for (const report_point *point = points; point < points + count; point++)
        if (!isnan(point->x) && !point->unconfirmed)
            memcpy(corners[pairs++], (double[]){point->x, point->y}, sizeof *corners);
    qsort(corners, pairs, sizeof *corners, by_x_then_y);
    for (size_t i = 0; i < pairs; i++)
        if (kept == 0 || corners[i][1] < corners[kept - 1][1])
            memmove(corners[kept++], corners[i], sizeof *corners);
    if (kept > 1)
        report_add_guide(chart, panel, "Pareto front", (const double *)corners, kept);
    free(corners);
}

// The highest that was measured on the case's device with its threads. Flops are those of a kernel
// in the precision of its arithmetic, and bandwidth is asked for with a NULL kernel.
static double ceiling_for(const results_set *set, const json_t *row, const char *kernel) {
    const json_t *ceiling = NULL, *run = json_object_get(set->runs, tb_json_text_at(row, "source"));
    const char *stored = tb_json_text_at(json_object_get(row, "axes"), "precision"),
               *precision = strcmp(stored, "half") == 0 ? "single" : stored;
    double highest = 0;
    size_t i = 0;
    json_array_foreach (json_object_get(run, "ceilings"), i, ceiling) {
        if (tb_json_is(ceiling, "device", tb_json_text_at(row, "device")) &&
            json_integer_value(json_object_get(ceiling, "threads")) ==
                json_integer_value(results_axis(row, "threads")) &&
            (!kernel || (tb_json_is(ceiling, "kernel", kernel) &&
                         tb_json_is(ceiling, "precision", precision))))
            highest =
                fmax(highest, tb_json_number_at(ceiling, kernel ? "gflops" : "gbytes_per_second"));
    }
    return highest;
}

static void add_roofs(report_chart *chart, const results_set *set, int panel) {
    static const char *const roofs[][2] = {{"fma", "roof of multiply-adds"},
                                           {"gemm", "roof of the BLAS"}};
    const json_t *row = report_first_in_panel(chart, (size_t)panel);
    const double bandwidth = ceiling_for(set, row, NULL);
    double least, most;
    find_ends(chart->points, chart->point_count, &least, &most);
    for (int i = 0; i < TB_COUNT(roofs); i++) {
        const double rate = ceiling_for(set, row, roofs[i][0]), ridge = rate / bandwidth,
                     left = fmin(least, ridge) / 1.3, right = fmax(most, ridge) * 1.3;
        if (rate > 0 && bandwidth > 0)
            report_add_guide(chart, panel, roofs[i][1],
                             (double[]){left, left * bandwidth, ridge, rate, right, rate}, 3);
    }
}

void figures_add_guides(report_chart *chart, const results_set *set, const char *kind) {
    for (int panel = 0; panel < (int)json_array_size(chart->panels) && chart->kind != REPORT_BARS;
         panel++) {
        if (strcmp(kind, "diagonal") == 0)
            add_diagonal(chart, panel);
        if (strcmp(kind, "pareto") == 0)
            add_front(chart, panel);
        if (strcmp(kind, "roofline") == 0)
            add_roofs(chart, set, panel);
    }
}
