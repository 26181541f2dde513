// Sparse elimination without subtraction, for large systems that no iteration solves. Its intervals
// are proofs, however badly the system is conditioned. Where it would fill in more than the memory
// holds, or take more than both the answer's visits and half of those that are left, it leaves the
// ends as they are.
#pragma once

#include "reference/markov/oracle_solvers.h"

// Narrows the part's ends to the solution of exit_i x_i = b_i + sum of weight_ij x_j over the part,
// which every path leaves.
tb_status markov_oracle_eliminate_values(markov_oracle_matrix *m, markov_oracle_part part,
                                         const double *b, double *const ends[2]);

// Narrows the ends to a bottom component's average reward.
tb_status markov_oracle_eliminate_average(markov_oracle_matrix *m, markov_oracle_part part,
                                          const double *reward, double ends[2]);
