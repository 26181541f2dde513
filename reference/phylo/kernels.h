// The CPU's walks over one tile of columns, for one instruction set and precision. The equations
// are those of gpu/phylo/walk.h, with a vector lane to a column.
#pragma once

#include "core/phylo/table.h"

// A tile is a whole number of strips wide. Both count vectors.
enum { PHYLO_STRIP = 3, PHYLO_MOST_VECTORS = 8 * PHYLO_STRIP };

// A rate matrix by its entries that are not zero.
typedef struct {
    int32_t *row_starts, *columns;
    void *values;
} phylo_sparse;

// What all tiles share.
typedef struct {
    const phylo_job *job;
    int rows;            // The states, padded to whole vectors unless there are four.
    int vectors;         // Across a tile.
    const uint8_t *tips; // [taxon][padded pattern]
    int64_t padded_patterns;

    // A tip's table has its messages and then its slopes. With four states each is
    // [state][symbol, padded to whole vectors], and otherwise [symbol][row].
    phylo_table tip_tables;
    phylo_table matrices, rate_matrices; // [from][to], unpadded.
    const phylo_sparse *sparse_rates;    // [category], or NULL where they are dense.
    bool uses_blas;
} phylo_cpu_walk;

// One thread's memory. A block is a vector of states for each column.
typedef struct {
    int64_t first;      // The tile's first pattern.
    void *messages;     // Blocks: [category][step]. Only for the gradient.
    void *stack;        // Blocks: the plan's slots, and then PHYLO_SPARE_BLOCKS.
    double *roots;      // [category][column]: phylo_mix's values,
    int32_t *exponents; // and its exponents.
    double *sums;       // [edge][lane]
    double *terms;      // As in phylo_backend.
} phylo_tile;

enum { PHYLO_SPARE_BLOCKS = 6 };

typedef struct {
    int lanes;
    void (*up)(const phylo_cpu_walk *walk, const phylo_tile *tile, int category);
    void (*down)(const phylo_cpu_walk *walk, const phylo_tile *tile, int category);
} phylo_cpu_kernels;

extern const phylo_cpu_kernels phylo_kernels_plain_64, phylo_kernels_plain_32,
    phylo_kernels_avx2_64, phylo_kernels_avx2_32, phylo_kernels_avx512_64, phylo_kernels_avx512_32;
