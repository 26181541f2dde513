// Finds the classes of a batch's columns in every piece, and makes the tasks that walk them.
#pragma once

#include "gpu/phylo/piece_walk.h"
#include "gpu/phylo/walk_design.h"

// Fills in the tasks and `class_rows`, adds those rows to the batch's, and counts its edges'
// partial sums.
tb_status phylo_piece_tasks_make(const tb_context *context, const phylo_pieces *pieces,
                                 const phylo_columns *columns, tb_pool *scratch,
                                 phylo_piece_walk *own, phylo_batch *batch);
