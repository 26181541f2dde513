// Medians and their intervals.
#pragma once

#include <stddef.h>

typedef struct {
    double median, low, high;
} results_interval;

void results_sort(double *values, size_t count);

// The median, between the order statistics that hold the true median with a probability of 95% or
// more whatever the distribution. Up to eight values, those are the extremes. `count` is at
// least 1.
results_interval results_median(const double *values, size_t count);
