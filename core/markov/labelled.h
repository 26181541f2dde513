// A matrix's diagram with offset labels, which say where each node's block lies among the
// numbered states. No level is skipped.
#pragma once

#include "core/markov/forest.h"

// A matrix node, together with the sets of its rows and of its columns.
typedef struct {
    int32_t quarters[2][2]; // [row bit][column bit]: a node of the next level, or -1 if empty.
    int32_t low_rows, low_columns; // How many have a 0 as their next bit.
    int32_t rows;
    int32_t width;   // At least the entries of its longest row.
    int64_t entries; // Under it.
    int64_t paths;   // To it.
} markov_node;

typedef struct {
    int32_t count;
    markov_node *nodes;
} markov_level;

typedef struct {
    int bits;
    int64_t rows, entries, nodes;
    markov_level *levels; // From 0, the root or nothing, to `bits`, whose nodes are single entries.
    double *values;       // Of the nodes of the last level.
} markov_labelled;

// Labels the part of a matrix, or of its transpose, whose rows and columns are in `set`.
tb_status markov_label(dd_forest *forest, dd matrix, dd set, bool transposed, tb_pool *pool,
                       markov_labelled *labelled);
