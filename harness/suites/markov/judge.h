// The outputs of the Markov benchmarks, and their checks.
#pragma once

#include "harness/api/benchmark.h"

// "iterate" [state] and "norm", its greatest relative change.
tb_status markov_shape_step(const tb_values *axes, const tb_arrays *problem, tb_arrays *output);
tb_status markov_judge_step(const tb_trial *trial, tb_verdict *verdict);

// "interval" [lower, upper], and the probe's "iterate" and "norm". Where the oracle can use one,
// also the "certificate" of core/markov/certificate.h, which may be left unwritten. The filters
// `print` and `printall` add "printed" [state][lower, upper].
tb_status markov_shape_property(const tb_values *axes, const tb_arrays *problem, tb_arrays *output);
tb_status markov_judge_property(const tb_trial *trial, tb_verdict *verdict);
