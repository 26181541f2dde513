// What the judges of the Markov benchmarks share.
#pragma once

#include <math.h>

// The greater, or a NaN.
static inline double markov_worse(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static inline double markov_relative_error(double got, double expected) {
    return got == expected ? 0 : fabs(got - expected) / fabs(expected);
}
