// The kinds of term, and the splitting of one slice of a submatrix into them.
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
} markov_gpu_term;

// Both arrays are from malloc. The terms' units count within `words`, and they have no instance.
typedef struct {
    int32_t count, units;
    markov_gpu_term *terms;
    unsigned char *words;
} markov_slice_terms;

markov_slice_terms markov_split_slice(const markov_entry_slice *slice, int value_bits);

static inline int markov_units_of(markov_term_kind kind) {
    return kind == MARKOV_RUN ? 0 : kind == MARKOV_NARROW ? 1 : kind == MARKOV_PACKED ? 2 : 4;
}
