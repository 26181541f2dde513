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

// A batch is never more than all the rows.
circuit_settings circuit_settings_of(const tb_values *axes, int64_t row_count);
