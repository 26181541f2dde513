// Lewis's (2001) correction for alignments without constant columns: each column's likelihood is
// divided by V, the chance that a column varies.
//
// V is a sum of positive terms, not 1 less the constant columns' chances, so it keeps its digits on
// the shortest tree. It takes as much work as S columns do, and is found on the host in double.
#pragma once

#include "core/phylo/plan.h"
#include "core/phylo/series.h"

typedef struct {
    phylo_problem problem;
    const phylo_plan *plan;
    phylo_series series;
    double *rooms; // [category]

    double chance;  // V,
    double *slopes; // and by edge the derivative of ln V, which is zero if V is.
} phylo_ascertainment;

// For a problem that is all of a piece. The plan outlives it.
tb_status phylo_ascertainment_open(const phylo_problem *problem, const phylo_plan *plan,
                                   const double *edge_lengths, tb_pool *pool,
                                   phylo_ascertainment *ascertainment);

void phylo_ascertainment_run(phylo_ascertainment *ascertainment, const double *edge_lengths,
                             bool gradient);

// V alone, with the problem's own lengths.
tb_status phylo_chance_of_varying(const phylo_problem *problem, double *chance);
