// Splits a plan into segments that can be walked at once, for problems with too few columns to keep
// a device busy.
#pragma once

#include "core/phylo/plan.h"

TB_BEGIN_C

// A `far` child waits in memory anyway, so it can be cut off within the rules of plan.h. With
// `cuts_near`, a step of the trunk may also find its `near` in the slot of a hand-over, and its
// `far` is then a tip or another hand-over. That about halves the trunk.
typedef struct {
    int ways; // The most side segments.
    bool cuts_near;
} phylo_split;

// Hands subtrees to side segments, and renumbers the steps and edges to suit. A tree
// that would gain too little is left as it is.
tb_status phylo_plan_split(const phylo_problem *problem, phylo_split how, phylo_plan *plan);

TB_END_C
