// The oracle over a whole alignment: its columns, and their sums.
#pragma once

#include "core/base/memory.h"
#include "reference/phylo/oracle.h"

// A compensated sum in long double, whose error does not grow with the number of its terms.
typedef struct {
    long double total, lost;
} oracle_running_sum;

void oracle_add(oracle_running_sum *sum, long double term);

static inline long double oracle_total(oracle_running_sum sum) {
    return sum.total + sum.lost;
}

// The caller describes the problem, but for the tree's two arrays of long doubles.
typedef struct {
    oracle_phylogeny tree;
    const double *rate_matrices; // [category][from][to]
    const double *lengths;       // [branch]
    int taxa;
    int64_t patterns;
    const uint8_t *tips; // [pattern][taxon]
    const double *counts;
    bool variable_only; // Each likelihood is then divided by V, the chance that a column varies.

    uint8_t *constant_column;
    long double *correction; // [branch + 1]: the derivatives of ln V, and ln V; or zeros.
    int threads;
    oracle_chance *rooms;     // [thread][oracle_column_room]
    long double *derivatives; // [thread][branch]
    oracle_running_sum *sums; // [thread][branch + 1]
} oracle_alignment;

typedef struct {
    bool gradient;
    long double *sums;          // [branch + 1]: the derivatives and lnL are added to these.
    double *columns;            // [pattern]: ln L.
    double *column_derivatives; // [branch][pattern], or NULL,
    int64_t branch_stride;      // with so many numbers from one branch to the next.
} oracle_phylo_results;

// Takes the memory for its runs.
tb_status oracle_alignment_open(tb_pool *pool, oracle_alignment *alignment);

tb_status oracle_alignment_run(const oracle_alignment *alignment,
                               const oracle_phylo_results *results);
