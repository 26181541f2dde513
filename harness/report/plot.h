// Draws charts of results into a folder.
#pragma once

#include "harness/report/chart.h"
#include "harness/report/picture.h"

typedef struct {
    const results_set *set;
    report_pictures *pictures;
    const char *suffix; // For the files' names, or NULL.
    char *taken;        // The names so far, comma-separated.
} report_plotter;

// For each benchmark: throughput against size, error against time, and each series that it
// recorded. A chart that fails does not stop the others.
tb_status report_plot_standard(report_plotter *plotter);

// One chart for each benchmark that has both columns. `by` may be NULL.
tb_status report_plot_custom(report_plotter *plotter, const char *x, const char *y, const char *by);
