// Monte Carlo updates for Wilson's gauge action, S = beta sum (1 - Re tr plaquette / 3).
#pragma once

#include "core/lattice/gauge.h"

// One heat-bath sweep, then four of over-relaxation. `purpose` picks the random numbers, and must
// differ from call to call. The result is the same at any thread count.
void lattice_update(const lattice_gauge *gauge, double beta, uint64_t seed, uint32_t purpose);
