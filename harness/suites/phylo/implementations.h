// The implementations of the two phylo benchmarks.
#pragma once

#include "harness/api/implementation.h"

extern const tb_implementation *const phylo_likelihood_implementations[],
    *const phylo_gradient_implementations[];
