// Plants faults in a case's output, to show that its checks catch them.
#pragma once

#include "harness/run/problem.h"

// Adds a member to `findings` for each fault that applies: true if it was caught in every output
// array. Fails with TB_NO_ANSWER if the clean output does not pass.
tb_status run_selftest(const run_case *subject, const run_problem *problem, int device,
                       json_t *findings);
