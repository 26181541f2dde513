// One round of one case: set up, check, time, and check what was timed.
#pragma once

#include "harness/run/problem.h"

// Returns the members that the round adds to the case's record. All but "roofline" are there.
json_t *run_trial(const run_case *subject, const run_problem *problem, const run_options *options);
