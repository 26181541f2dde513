// The kernels of the whole-tree walks. With the message m_i = P_i p_i of each edge:
//
//   up     p_k = m_i * m_j, rescaled by a power of two;   m_k = P_k p_k
//   down   q_k = P_k' u_k, rescaled;   u_i = q_k * m_j;   the derivative is u_i.(Q m_i) / u_i.m_i
//
// Columns and categories never interact. A warp takes one category of a tile of columns through
// every step of a segment, and leaves one partial sum an edge. A pass is one launch for the trunk,
// and one for all the side segments if there are any. piece_walk.h has the walks that contract the
// tree.
#pragma once

#include "core/phylo/mixture.h"
#include "gpu/phylo/common_buffers.h"

TB_BEGIN_C

// A step for up to four states. Its children's messages are given by their places, in vectors from
// the start of the category's. A place with PHYLO_TABLE added is a table, with a row for each code.
typedef struct __attribute__((aligned(16))) {
    int32_t near, far;
    int32_t far_slot, own_slot;
} phylo_places;

#define PHYLO_TABLE INT32_MIN

// The last step of a subtree in a side segment.
typedef struct {
    int32_t step, segment;
    int32_t is_first; // It is so on the segment's way down.
} phylo_handover;

// For side segments that are walked by class (core/phylo/repeats.h), in one batch. The trunk has a
// copy of each hand-over by column: a message after those of the steps, and a slot from
// `first_slot`.
typedef struct {
    const int32_t *classes, *members, *starts;        // NULL for a walk by column.
    int32_t columns[PHYLO_MAX_SEGMENTS], max_columns; // The classes, in whole blocks.
    int handover_count, first_slot;
    const phylo_handover *handovers;
    double *factors; // [hand-over][category][column]: the weight over u.m.
    double *weights; // [side segment][category][class]
} phylo_repeat_walk;

typedef struct {
    bool gradient, single;
    int taxa, steps, slots, categories;
    int tile;                        // The columns of one partial sum.
    const int32_t *first_categories; // As in phylo_job.
    phylo_segments segments;
    int first_segment, launched_segments;
    const phylo_step *step;
    const int32_t *near_slots; // [step]: -1 unless `near` is a hand-over.
    const phylo_places *places;
    const uint8_t *codes; // [step][padded pattern][near, far]
    int64_t patterns, padded_patterns;

    int64_t first, columns; // The batch, in whole blocks.
    int64_t capacity;       // The columns that the buffers below are made for.

    int groups; // The padded states over four.
    const void *tips, *matrices, *rate_matrices;
    int tip_entries, matrix_entries;
    int64_t tip_stride, matrix_stride; // From one category to the next.
    void *messages;
    void *stack; // The hand-overs; for the tensor cores, every slot of every segment.

    double *roots;      // [category][column]: phylo_mix's values,
    int32_t *exponents; // and its exponents. Those of each side segment follow.
    double *partials;   // [edge][category][tile], and then lnL of every 32 columns.
    double *terms;      // As in phylo_backend.
    phylo_repeat_walk repeats;
} phylo_walk;

// A thread to a column, for up to four states. Messages share the buffer of the tips' tables.
enum { PHYLO_THREAD_TILE = 32 };
tb_status phylo_launch_threads(const tb_context *context, const phylo_walk *walk, bool downward);

// A warp to 16 columns, on the FP64 tensor cores. In its steps, one that joins two tips has the
// previous step's own slot as its `far_slot`.
enum { PHYLO_TENSOR_TILE = 16 };
tb_status phylo_launch_tensors(const tb_context *context, const phylo_walk *walk, bool downward);

// The same, with a warp to 16 of the states, from 16 groups on. Only this takes a `near` that is a
// hand-over.
tb_status phylo_launch_slices(const tb_context *context, const phylo_walk *walk, bool downward);

// From the classes of the side segments to the columns of the trunk, or back.
tb_status phylo_launch_handovers(const tb_context *context, const phylo_walk *walk, bool downward);

// No block takes more columns, nor those of two partitions.
enum { PHYLO_BLOCK_COLUMNS = 64 };

// The columns of one category that fill a multiprocessor.
int phylo_resident_thread_columns(void);
int phylo_resident_tensor_columns(int groups);

// Between the passes: each column's ln L, and the weights of its categories.
tb_status phylo_launch_mixture(const tb_context *context, const phylo_walk *walk,
                               const phylo_mixture *mixture, double *columns);

// Adds up the partial sums in a fixed order, so that the bits repeat.
tb_status phylo_launch_sums(const tb_context *context, const phylo_walk *walk,
                            const phylo_common_buffers *common);

TB_END_C
