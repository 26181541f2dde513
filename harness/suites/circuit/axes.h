// The axes of the circuit suite, and the problems and settings that they describe.
#pragma once

#include "core/circuit/job.h"
#include "harness/api/benchmark.h"

extern const tb_axis *const circuit_forward_axes[];
extern const tb_axis *const circuit_flows_axes[];
extern const tb_axis *const circuit_em_axes[];

#define CIRCUIT_VALIDATION_AXES "circuit,variables,categories,save-circuit"

tb_status circuit_resolve(tb_values *axes, tb_device device);
tb_status circuit_validate(const tb_values *axes, tb_values *remarks);
tb_needs circuit_needs(const tb_values *axes, tb_device device);
tb_status circuit_build(const tb_values *axes, tb_arrays *problem);

// Other rows of data: for the flows and EM, and for a forward pass.
tb_status circuit_vary(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                       tb_arrays *varied);
tb_status circuit_vary_forward(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                               tb_arrays *varied);

// A batch is never more than all the rows.
circuit_settings circuit_settings_of(const tb_values *axes, int64_t row_count);
