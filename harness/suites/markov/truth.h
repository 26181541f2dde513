// The oracle's answers for the Markov benchmarks.
#pragma once

#include "core/base/arrays.h"
#include "harness/api/values.h"
#include "reference/markov/oracle.h"

markov_oracle_chain markov_oracle_chain_of(const tb_arrays *problem);
markov_oracle_task markov_oracle_task_of(const tb_arrays *problem, double visits);

// Adds "jacobi", the problem's step without relaxation, which may be a sample; and "longest_row".
tb_status markov_true_step(const tb_values *axes, const tb_arrays *problem, double oracle_seconds,
                           tb_arrays *truth);

// Adds those, and "ends": float64 [least, greatest][lower, upper] of the property's values.
tb_status markov_true_property(const tb_values *axes, const tb_arrays *problem,
                               double oracle_seconds, tb_arrays *truth);
