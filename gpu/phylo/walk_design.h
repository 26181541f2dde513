// The ways in which the GPU walks a tree, and what the back end does for all of them.
#pragma once

#include "gpu/phylo/walk.h"

// The back end has filled in what the job alone decides.
typedef struct {
    phylo_common_buffers common;
    phylo_walk walk;
    phylo_mixture mixture;
    const struct phylo_design *design;
    void *own; // The design's.
} phylo_walk_engine;

typedef struct phylo_design {
    int tile;                                   // The columns of one partial sum.
    phylo_split (*split)(const phylo_job *job); // Optional.
    // Describes the common tables, and takes all the walk's buffers.
    tb_status (*prepare)(const tb_context *context, phylo_walk_engine *engine, tb_pool *scratch);
    tb_status (*queue_pass)(const tb_context *context, const phylo_walk_engine *engine,
                            const phylo_walk *batch, bool downward);
} phylo_design;

extern const phylo_design phylo_piece_design, phylo_thread_design, phylo_tensor_design;

// How many times the job would fit the card, given the columns of one category that fill a
// multiprocessor.
double phylo_room_for(const phylo_job *job, int resident_columns);

// The side segments that suit so much room.
int phylo_ways_for(const phylo_job *job, double room);

// Settles the batch, given the design's bytes for each column and category and its limit.
tb_status phylo_take_batch(const tb_context *context, phylo_walk_engine *engine, double bytes,
                           int64_t max_capacity);

// Takes the memory of a table that ends in the root's matrix, and of the rate matrices.
tb_status phylo_take_matrices(const tb_context *context, phylo_walk_engine *engine,
                              phylo_table *matrices, phylo_table *rates);

// The launch of the side segments, or of the trunk.
phylo_walk phylo_segments_of(const phylo_walk *batch, bool trunk);
