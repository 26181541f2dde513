// One operator P, S or R: the graph settles what it can, and the solvers narrow the rest.
#pragma once

#include "core/markov/solver.h"

// The ends of the interval of a probability that is known to be neither 0 nor 1. They serve to
// decide bounds, and stand for "just above 0" and "just below 1".
#define MARKOV_ABOVE_ZERO 0x1p-1022
#define MARKOV_BELOW_ONE (1 - 0x1p-53)

typedef struct {
    markov_query query;
    dd hold, target, reward;
} markov_operator;

// Fills in the bounds, which come with their set, their epsilon and their query.
tb_status markov_check_operator(markov_solver *solver, const markov_chain *chain,
                                const markov_operator *asked, markov_bounds *bounds);
