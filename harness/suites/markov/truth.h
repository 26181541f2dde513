// The oracle's answers for the Markov benchmarks.
#pragma once

#include "core/base/arrays.h"
#include "harness/api/values.h"

// Adds "jacobi", the problem's step without relaxation, which may be a sample; and "longest_row".
tb_status markov_true_step(const tb_values *axes, const tb_arrays *problem, double oracle_seconds,
                           tb_arrays *truth);

// Adds those, "oracle_seconds", and the "ends" of proofs.h. Where they would take a certificate and
// the chain is large, they are left wide for the judge.
tb_status markov_true_property(const tb_values *axes, const tb_arrays *problem,
                               double oracle_seconds, tb_arrays *truth);
