// Rounds into a case: what every table, chart and gate is made from.
#pragma once

#include "harness/results/record.h"

// A new case, which is its worst round but for the time, which is the median of the rounds' own,
// and for the metrics that are pooled in other ways. There is at least one round.
results_case *results_pool(results_cases rounds);

// The cases of these rounds, in the order in which they first appear.
tb_status results_pool_all(results_cases rows, results_cases *cases);

// The median time of each of a case's rounds that has one.
tb_reals results_round_seconds(const results_case *c);
