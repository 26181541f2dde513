// One round of one case: set up, check, time, and check what was timed.
#pragma once

#include "harness/run/problem.h"

// Returns a record with only what the round adds to its case, but for the roofline.
results_case *run_trial(const run_case *subject, const run_problem *problem,
                        const results_options *options);
