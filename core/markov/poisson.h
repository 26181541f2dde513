// The Poisson distribution, without its far tails.
#pragma once

#include "core/base/memory.h"

// The counts from `first` to `last`, with probabilities that are scaled to add up to 1.
typedef struct {
    int64_t first, last;
    double *exactly, *beyond; // P(N = first + i), and P(N > first + i).
} markov_poisson;

// Leaves out at most `tail` of the mass on each side, which may be as little as 1e-300.
tb_status markov_poisson_weights(double mean, double tail, tb_pool *pool, markov_poisson *poisson);
