// The Markov suite on the GPU.
#pragma once

#include "core/markov/backend.h"

// A warp gathers for a tile of rows; see terms.h.
extern const markov_backend markov_gpu_backend;

// The published design: a block adds COO entries into a slice of 256 rows in shared memory.
extern const markov_backend markov_paper_backend;

// The whole matrix in compressed rows for cuSPARSE, and then one kernel for update and norm.
extern const markov_backend markov_cusparse_backend;
