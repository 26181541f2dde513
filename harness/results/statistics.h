// Medians and their intervals.
#pragma once

#include "core/base/json.h"

typedef struct {
    double median, low, high;
} results_interval;

void results_sort(double *values, size_t count);

// The median, between the order statistics that hold the true median with a probability of 95% or
// more whatever the distribution. Up to eight values, those are the extremes. `count` is at
// least 1.
results_interval results_median(const double *values, size_t count);

// The "seconds" of a record, without its samples.
json_t *results_interval_json(results_interval interval);
