// The walks for up to eight states, over a tree that is contracted into pieces
// (core/phylo/pieces.h). A thread takes one column and category of a piece, whose vectors all stay
// in shared memory.
//
//   contract   every piece finds its message, or else its matrix
//   link       level by level, each piece's message; and back down, the u above each
//   expand     every piece walks up again from its inputs, and down with the derivatives
#pragma once

#include "core/phylo/pieces.h"
#include "gpu/phylo/walk.h"

TB_BEGIN_C

// Where a block has what in its shared memory, in bytes. Its threads' vectors come first.
typedef struct {
    uint32_t matrices; // The piece's, each by columns. A column is the message of a tip's state.
    uint32_t ones;     // The message of a tip that allows every state.
    uint32_t rates, codes, barrier, bytes;
} phylo_piece_memory;

// That of a thread's vector, which moves two numbers at a time. Unless there are three such pairs,
// pair i is at the place XOR i pairs, which lets neighbours start in different banks.
TB_SHARED uint32_t phylo_piece_place(int states, int number_bytes, int vector, int thread) {
    const int bytes = states * number_bytes,
              turn = states == 6 ? 0 : thread * bytes / 128 % (states / 2);
    return (uint32_t)((vector * PHYLO_BLOCK_COLUMNS + thread) * bytes + turn * 2 * number_bytes);
}

// Its walk's codes are [block][step][column][near, far], of 16 bits. An even code is the place of
// the child's message. An odd one is 256 x the bits of the states that a tip allows + 2 x its
// number + 1. Its walk's matrices are in the order of `matrix_edges`.
typedef struct {
    phylo_pieces pieces; // The pieces and steps are on the device.
    phylo_piece_memory memory;
    int padded_states;

    // Each is [category][piece][...][column]. The latter two leave out the pieces without inputs.
    void *messages, *above; // [pair of states]
    int32_t *exponents;     // Of the messages that need no inputs.
    void *maps;             // [state of the inputs][pair of states]
    int32_t *map_exponents; // [state of the inputs]
} phylo_piece_walk;

enum { PHYLO_MAX_PIECE_STATES = 8 };

// Contracts, or else expands.
tb_status phylo_launch_pieces(const tb_context *context, const phylo_walk *walk,
                              const phylo_piece_walk *pieces, bool downward);

tb_status phylo_launch_links(const tb_context *context, const phylo_walk *walk,
                             const phylo_piece_walk *pieces);

TB_END_C
