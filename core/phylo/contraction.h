// Joins the pieces of a tree into the root's message, in a number of rounds that is logarithmic in
// theirs (Miller and Reif 1985). The joins of one round do not depend on each other.
//
// A join is `upper` x (`known` * `lower`), where `upper` is a map and `known` a message. If `lower`
// is a message, so is the result. If it is a map, the two are composed, which halves a chain of
// them. The way down takes the rounds backwards.
#pragma once

#include "core/phylo/pieces.h"

TB_BEGIN_C

// A message or a map.
typedef struct {
    int32_t top;    // The piece whose message it is or gives, or -1 for none.
    int32_t bottom; // The piece whose inputs it takes, or -1 for a message.
    int32_t place;  // Among the joins' results, in vectors, or -1 for a piece's own.
} phylo_operand;

typedef struct __attribute__((aligned(16))) {
    phylo_operand upper, known, lower, result;
} phylo_join;

// The joins that compose come first.
typedef struct __attribute__((aligned(16))) {
    int32_t first, count, composing;
} phylo_round;

typedef struct {
    int rounds, joins;
    int vectors; // That the results take.
    phylo_operand root;
    phylo_round *round;
    phylo_join *join;
} phylo_contraction;

// A map takes `map_vectors`.
tb_status phylo_contraction_make(const phylo_pieces *pieces, int map_vectors, tb_pool *pool,
                                 phylo_contraction *contraction);

TB_END_C
