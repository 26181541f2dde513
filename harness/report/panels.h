// How a chart tells its cases apart: by styles, and by panels for all else that varies.
#pragma once

#include "harness/report/chart.h"

// Fills in the chart's `by`, `panel_axes` and `panels`.
void report_arrange(report_chart *chart, const json_t *cases, const char *size_axes);

bool report_is_in_panel(const report_chart *chart, const json_t *row, size_t panel);

// The first of the chart's cases that is in the panel.
const json_t *report_first_in_panel(const report_chart *chart, size_t panel);

// A new array of the case's values of some columns, with null for those that it lacks.
json_t *report_values_of(const json_t *row, const json_t *names);
