// How a chart tells its cases apart: by styles, and by panels for all else that varies.
#pragma once

#include "harness/report/chart.h"

// Fills in the chart's `by` and `panel_axes`, and the values of its panels.
void report_arrange(report_chart *chart);

// A case belongs to every panel that agrees with the values that it has of the panel axes. So a
// solve in double, which has no --mixing, stands beside both mixings.
bool report_belongs(tb_value_list values, const report_panel *panel);
