// The walk for up to eight states, over a tree that is cut into pieces (core/phylo/pieces.h).
//
//   contract   every piece finds its message, or else its map, for each class of its own tips
//   link       each column joins those up to the root, mixes its categories, and comes back down
//              with every piece's u and inputs (core/phylo/contraction.h)
//   expand     every piece walks up again from its inputs, and down with the derivatives, for each
//              class of all the tips below it
//
// The first and the last are made of tasks. A warp takes one category of a task, with a lane to an
// item, and keeps all its vectors in shared memory.
#pragma once

#include "core/phylo/contraction.h"
#include "gpu/phylo/walk.h"

TB_BEGIN_C

enum {
    PHYLO_MAX_PIECE_STATES = 8,
    PHYLO_TASK_ITEMS = 32,
    PHYLO_LINK_THREADS = PHYLO_MAX_CATEGORIES
};

// Where a warp has what in its shared memory, in bytes. Its lanes' vectors come first.
typedef struct {
    uint32_t matrices; // The piece's, each by columns. A column is the message of a tip's state.
    uint32_t ones;     // The message of a tip that allows every state.
    uint32_t rates, lines, barrier, bytes;
} phylo_piece_memory;

// That of a lane's vector, which moves two numbers at a time. Unless there are three such pairs,
// pair i is at the place XOR i pairs, which lets neighbours start in different banks.
TB_SHARED uint32_t phylo_piece_place(int states, int number_bytes, int vector, int lane) {
    const int bytes = states * number_bytes,
              turn = states == 6 ? 0 : lane * bytes / 128 % (states / 2);
    return (uint32_t)((vector * PHYLO_TASK_ITEMS + lane) * bytes + turn * 2 * number_bytes);
}

// A word for each item of a task. There is a line for each step, with the codes of `near` and of
// `far` in 16 bits each. An even code is the place of the child's message. An odd one is 256 x the
// bits of the states that a tip allows + 2 x its number + 1. For the expansion, further lines have
// the items' members, or -1.
typedef struct {
    int32_t of[PHYLO_TASK_ITEMS];
} phylo_line;

typedef struct __attribute__((aligned(16))) {
    phylo_piece piece;
    int32_t number, first_category;
    int32_t first_line, lines;
    int32_t items;
    int32_t first_row; // Of what a contraction finds.
    int32_t tile;      // Among the piece's, in the expansion.
} phylo_piece_task;

typedef struct {
    int count;
    const phylo_piece_task *task;
    const phylo_line *line;
} phylo_piece_tasks;

// The walk's vectors are [row][category]. A map takes a row for each state of its inputs, and each
// row has its own exponent. First come the results of the joins, and for a gradient then each
// piece's u and the product of its inputs, all for every column. The classes' rows follow.
typedef struct {
    phylo_piece_memory memory;
    int padded_states, pieces;
    const phylo_piece_step *steps;
    phylo_contraction contraction; // Its arrays are on the device.

    phylo_piece_tasks contracting, expanding;
    const int32_t *class_rows;    // [column][piece]
    int link_columns, link_joins; // That a block takes at once.
} phylo_piece_walk;

// Contracts, or else expands.
tb_status phylo_launch_pieces(const tb_context *context, const phylo_walk *walk,
                              const phylo_piece_walk *pieces, bool downward);

// Each column leaves a partial sum of lnL.
tb_status phylo_launch_links(const tb_context *context, const phylo_walk *walk,
                             const phylo_piece_walk *pieces);

TB_END_C
