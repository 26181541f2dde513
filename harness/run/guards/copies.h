// Finds arrays among an instance's blocks, where an implementation keeps them as plain doubles or
// floats. So the harness can reach the input and the output of one that has no `load` or `poison`.
#pragma once

#include "harness/run/instance.h"

// Writes `next` over each copy of `array`, and counts those.
tb_status run_replace_copies(const run_instance *instance, const tb_array *array,
                             const tb_array *next, int *count);

// Those of a list of blocks. A zeroed one has none.
typedef struct {
    const tb_block *blocks;
    uint64_t *each;
} run_fingerprints;

// Takes those of the device's blocks, into memory from the pool.
tb_status run_fingerprint_blocks(const run_instance *instance, tb_pool *pool,
                                 run_fingerprints *taken);

// The set-up may stay outside the time only if it has not done the work. After the first run has
// been fetched, this spoils a block that held the output even before it, and runs again. It fails
// with TB_NO_ANSWER if the output was read from there.
tb_status run_guard_setup(run_instance *instance, const run_fingerprints *before);
