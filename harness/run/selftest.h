// Plants faults in a case's output, to show that its checks catch them.
#pragma once

#include "harness/run/problem.h"

typedef struct {
    const char *fault;
    bool is_caught;
} run_finding;

typedef TB_LIST(run_finding) run_findings;

// Adds a finding for each fault that applies, which is caught if it was in every output array.
// Fails with TB_NO_ANSWER if the clean output does not pass.
tb_status run_selftest(const run_case *subject, const run_problem *problem, int device,
                       run_findings *findings);
