// The oracle's sums of derivatives over sets of branches.
#pragma once

#include "core/base/memory.h"

typedef struct {
    int branches, sets;
    int64_t run_count;
    const int32_t *runs; // [run][set, first branch, branches], in the order of the sets.
} oracle_branch_sets;

// Each derivative counts times its length, unless `lengths` is NULL.
tb_status oracle_sum_sets(const oracle_branch_sets *sets, const double *gradient,
                          const double *lengths, double *sums);
