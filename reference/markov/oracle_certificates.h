// One sweep that turns any vectors, from any source, into intervals that hold the truth. It is in
// extended precision, and allows for its own rounding. The better the vectors, the narrower the
// intervals; a NaN leaves them as they are.
#pragma once

#include "reference/markov/oracle_solvers.h"

// Narrows the part's ends to the solution of exit_i x_i = b_i + sum of weight_ij x_j over the part,
// which every path leaves. If d = (exit - weights) t is positive and r is the residual of x, the
// solution lies within x + t [min, max] of r / d.
void markov_oracle_certify_values(const markov_oracle_rows *rows, markov_oracle_part part,
                                  const double *b, const double *x, const double *t,
                                  double *const ends[2]);

// Narrows the ends to a bottom component's average reward. The steady state weighs the entries of
// Q h to 0, so the average lies among the entries of reward + Q h.
void markov_oracle_certify_average(const markov_oracle_rows *rows, markov_oracle_part part,
                                   const double *reward, const double *h, double ends[2]);
