// The instances of passes_tmpl.c. Each call takes the rows from `first` up to `end`.
#pragma once

#include "core/markov/passes.h"

typedef struct {
    markov_totals (*combine)(const markov_combination *how, int64_t first, int64_t end);
    markov_totals (*bound_residuals)(const markov_residuals *how, int64_t first, int64_t end);
} markov_passes;

extern const markov_passes markov_passes_plain_64, markov_passes_avx2_64, markov_passes_avx512_64;
