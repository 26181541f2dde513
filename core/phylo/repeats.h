// Among closely related taxa, most columns repeat others. A side segment need only be walked for
// one column of each class that agrees on its taxa: the class has one message, and since the way
// down is linear, the sum of its columns' weighted u can come down in their place.
#pragma once

#include "core/phylo/plan.h"

TB_BEGIN_C

// A larger class is cut up, which keeps the sums short.
enum { PHYLO_MAX_CLASS_MEMBERS = 16 };

// Each array is by side segment.
typedef struct {
    int32_t counts[PHYLO_MAX_SEGMENTS]; // Of classes.
    int32_t *classes;                   // [column]; 0 beyond the patterns.
    int32_t *members;                   // [column]: the patterns, class by class.
    int32_t *starts;                    // [column + 1]: of each class among the members.
} phylo_repeats;

// `codes` is [step][column], as phylo_tips_by_step makes it.
tb_status phylo_repeats_find(const phylo_plan *plan, const uint16_t *codes, int64_t patterns,
                             int64_t columns, tb_pool *pool, phylo_repeats *repeats);

// Leaves in the side segments' codes one column for each class.
void phylo_repeats_drop(const phylo_plan *plan, const phylo_repeats *repeats, int64_t columns,
                        uint16_t *codes);

TB_END_C
