// Where a device keeps the parameters. Each matrix is dense, with zeros for absent entries; all the
// sums' come first, and then the tables. A table has one more row, its total, for a missing value.
#pragma once

#include "core/base/precision.h"
#include "core/circuit/graph.h"

TB_BEGIN_C

// Vectors on the block path are padded to so many nodes, which aligns every row to 16 bytes.
enum { CIRCUIT_BLOCK_PADDING = 8 };

typedef struct {
    int64_t offset, rows, columns; // Padded.
    int64_t user;                  // A vector that has this matrix.
} circuit_panel;

typedef struct {
    circuit_graph graph;
    int padding;
    int64_t *layers;       // [vector]: the sums on the longest path down from it, itself included.
    circuit_panel *panels; // [matrix]
    int64_t sum_entries, entries;
} circuit_layout;

tb_status circuit_layout_make(const circuit_graph *graph, int padding, tb_pool *pool,
                              circuit_layout *layout);

// Pads the sums of a layer that have nearly as many columns to the same, so that they share a call.
void circuit_pad_to_groups(circuit_layout *layout);

// Where in its panel's row each column of a matrix is. The caller frees the list.
int64_t *circuit_find_columns(const circuit_layout *layout, int64_t matrix);

static inline int64_t circuit_padded_width(const circuit_layout *layout,
                                           const circuit_vector *vector) {
    return tb_round_up(vector->width, layout->padding);
}

// Writes every entry. Those that are absent, or padding, get `absent`.
void circuit_pack(const circuit_layout *layout, const double *parameters, double absent,
                  tb_precision precision, void *packed);

// The way back, from double or single.
void circuit_unpack(const circuit_layout *layout, const void *packed, tb_precision precision,
                    double *parameters);

// Rounds sorted, distinct lengths up to those of the fewest groups that waste at most `waste`.
// `counts` says how many rows have each length.
void circuit_group_lengths(int64_t *lengths, const int64_t *counts, int count, double waste);

TB_END_C
