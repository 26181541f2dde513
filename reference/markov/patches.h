// The CPU's form of a layout. Each submatrix is stored in slices of rows, and each slice as whole
// diagonals, as patches, which are one vector operation each, and as the single entries that are
// left.
#pragma once

#include "core/markov/backend.h"

enum { MARKOV_ROW_BITS = 10, MARKOV_SLICE_ROWS = 1 << MARKOV_ROW_BITS };

// Rows count from the slice's first, columns from the submatrix's. Values index a table.
typedef struct {
    int32_t column;
    uint32_t value_and_row;
} markov_single;

// A patch is a square with a side of `lanes`, from a row that is a multiple of that. Its columns
// are within the submatrix, but its rows may overhang the slice. It has one value, and at most one
// entry a row. It is stored as the single of its corner, and with `picks` a byte for each row: the
// column of its entry. Without, it is a full diagonal.
typedef struct {
    int lanes; // A multiple of four, up to 16.
    bool picks;
} markov_patch_shape;

enum { MARKOV_NO_ENTRY = 0x80 };

static inline size_t markov_patch_bytes(markov_patch_shape shape) {
    return sizeof(markov_single) + (shape.picks ? (size_t)shape.lanes : 0);
}

// A diagonal is given by its first entry. It has one value, and an entry in every row.
typedef struct {
    markov_single *diagonals, *singles;
    unsigned char *patches;
    int32_t diagonal_count, single_count, patch_count;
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
} markov_patches;

tb_status markov_find_patches(const markov_layout *layout, markov_patch_shape shape, tb_pool *pool,
                              markov_patches *patches, markov_bytes *bytes);
