// Whether a state's chance can underflow beside another's, and then matter.
//
// The fast walks give all the states of a vector one exponent. A branch of some length lifts every
// state to within its rarest change of the likeliest, but at a polytomy or along lengths near zero
// the gaps add up.
#pragma once

#include "core/phylo/problem.h"

// An upper bound on -log2 of the overlap q.(m_i * m_j) at any step, in any column that is possible,
// where each vector is scaled to about 1. What underflows is negligible beside an overlap within
// the range of the numbers. It holds for any lengths of at least `shrink` times the problem's.
//
// The tree and the model alone give a bound. Where that is over `enough`, the columns may give a
// better one.
tb_status phylo_exponent_range(const phylo_problem *problem, double shrink, double enough,
                               double *bits);
