// Sums over the sets of branches, in a time that grows with the sets' runs and not their members.
#pragma once

#include "core/phylo/problem.h"

// `terms` has room for twice the branches, and its second half holds the term of each.
void phylo_sum_over_sets(const phylo_problem *problem, long double *terms, double *sums);
