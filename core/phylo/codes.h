// The tips' symbols, in the orders in which kernels read them. Columns beyond the patterns hold
// symbol 0.
#pragma once

#include "core/phylo/job.h"

TB_BEGIN_C

// Fills zeroed [taxon][column].
void phylo_tips_by_taxon(const phylo_problem *problem, int64_t columns, uint8_t *tips);

// Fills zeroed [step][column][near, far], for the children that are tips.
void phylo_tips_by_step(const phylo_job *job, int64_t columns, uint8_t *codes);

// Columns that agree on the taxa below an edge have the same message there. Where an edge has few
// such classes, one table of them can stand in for a message of every column.
enum { PHYLO_MAX_CLASSES = 128, PHYLO_FIRST_OF_CLASS = 128 };

// Adds to those codes the class of each inner child that has few, with the flag on the first column
// of each class. `classes` gets their number for every edge, or 0 where they are many.
// The symbols must be few too.
void phylo_add_classes(const phylo_job *job, int64_t columns, uint8_t *codes, int32_t *classes);

TB_END_C
