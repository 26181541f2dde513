// Cuts a plan into pieces that can all be walked at once, whatever the tree's shape.
//
// A piece is a few connected steps. Its inputs are the messages of other pieces: none, one, or the
// two children of one step. So its own message is a matrix, its map, times the product of its
// inputs, and the map does not depend on them. contraction.h joins the maps.
#pragma once

#include "core/phylo/plan.h"

TB_BEGIN_C

// A piece keeps a vector for each step, and then one for the product of its inputs.
enum { PHYLO_MAX_PIECE_STEPS = 31 };

// A child is the place of its vector, or for a tip the complement (~) of its number in the piece.
// An inner `near` is the step before, or else the inputs. An input has the edge -1, and where `far`
// is one too, `near` stands for both.
typedef struct __attribute__((aligned(16))) {
    int32_t near, far;
    int32_t near_edge, far_edge;
} phylo_piece_step;

// Its side steps come first, and depend on no input. The others are the path from its inputs up.
typedef struct __attribute__((aligned(16))) {
    int32_t inputs[2]; // Earlier pieces, or -1.
    int32_t edge;      // The one above it.
    int32_t steps, side_steps, first_step;
    int32_t tips, first_matrix; // Its matrices are those of its tips, and then of its steps.
} phylo_piece;

typedef struct {
    int count; // The root's is last.
    int max_steps, max_matrices;
    phylo_piece *piece;
    phylo_piece_step *step; // [plan's steps]
    int32_t *matrix_edges;  // [plan's edges + 1], of which the root is last.
} phylo_pieces;

tb_status phylo_pieces_make(const phylo_plan *plan, int max_steps, tb_pool *pool,
                            phylo_pieces *pieces);

TB_END_C
