// Counter-based random numbers (Philox 4x32-10). A stream depends only on its seed, purpose and
// index, so a parallel loop draws the same numbers at any thread count.
#pragma once

#include <stdint.h>

// <public>
typedef struct {
    uint32_t key[2];
    uint32_t counter[4];
    uint32_t words[4];
    int unused_words;
} tb_random;

// `purpose` keeps the uses of one seed apart; `index` is the site, row or sample.
tb_random tb_random_stream(uint64_t seed, uint32_t purpose, uint64_t index);

uint64_t tb_random_bits(tb_random *random);

// Uniform in (0, 1), ends excluded.
double tb_random_uniform(tb_random *random);
// </public>

// Fills an even number of values with independent standard normal variates.
void tb_random_gaussians(tb_random *random, double *values, int count);
