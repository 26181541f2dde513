// A problem with its truth, built once and shared by its cases.
#pragma once

#include "harness/run/case.h"

typedef struct {
    tb_words name;
    tb_arrays arrays, truth;
} run_problem;

// Makes `problem`, which starts zeroed, that of the case: it is kept if it already is, mapped if an
// earlier worker left it in the scratch folder, and built otherwise.
tb_status run_problem_load(run_problem *problem, const run_case *subject,
                           const results_options *options);

void run_problem_release(run_problem *problem);
