// The ceilings that bound a case.
#pragma once

#include "harness/results/record.h"

// Each is 0 if it was not measured.
typedef struct {
    double gflops, gbytes_per_second;
} results_roof;

// The highest that were measured on the case's device with its threads: the flops of that kernel in
// that precision, and the bandwidth of any.
results_roof results_roof_over(const results_case *c, results_ceilings ceilings, const char *kernel,
                               const char *precision);
