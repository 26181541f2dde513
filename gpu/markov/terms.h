// The GPU's form of a layout. A warp takes a tile of rows, and each lane sums its own rows in
// registers, term by term. A term gives each row of the tile at most one entry.
//
// Block rows with the same submatrices share their lists of terms, and equal terms their words.
#pragma once

#include "gpu/markov/slice_terms.h"

enum { MARKOV_ROWS_BITS = 9 };

typedef struct {
    int32_t row;
    uint32_t first_term, first_instance;
    uint32_t terms_and_rows;
} markov_gpu_tile;

typedef struct {
    int64_t tile_count;
    int value_bits;
    const markov_gpu_tile *tiles;
    const markov_gpu_term *terms;
    const int32_t *columns; // Of the instances.
    const unsigned char *words;
    const void *values;
    int64_t longest_tile, visited_terms; // The terms of one tile at most, and of all.
} markov_terms;

// Builds all but the values, on the device.
tb_status markov_make_terms(const tb_context *context, const markov_layout *layout,
                            markov_terms *terms, markov_bytes *bytes);
