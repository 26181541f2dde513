// A property of several parts, as an interval in each state.
#pragma once

#include "core/markov/solver.h"

// Narrows the bounds, with every operator solved to `epsilon`. `may_narrow` is whether they all got
// that far, and some of them by iterating.
tb_status markov_evaluate_formula(markov_solver *solver, const markov_problem *problem,
                                  double epsilon, markov_bounds *bounds, bool *may_narrow);
