// Fields made from a seed. Each is the same at any count of threads and ranks.
#pragma once

#include "core/lattice/gauge.h"

#define LATTICE_GENERATED_GAUGES "unit,random,quenched"

// Fills the links of `gauge` with one of LATTICE_GENERATED_GAUGES: unit matrices, matrices drawn
// from the Haar measure, or a sample of Wilson's action at `beta`,
// which is kept in the user's cache.
tb_status lattice_generate_gauge(const char *kind, double beta, uint64_t seed,
                                 const lattice_gauge *gauge);

// Fills fields of one parity with standard normal numbers.
void lattice_generate_spinors(uint64_t seed, const lattice_geometry *geometry, int64_t fields,
                              double *spinors);
