// Measures a problem that we know nothing about, by asking its oracle again on other inputs.
#pragma once

#include "harness/python/python.h"

typedef struct {
    python_oracle *oracle;
    const tb_arrays *problem;
    const tb_array *outputs; // The oracle's, for that problem.
    int output_count;
    uint64_t seed;
} python_subject;

// For each real output, writes to `movements` how far each element moves, as a root mean square,
// when each input moves at random by about `rounding` of itself.
tb_status python_measure_movements(const python_subject *subject, double rounding,
                                   double *const movements[]);

// For each output, about how many input numbers an element depends on, which bounds its sums.
tb_status python_measure_sums(const python_subject *subject, double lengths[]);

// The greatest root mean square of an input that has been rounded.
double python_size_of_inputs(const python_subject *subject);
