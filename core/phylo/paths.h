// Cuts a plan into paths, each of which is walked for the classes at its top (classes.h).
//
// A path goes down into the larger subtree while that has nearly as many classes. What hangs off it
// are its sides: tips, or the tops of other paths. So a ladder of unrelated taxa is one path, and
// the lower parts of a tree of close relatives are walked for only a few items.
#pragma once

#include "core/phylo/classes.h"

TB_BEGIN_C

// The items that share a partial sum.
enum { PHYLO_PATH_TILE = 16 };

// Where one item of a path finds the message of a side, and leaves that side's u. Rows count
// through the vectors of all paths. For a tip, `message` is the symbol.
typedef struct __attribute__((aligned(8))) {
    int32_t message, above;
} phylo_side_rows;

// A path's steps are listed from the top. A further one has only a side: the last's other child.
typedef struct __attribute__((aligned(16))) {
    int32_t edge, side_edge;
    int32_t first_tile, first_side_tile; // Among those of the edge, and of a side that is a tip.
} phylo_path_step;

typedef struct __attribute__((aligned(16))) {
    int32_t steps, first_step;
    int32_t items, first_category;
    int32_t first_row;    // Of its messages, [step][item]. A likelihood keeps only the top's.
    int32_t first_side;   // [step + 1][item]
    int32_t first_start;  // [item + 1], but for the root's path, whose items are the columns.
    int32_t first_column; // Of its partition, in the batch.
    int32_t stage;        // One more than those of its sides.
} phylo_path;

typedef struct {
    int32_t count, steps, sides, starts, rows;
    phylo_path *path;
    phylo_path_step *step;
    phylo_side_rows *side;
    int32_t *start; // The first of the rows that hold the u of an item's members.
    int32_t *tiles; // [edge + 1]
} phylo_paths;

// The columns times the edges must be under 2^30.
tb_status phylo_paths_make(const phylo_columns *columns, tb_pool *pool, phylo_paths *paths);

TB_END_C
