// The oracle's own arithmetic on intervals, and its filters. A truth is 0 or 1.
#pragma once

#include "reference/markov/oracle_property.h"

// An interval for each state.
typedef struct {
    double *ends[2];
} markov_oracle_column;

// a becomes a op b.
void markov_oracle_operate(markov_oracle_operation op, int64_t n, markov_oracle_column a,
                           markov_oracle_column b);

// The values become the filter's, over the states where `passing` is true.
void markov_oracle_filter(markov_oracle_reduction reduction, int64_t n, markov_oracle_column values,
                          markov_oracle_column passing);
