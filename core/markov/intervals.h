// Arithmetic, logic and filters on intervals. False is 0 and true is 1, so [0, 1] is undecided.
#pragma once

#include "core/markov/problem.h"

typedef struct {
    double lower, upper;
} markov_interval;

// It holds the result for all operands within their intervals, and is the whole line where one of
// those has none. Exact operands give what a model's expression would.
markov_interval markov_operate(dd_operator op, markov_interval a, markov_interval b);

markov_interval markov_choose(markov_interval condition, markov_interval yes, markov_interval no);

// The states that may pass a filter, in their order.
typedef struct {
    int64_t count;
    const markov_interval *values;
    const double *is_sure; // Not 0 for those that certainly do.
} markov_candidates;

// Not for argmin and argmax. Those that need a state to pass take it that one does.
markov_interval markov_reduce(markov_reduction reduction, markov_candidates candidates);

// Whether each candidate passes, and has the least or the greatest value of those that do.
void markov_find_extremes(bool greatest, markov_candidates candidates, markov_interval *truths);
