// What follows from a chain's graph alone, found on its diagrams.
#pragma once

#include "core/markov/problem.h"

// The matrix without its diagonal.
dd markov_moves(const markov_chain *chain);

// Those of its entries that lead out of a set.
dd markov_leaving(const markov_chain *chain, dd set);

// Whether any step leads into a set from outside it.
bool markov_is_entered(const markov_chain *chain, dd set);

// The states from which a path leads to `goal` through states of `through`; `goal` included.
dd markov_reaching(const markov_chain *chain, dd through, dd goal);

// Where a value is not known without arithmetic, and where it is `certain`: the probability 1, or
// an infinite reward. It is 0 in the other states.
typedef struct {
    dd unknown, certain;
} markov_partition;

markov_partition markov_partition_until(const markov_chain *chain, dd hold, dd target);
markov_partition markov_partition_reward(const markov_chain *chain, dd reward, dd target);

// The same for a DTMC's until within so many steps.
markov_partition markov_partition_steps(const markov_chain *chain, dd hold, dd target,
                                        double steps);

// The states from which exactly so many steps, each from a state of `through`, may lead to `goal`.
dd markov_reaching_exactly(const markov_chain *chain, dd through, dd goal, double steps);

// Takes a bottom strongly connected component out of `*candidates`, along with the states that
// reach it. DD_ZERO once none is left. No step may lead out of the candidates.
dd markov_next_component(const markov_chain *chain, dd *candidates);
