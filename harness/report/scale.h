// The range and the ticks of one of a chart's axes, as gnuplot commands.
#pragma once

#include <stdio.h>

#include "harness/report/chart.h"

typedef struct {
    char letter; // 'x' or 'y'.
    report_points points;
    results_unit unit;
    bool from_zero;       // If it is linear.
    bool ticks_at_points; // If they have a few values, well apart.
    // By default it is logarithmic where the values span more than a factor of 30.
    bool prefers_log, prefers_linear;
} report_scale;

bool report_is_logarithmic(report_scale scale);

// The number of zeros that a logarithmic scale leaves out.
int report_lost_zeros(report_scale scale);

void report_print_scale(FILE *out, report_scale scale);

// The scale of bars' x. Returns the length of its longest label.
size_t report_print_categories(FILE *out, tb_value_list categories);

// The least of 2, 5 and 10 times its decade that is at least `rough`.
double report_round_step(double rough);

void report_print_tick(FILE *out, char letter, double value, const char *label);
