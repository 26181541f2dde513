// A labelled diagram, cut at one level: the nodes there become explicit submatrices, each stored
// once, and the paths to them become instances, which say where a submatrix lies.
#pragma once

#include "core/markov/labelled.h"

// Where a node lies, within the whole matrix or within a submatrix.
typedef struct {
    int32_t row, column, node;
} markov_placement;

// Its entries are nodes of the last level, sorted by row and then by column.
typedef struct {
    int32_t rows;
    int64_t first, end;
} markov_submatrix;

// Rows that share their instances, which may be none.
typedef struct {
    int32_t row, rows;
    int64_t first, end;
} markov_block_row;

typedef struct {
    const markov_labelled *diagram;
    int level;
    int64_t submatrix_count, entry_count, instance_count, block_row_count;
    markov_submatrix *submatrices;
    markov_placement *entries, *instances;
    markov_block_row *block_rows; // They cover every row, in order.
} markov_layout;

// What an iteration costs an implementation, in nanoseconds or any other one unit.
typedef struct {
    int tile_rows;      // A block row is worked through in tiles of this height.
    double tile;        // For each tile,
    double visit;       // for each instance in a tile,
    double slot;        // for each entry of such an instance's longest row,
    double stored_byte; // and for each byte of 16 an instance and 4 a stored entry.
    double built_byte;  // What making such a byte costs, once.
} markov_costs;

int markov_cheapest_level(const markov_labelled *diagram, const markov_costs *costs);

// Makes the submatrices.
tb_status markov_inject(const markov_labelled *diagram, int level, tb_pool *pool,
                        markov_layout *layout);

// Adds the instances and block rows.
tb_status markov_place_instances(markov_layout *layout, tb_pool *pool);

// The first entry of a submatrix that is in this row or a later one.
int64_t markov_entry_at(const markov_layout *layout, const markov_submatrix *submatrix,
                        int64_t row);

static inline int64_t markov_value_count(const markov_layout *layout) {
    return layout->diagram->levels[layout->diagram->bits].count;
}

// Part of a block row, from its row `offset` on.
typedef struct {
    int32_t block_row, offset, rows;
} markov_tile;

// The same part of a submatrix. The entries keep their rows within the submatrix.
typedef struct {
    const markov_placement *entries;
    int32_t count, rows;
} markov_entry_slice;

// Block rows and submatrices, split at the multiples of one height.
typedef struct {
    int64_t tile_count, slice_count;
    markov_tile *tiles;
    markov_entry_slice *slices;
    int64_t *first_slices; // Of each submatrix.
} markov_slicing;

tb_status markov_slice_layout(const markov_layout *layout, int height, tb_pool *pool,
                              markov_slicing *slicing);
