// The CPU's walks over one tile of columns, for one instruction set and precision. The equations
// are those of gpu/phylo/walk.h, with a vector lane to a column.
#pragma once

#include "core/phylo/table.h"

// A tile is a whole number of strips wide. Both count vectors.
enum { PHYLO_STRIP = 3, PHYLO_MAX_VECTORS = 12 * PHYLO_STRIP };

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
    int64_t category_blocks; // From one category's messages to the next's.

    // A tip's table has its messages and then its slopes. With four states each is
    // [state][symbol, padded to whole vectors], and otherwise [symbol][row].
    phylo_table tip_tables;
    phylo_table matrices, rate_matrices; // [from][to], unpadded.
    const phylo_sparse *sparse_rates;    // [category], or NULL where they are dense.
    bool uses_blas;
} phylo_cpu_walk;

// A step's u.m, and the u.(Q m) of its own edge and of its two children.
enum { PHYLO_STEP_SUMS = 4 };

// What a tile's categories leave for the time when they are mixed.
typedef struct {
    double *roots;      // [category][column]: phylo_mix's values,
    int32_t *exponents; // and its exponents.
    void *waiting;      // [category][step][PHYLO_STEP_SUMS][column], unless there are four states.
} phylo_tile_results;

// A tile, with the memory of the thread that has it. A block is a vector of states for each column.
typedef struct {
    int64_t first;                  // The tile's first pattern.
    int columns;                    // Up to its last that is no padding.
    int first_category, categories; // Those of its partition, among the tables'.
    void *messages; // Blocks: [step], or [category][step] with four states. Only for the gradient.
    void *stack;    // Blocks: the plan's slots, and then PHYLO_SPARE_BLOCKS.
    double *sums;   // [edge][lane]
    double *terms;  // As in phylo_backend.
    phylo_tile_results found;
} phylo_tile;

enum { PHYLO_SPARE_BLOCKS = 4 };

// A category's derivatives count by its share of the likelihood, which phylo_mix finds. With four
// states, the way down waits for that. With more, it follows the way up at once, so that only one
// category's messages need the cache, and it is the much smaller sums of its steps that wait.
typedef struct {
    int lanes;
    void (*before_mixing)(const phylo_cpu_walk *walk, const phylo_tile *tile, int category);
    void (*after_mixing)(const phylo_cpu_walk *walk, const phylo_tile *tile, int category);
} phylo_cpu_kernels;

extern const phylo_cpu_kernels phylo_kernels_plain_64, phylo_kernels_plain_32,
    phylo_kernels_avx2_64, phylo_kernels_avx2_32, phylo_kernels_avx512_64, phylo_kernels_avx512_32;
