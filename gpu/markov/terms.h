// The GPU's form of a layout. A warp takes a tile of rows, and each lane sums its own rows in
// registers, term by term. A term gives each row of the tile at most one entry.
//
// Block rows with the same submatrices share their lists of terms, and equal terms their words.
#pragma once

#include "core/markov/backend.h"

enum { MARKOV_LANE_ROWS = 4, MARKOV_TILE_ROWS = 32 * MARKOV_LANE_ROWS };

// A lane has the rows lane, lane + 32, ..., and its entries lie side by side in a term's words.
// Columns count from the term's own, and an entry with all bits set is none.
typedef enum {
    MARKOV_RUN,    // No words: row r has the column r. One value.
    MARKOV_NARROW, // A 16-bit column for each row. One value.
    MARKOV_PACKED, // 32 bits for each row: its column, and below that the index of its value.
    MARKOV_WIDE,   // 32-bit columns, and after them 32-bit indices of values.
    MARKOV_SPILL,  // The same, but all for one row, which is far longer than its neighbours.
} markov_term_kind;

enum { MARKOV_KIND_BITS = 3, MARKOV_UNIT_BYTES = 2 * MARKOV_TILE_ROWS };

// A tile's terms are sorted by kind.
typedef struct {
    int32_t column; // Within the submatrix.
    uint32_t unit;  // Where its words start.
    uint32_t value; // An index; for a spill, the row.
    uint32_t instance_and_kind;
} markov_term;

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
    const markov_term *terms;
    const int32_t *columns; // Of the instances.
    const unsigned char *words;
    const void *values;
    int64_t longest_tile, visited_terms; // The terms of one tile at most, and of all.
} markov_terms;

// Builds all but the values, on the device.
tb_status markov_make_terms(const tb_context *context, const markov_layout *layout,
                            markov_terms *terms, markov_bytes *bytes);
