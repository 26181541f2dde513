// The ways in which the GPU walks a tree, and what the back end does for both of them.
#pragma once

#include "core/phylo/classes.h"
#include "gpu/phylo/walk.h"

typedef struct {
    phylo_walk walk;
    void *own;               // The design's.
    int32_t *partial_counts; // On the host.
} phylo_batch;

// The batches of one evaluation. They share their buffers.
typedef struct {
    int count;
    phylo_batch *batch;
} phylo_schedule;

typedef struct {
    phylo_common_buffers common;
    phylo_walk walk; // What the job alone decides.
    const struct phylo_design *design;
    void *own;                    // The design's.
    int row_bytes, row_exponents; // What a row holds,
    int64_t max_column_rows;      // and how many a column takes if it repeats no other.
    int max_members;
    phylo_schedule schedule;
    void *recording;
} phylo_walk_engine;

typedef struct phylo_design {
    // Makes the common tables, and fills in the engine's members from `own` to `max_members`.
    tb_status (*prepare)(const tb_context *context, phylo_walk_engine *engine);
    // Sets the batch's `own`, its counts of partial sums, and its walk's `rows`.
    tb_status (*plan)(const tb_context *context, const phylo_walk_engine *engine,
                      const phylo_columns *columns, tb_pool *scratch, phylo_batch *batch);
    // All that comes between the tables and the sums.
    tb_status (*queue)(const tb_context *context, const phylo_batch *batch);
} phylo_design;

extern const phylo_design phylo_piece_design, phylo_path_design;

// Takes the memory of a table that ends in the root's matrix, and of the rate matrices.
tb_status phylo_take_matrices(const tb_context *context, phylo_walk_engine *engine,
                              phylo_table *matrices, phylo_table *rates);
