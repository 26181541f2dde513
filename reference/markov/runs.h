// The CPU's form of a layout. Each submatrix is stored in slices of rows, and each slice as runs
// along its diagonals, which are vector operations, and the single entries that are left.
#pragma once

#include "core/markov/backend.h"

enum { MARKOV_ROW_BITS = 10, MARKOV_SLICE_ROWS = 1 << MARKOV_ROW_BITS };

// Rows count from the slice's first, columns from the submatrix's. Values index a table.
typedef struct {
    uint16_t row, length;
    int32_t column, value;
} markov_run;

typedef struct {
    int32_t column;
    uint32_t value_and_row;
} markov_single;

typedef struct {
    markov_run *runs;
    markov_single *singles;
    int32_t run_count, single_count;
} markov_slice;

typedef struct {
    int32_t column, first_slice;
} markov_sliced_instance;

typedef struct {
    int32_t row, rows, slice, instance_count; // `slice` counts within each submatrix.
    int64_t first_instance;
} markov_cpu_tile;

typedef struct {
    int64_t tile_count;
    markov_cpu_tile *tiles;
    markov_sliced_instance *instances;
    markov_slice *slices;
} markov_runs;

tb_status markov_find_runs(const markov_layout *layout, tb_pool *pool, markov_runs *runs,
                           markov_bytes *bytes);
