// Runs of rows in topological order: each reads only its own rows and those of the runs before it.
#pragma once

#include "core/markov/layout.h"

typedef struct {
    int64_t first_tile, tile_count, first_row, rows;
    bool is_cyclic;     // It reads rows of its own, and so needs iterating.
    int64_t components; // That were joined to make it.
} markov_run;

// The runs go up or down the rows without a gap. There are none if one component that needs
// iterating has over a quarter of the rows.
typedef struct {
    int64_t count;
    markov_run *runs;
} markov_order;

// A cyclic run takes in its successors until it has `busy_tiles`.
tb_status markov_find_order(const markov_layout *layout, int tile_rows, int64_t busy_tiles,
                            tb_pool *pool, markov_order *order);
