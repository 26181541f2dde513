// The range and the ticks of one of a chart's axes, as gnuplot commands.
#pragma once

#include <stdio.h>

#include "harness/report/chart.h"
#include "harness/report/units.h"

typedef struct {
    char letter; // 'x' or 'y'.
    report_points points;
    bool from_zero;       // If it is linear.
    bool ticks_at_points; // If they have a few values, well apart.
    // By default it is logarithmic where the values span more than a factor of 30.
    bool wants_log, wants_linear;
    bool is_fixed[2]; // Whether its start, and its end, are given.
    double ends[2];
    bool is_log;
} report_scale;

// Settles `is_log`, and the ends that are not given. A scale with a negative value or end, or with
// no positive value, is never logarithmic.
void report_fit_scale(report_scale *scale);

// A number of the size that its ticks will have.
double report_typical_value(const report_scale *scale);

// The number of zeros that a logarithmic scale leaves out.
int report_lost_zeros(const report_scale *scale);

// The number of cases' points within its ends, and beyond them.
void report_count_points(const report_scale *scale, int *within, int *beyond);

// These two return the width of the widest label, in pixels. The second is the scale of bars' x.
double report_print_scale(FILE *out, const report_scale *scale, report_unit unit);
double report_print_categories(FILE *out, tb_texts names);

// The least of 2, 5 and 10 times its decade that is at least `rough`.
double report_round_step(double rough);

void report_print_tick(FILE *out, char letter, double value, const char *markup);
