// Cases whose axis "ranks" is over 1. A launcher starts their workers, which are twinbench-mpi.
#pragma once

#include "harness/run/case.h"

// 1 for a case without that axis.
int run_ranks_of(const json_t *record);

// Gives each such case that is admitted the words of its "launch", or else a status and a reason.
// `launcher` is a command line, to which "-n RANKS PROGRAM" is added.
void run_plan_launches(const char *launcher, json_t *plan);

// Replaces this process by the launcher. It returns only on a failure.
void run_become_launcher(const json_t *launch);
