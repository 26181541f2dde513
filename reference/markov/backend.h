// The Markov suite on the CPU.
#pragma once

#include "core/markov/backend.h"

// OpenMP over the tiles of the injected layout. Successive sweeps take one thread.
extern const markov_backend markov_cpu_backend;

// One thread walks the labelled diagram down to the submatrices, as PRISM's hybrid engine does.
extern const markov_backend markov_hybrid_backend;
