// Draws charts of results into a folder. A chart that fails does not stop the others. `suffix` is
// for the files' names.
#pragma once

#include "harness/report/picture.h"
#include "harness/results/set.h"

// For each benchmark: throughput against size, error against time, and each series that it
// recorded.
tb_status report_plot_standard(report_pictures *pictures, const results_set *set,
                               const char *suffix);

// One chart for each benchmark that has both columns.
tb_status report_plot_custom(report_pictures *pictures, const results_set *set, const char *suffix,
                             const char *x, const char *y, const char *by);
