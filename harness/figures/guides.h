// Lines that a figure's points are read against.
#pragma once

#include "harness/report/chart.h"

// Adds to each panel a guide of that kind: "diagonal" (y = x), "unity" (y = 1), "pareto" (through
// the points that no other beats in both coordinates) or "roofline" (the machine's ceilings against
// intensity).
void figures_add_guides(report_chart *chart, const char *kind);
