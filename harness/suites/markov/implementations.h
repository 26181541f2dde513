// The implementations of the Markov benchmarks.
#pragma once

#include "harness/api/implementation.h"

extern const tb_implementation *const markov_jacobi_implementations[];
extern const tb_implementation *const markov_check_implementations[];
