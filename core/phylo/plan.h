// The tree as a list of steps, which the upward pass takes forwards and the downward one backwards.
//
// A step joins two edges. Edge t is above taxon t, and edge taxa + s above step s; the last step is
// the root. Edges of length zero resolve polytomies, and a chain of only children is one edge.
#pragma once

#include "core/phylo/problem.h"

TB_BEGIN_C

// `near` is a tip or the step before, so its vector can stay in registers. `far` is a tip or an
// earlier step, whose vector waits on a stack. If `near` is a tip, so is `far`.
typedef struct __attribute__((aligned(16))) {
    int32_t near, far;
    int32_t far_slot; // The place on the stack of `far`, or -1 for a tip.
    int32_t own_slot; // That of this step, or -1 unless it is its parent's `far`.
} phylo_step;

typedef struct {
    int taxa, steps, edges;
    int slots;  // The stack's depth: under log2(taxa).
    int levels; // The most steps from the root to a tip.
    phylo_step *step;
    int32_t *branch_edges; // [branch]; -1 for a branch that has every taxon below it.
} phylo_plan;

tb_status phylo_plan_make(const phylo_problem *problem, tb_pool *pool, phylo_plan *plan);

void phylo_edge_lengths(const phylo_problem *problem, const phylo_plan *plan, double *lengths);

TB_END_C
