// The axes of the Markov benchmarks.
#pragma once

#include "core/markov/solver.h"
#include "harness/api/benchmark.h"

extern const tb_axis markov_chain_axis, markov_type_axis, markov_constants_axis,
    markov_property_axis, markov_omega_axis, markov_level_axis, markov_method_axis,
    markov_stop_axis, markov_epsilon_axis, markov_iterations_axis;

#define MARKOV_SHARED_AXES                                                                         \
    &markov_chain_axis, &markov_type_axis, &markov_constants_axis, &markov_property_axis,          \
        &tb_precision_axis, &markov_omega_axis, &markov_level_axis

tb_status markov_resolve_jacobi(tb_values *axes, tb_device device);
tb_status markov_resolve_check(tb_values *axes, tb_device device);

markov_settings markov_settings_of(const tb_values *axes, const markov_backend *backend);
