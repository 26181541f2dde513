// The problem's one iteration, again and again, on any back end.
#pragma once

#include "core/markov/system.h"
#include "harness/api/values.h"

// Close its system after use, and after a failure too.
typedef struct {
    markov_system system;
    markov_sweep sweep;
    double *norms; // A ring of three on the device.
    int64_t runs;
} markov_stepper;

tb_status markov_stepper_open(const tb_context *context, const markov_method *method,
                              const tb_arrays *problem, markov_stepper *stepper);
tb_status markov_stepper_run(markov_stepper *stepper);

// Into the output's "iterate" and "norm".
tb_status markov_stepper_fetch(const tb_context *context, const markov_stepper *stepper,
                               const tb_arrays *output);

void markov_describe_layout(const markov_figures *figures, tb_values *answer);
void markov_describe_work(double flops, double bytes, tb_values *answer);

// Raises the size that the context's device pool reports, for memory that another pool held.
void markov_report_bytes(const tb_context *context, size_t bytes);
