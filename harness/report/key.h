// The colours, dashes and markers of a chart's curves, and the key that explains them.
#pragma once

#include <stdio.h>

#include "harness/report/chart.h"

// They count from 1. Colour 0 is grey.
typedef struct {
    int colour, dash, marker;
} report_pen;

report_pen report_pen_of(const report_chart *chart, const report_point *point);

// Such as "recon 12", or "half" where that speaks for itself.
const char *report_name_value(const report_chart *chart, const char *axis, tb_value value);

void report_print_key(FILE *out, const report_chart *chart);
