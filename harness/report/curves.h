// From cases to the points of a chart.
#pragma once

#include "harness/report/chart.h"

// Uses the passed and unconfirmed cases that have both coordinates, and fails with TB_UNSUPPORTED
// if there are none. No two of them are ever averaged: each axis that still varies makes panels.
tb_status report_chart_build(report_chart *chart, const report_chart_request *request,
                             results_cases cases);

// Adds a line through the x and y of the corners to a panel. Its name is markup.
void report_add_guide(report_chart *chart, int panel, const char *name, report_points corners);

report_points report_panel_points(const report_chart *chart, int panel);
