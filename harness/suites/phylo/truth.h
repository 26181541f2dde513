// The outputs of the phylo suite, and what they should be.
#pragma once

#include "core/phylo/problem.h"
#include "harness/api/benchmark.h"
#include "reference/phylo/oracle_sums.h"

tb_status phylo_shape_output(const tb_arrays *problem, bool gradient, tb_arrays *output);
tb_status phylo_shape_column_derivatives(const tb_arrays *problem, tb_arrays *output);

// The oracle and all its memory.
typedef struct {
    phylo_problem problem;
    oracle_alignment *alignments; // [partition]
    long double *sums;
} phylo_oracle;

tb_status phylo_oracle_open(const phylo_problem *problem, tb_pool *pool, phylo_oracle *oracle);
void phylo_oracle_load(phylo_oracle *oracle, const double *lengths);
tb_status phylo_oracle_run(const phylo_oracle *oracle, const phylo_output *output);

// Where the oracle has time for only a sample of the columns, "column_log_likelihoods" is that
// sample, and cpu in double stands in for the sums. The truth then also has "sample_sums":
// [oracle, stand-in][each derivative, lnL, the sites], over the sample.
tb_status phylo_find_truth(const tb_values *axes, const tb_arrays *problem, bool gradient,
                           double oracle_seconds, tb_arrays *truth);
