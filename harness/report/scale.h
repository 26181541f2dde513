// The range and the ticks of one of a chart's axes, as gnuplot commands.
#pragma once

#include <stdio.h>

#include "harness/report/chart.h"

// `letter` is 'x' or 'y'. The scale is logarithmic where the values span more than a factor of 30;
// zeros are then left out.
void report_print_scale(FILE *out, const report_chart *chart, char letter);

void report_print_tick(FILE *out, char letter, double value, const char *label);
