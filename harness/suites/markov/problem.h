// The problems of the Markov benchmarks.
#pragma once

#include "core/markov/system.h"
#include "harness/api/benchmark.h"

#define MARKOV_VALIDATION_AXES "chain,chain-type,const,property"

tb_status markov_validate_jacobi(const tb_values *axes, tb_values *remarks);
tb_status markov_validate_check(const tb_values *axes, tb_values *remarks);

// Beside the arrays of core/markov/problem.h, these describe one iteration on the `unknown` states:
//   step      int32: a markov_iteration, and whether it has a constant
//   x         float64 [state], the vector that it starts from
//   property  uint8, text that ends in a zero
// markov/check's is a probe of the implementation's sweep, on all states.
tb_status markov_build_jacobi(const tb_values *axes, tb_arrays *problem);
tb_status markov_build_check(const tb_values *axes, tb_arrays *problem);

// Another x. For markov/check, also slightly other weights, rewards or number of steps.
tb_status markov_vary_jacobi(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                             tb_arrays *varied);
tb_status markov_vary_check(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                            tb_arrays *varied);

typedef struct {
    markov_iteration iteration;
    bool has_constant;
    int64_t rows;
    const double *x;
} markov_step;

markov_step markov_step_of(const tb_arrays *problem);
