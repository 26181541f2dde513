// The oracle over a whole alignment: its columns, and their sums.
#pragma once

#include "core/base/memory.h"
#include "reference/phylo/oracle.h"

// A compensated sum in long double, whose error does not grow with the number of its terms.
typedef struct {
    long double total, lost;
} oracle_running_sum;

// The caller describes the problem, but for the tree's two arrays of long doubles.
typedef struct {
    oracle_phylogeny tree;
    const double *rate_matrices; // [category][from][to]
    const double *lengths;       // [branch]
    int taxa;
    int64_t patterns;
    const uint8_t *tips; // [pattern][taxon]
    const double *counts;

    int threads;
    oracle_chance *rooms;     // [thread][oracle_column_room]
    long double *derivatives; // [thread][branch]
    oracle_running_sum *sums; // [thread][branch + 1]
} oracle_alignment;

// The last two may be NULL.
typedef struct {
    double *log_likelihood;
    double *columns;            // [pattern]: ln L.
    double *gradient;           // [branch]
    double *column_derivatives; // [branch][pattern]
} oracle_phylo_results;

// Takes the memory for its runs.
tb_status oracle_alignment_open(tb_pool *pool, oracle_alignment *alignment);

tb_status oracle_alignment_run(const oracle_alignment *alignment,
                               const oracle_phylo_results *results);

// The sum of the derivatives of a set's members, each times its length unless `lengths` is NULL.
double oracle_sum_over_set(int branches, const uint8_t *members, const double *gradient,
                           const double *lengths);
