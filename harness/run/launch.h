// Cases whose axis "ranks" is over 1. A launcher starts their workers, which are twinbench-mpi.
#pragma once

#include "harness/run/case.h"

// 1 for a case without that axis.
int run_ranks_of(const results_case *c);

// Gives each such case that is to run the words of its `launch`, or else a status and a reason.
// `launcher` is a command line, to which "-n RANKS PROGRAM" is added.
void run_plan_launches(const char *launcher, results_cases plan);

// Replaces this process by the launcher. It returns only on a failure.
void run_become_launcher(tb_texts launch);
