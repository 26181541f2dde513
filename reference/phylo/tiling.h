// How the CPU cuts the columns into tiles, and what it gives a thread at a time.
#pragma once

#include "reference/phylo/kernels.h"

// All that the choice depends on.
typedef struct {
    int states, categories;
    int64_t taxa, patterns;
    int number_bytes, lanes, threads;
    int tile_columns; // 0 leaves the choice.
} phylo_workload;

typedef struct {
    int vectors, columns; // Across a tile.
    int64_t count;
    bool by_category; // A thread takes one category of a tile at a time, and not all.
} phylo_tiling;

phylo_tiling phylo_choose_tiling(const phylo_workload *work);

// What the messages and the sums of all threads take in a gradient, within a little padding.
double phylo_tiles_bytes(const phylo_workload *work);
