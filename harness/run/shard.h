// A share of a plan, for one of several jobs.
#pragma once

#include "harness/run/case.h"

typedef struct {
    int index, count; // The index counts from 1. A count of 0 means that the plan is not split.
    int neighbour;    // Under "auto", its number among the tasks of its node, or else -1.
} run_shard;

// Reads "I/N", or "auto" for what Slurm or an MPI launcher has put in the environment.
tb_status run_parse_shard(const char *text, run_shard *shard);

// Keeps the shard's cases. Every job gets the same split from the same plan.
results_shard run_take_shard(const tb_catalogue *catalogue, run_shard shard,
                             const results_options *options, results_cases *plan);
