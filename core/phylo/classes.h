// Columns that agree on the taxa below an edge form a class there (Kobert et al. 2017). A class has
// one message. And since the way down is linear, the sum of its members' weighted u can come down
// in their place. Among related taxa the classes are far fewer than the columns.
#pragma once

#include "core/phylo/job.h"

TB_BEGIN_C

// A run of a job's columns.
typedef struct {
    const phylo_job *job;
    const uint8_t *tips; // [taxon][pattern], of the whole job.
    int64_t first;
    int32_t count;
    int max_members; // Of an item. With 1, every column is walked on its own.
} phylo_columns;

static inline const uint8_t *phylo_symbols(const phylo_columns *columns, int taxon) {
    return columns->tips + taxon * columns->job->problem.patterns + columns->first;
}

// Where the categories of its first column start.
static inline int32_t phylo_first_category(const phylo_columns *columns) {
    return columns->job->first_categories ? columns->job->first_categories[columns->first] : 0;
}

// The columns from `start` on that belong to one partition. A bundle's blocks must be of 1 column.
phylo_columns phylo_partition_from(const phylo_columns *columns, int32_t start);

// Splits classes where the keys differ. Returns their number, and numbers them by first member.
int32_t phylo_refine(int32_t *classes, const int32_t *keys, int32_t count);

// What a walk takes in place of columns: classes, of which the large ones are cut up to keep their
// sums short. Items with more members come first.
typedef struct {
    int32_t count;
    int32_t *starts;  // [item + 1]: among the members.
    int32_t *members; // Item by item.
} phylo_items;

// For `count` members, whose classes are numbered below that.
tb_status phylo_items_make(const int32_t *classes, int32_t count, int max_members, tb_pool *pool,
                           phylo_items *items);

TB_END_C
