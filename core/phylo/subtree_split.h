// Splits a plan into segments that can be walked at once, for problems with too few columns to keep
// a device busy.
#pragma once

#include "core/phylo/plan.h"

TB_BEGIN_C

// Hands subtrees to at most `ways` side segments, and renumbers the steps and edges to suit. A tree
// that would gain too little is left as it is.
tb_status phylo_plan_split(const phylo_problem *problem, int ways, phylo_plan *plan);

TB_END_C
