// The walk over a tree that is cut into paths (core/phylo/paths.h), on the FP64 tensor cores.
//
// A block takes one category of some of a path's items along it, and a pass is a launch for each
// stage. In single precision the vectors and the tips' tables are stored as floats, but the
// arithmetic stays in double, which is as fast.
#pragma once

#include "core/phylo/paths.h"
#include "gpu/phylo/walk.h"

TB_BEGIN_C

enum {
    PHYLO_GROUP_STATES = 8, // Of one instruction.
    PHYLO_BLOCK_TILES = 4,  // A warp to each, unless the block's warps share out the states of one.
    PHYLO_MIXED_COLUMNS = 32, // That share a partial sum of lnL.
};

typedef struct __attribute__((aligned(16))) {
    phylo_path path;
    int32_t first_item;
} phylo_path_task;

typedef struct {
    bool is_sliced; // A warp has two groups of the states. Over eight groups, it must.
    int tasks;
    const phylo_path_task *task;
} phylo_stage;

// The walk's vectors are [category][row][state], with two exponents to a row. A step has a matrix
// for the way up and one for the way down, each [group out][group in][state out][state in].
typedef struct {
    int groups;     // 1, 3, 4, or an even number from 8 on.
    int slices;     // Half of those from 8 on, and otherwise 1.
    int row_states; // Those of the groups, or with one slice perhaps four less.
    void *tips;     // [category][taxon][messages, slopes][symbol][state]
    int tip_entries;
    int64_t tip_stride;

    const phylo_path_step *steps;
    const phylo_side_rows *sides;
    const int32_t *starts;
    int32_t *root_exponents; // [column][category]
} phylo_path_walk;

tb_status phylo_launch_stage_up(const tb_context *context, const phylo_walk *walk,
                                const phylo_path_walk *paths, const phylo_stage *stage);

tb_status phylo_launch_mixture(const tb_context *context, const phylo_walk *walk,
                               const phylo_path_walk *paths);

tb_status phylo_launch_stage_down(const tb_context *context, const phylo_walk *walk,
                                  const phylo_path_walk *paths, const phylo_stage *stage);

TB_END_C
