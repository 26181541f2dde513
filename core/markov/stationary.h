// Jacobi iterations that end in a proof. Each may leave it unsettled.
#pragma once

#include "core/markov/proof.h"

// x = P x + c and then t = P t + x, from 0. Nothing is subtracted, and t is in proportion to x, so
// values of any size get narrow intervals. The first takes the runs of the system's order one at a
// time, and gives up if there are none or one is slow.
tb_status markov_solve_in_order(markov_proof *proof);
tb_status markov_solve_all_at_once(markov_proof *proof);

// The long run, from the reward and the time of ever more steps.
tb_status markov_solve_by_totals(markov_proof *proof);

// A certificate for an average that is far smaller than the rewards, from its value and the steps
// that it took to find. Its two biases, for the upper and the lower end, take both rows.
tb_status markov_certify_rare_average(markov_proof *proof, dd_forest *forest, double average,
                                      int64_t steps);
