// The oracle's linear algebra, on all of a chain's rows.
#pragma once

#include <float.h>

#include "reference/markov/oracle.h"

typedef struct {
    markov_oracle_rows rows;
    bool continuous;
    double visits; // That are left to spend.
    double answer_visits;
    bool eliminates, iterates;
    double epsilon;
    tb_pool pool;
} markov_oracle_matrix;

// What is positive stays so, as the least normal double if need be. So a zero is never an
// underflow.
static inline double markov_oracle_rounded(long double x) {
    return x > 0 && x < DBL_MIN ? DBL_MIN : (double)x;
}

// Some of the states, in any order. `places` has each one's place in the list, and -1 for others.
typedef struct {
    int64_t count;
    const int32_t *states, *places;
} markov_oracle_part;

// The solution of exit_i x_i = b_i + sum of weight_ij x_j over the part, which every path leaves.
// Narrows the part's entries of ends[0] and ends[1]. Those where `wanted` is not 0 become narrow.
tb_status markov_oracle_absorb(markov_oracle_matrix *m, markov_oracle_part part, const double *b,
                               const double *wanted, double *const ends[2]);

// Narrows the ends to the long-run average of a reward in a bottom component.
tb_status markov_oracle_average(markov_oracle_matrix *m, markov_oracle_part part,
                                const double *reward, double ends[2]);

// Replaces each end by its expectation at a time, or its integral up to it, when the states where
// `moving` is 0 are absorbing.
tb_status markov_oracle_evolve(markov_oracle_matrix *m, const double *moving, double time,
                               bool cumulative, double *const ends[2]);
