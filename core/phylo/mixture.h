// Joins the categories of one column, which the upward pass has walked apart.
#pragma once

#include <math.h>
#include <stdint.h>

#include "core/base/status.h"

typedef struct {
    int categories;
    const double *rates, *weights;
    const double *counts, *constants; // [pattern]
} phylo_mixture;

// That of the partition whose categories start at `first`.
TB_SHARED phylo_mixture phylo_mixture_from(phylo_mixture mixture, int first) {
    mixture.rates += first;
    mixture.weights += first;
    return mixture;
}

// Category r has the likelihood L_r = values[r * stride] x 2^exponents[r * stride]. Returns ln L,
// and replaces each value by n w_r g_r L_r / L: what the category's u.(Q m) / u.m counts for in the
// gradient. A column of likelihood zero counts for nothing.
TB_SHARED double phylo_mix(const phylo_mixture *mixture, int64_t pattern, double *values,
                           const int32_t *exponents, int64_t stride) {
    const double constant = mixture->constants[pattern], ln2 = 0.693147180559945309417;
    int32_t top = constant > 0 ? 0 : -INT32_MAX;
    for (int r = 0; r < mixture->categories; r++)
        if (values[r * stride] > 0 && exponents[r * stride] > top)
            top = exponents[r * stride];
    double total = constant > 0 ? ldexp(constant, -top) : 0;
    for (int r = 0; r < mixture->categories; r++) {
        double *value = values + r * stride;
        if (*value > 0)
            *value = mixture->weights[r] * ldexp(*value, exponents[r * stride] - top);
        total += *value;
    }
    const double inverse = total > 0 ? 1 / total : 0;
    for (int r = 0; r < mixture->categories; r++)
        values[r * stride] *= inverse * mixture->counts[pattern] * mixture->rates[r];
    return log(total) + top * ln2;
}
