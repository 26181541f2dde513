// Runs a plan round by round, and writes each row as it ends.
#pragma once

#include "harness/api/benchmark.h"
#include "harness/results/writer.h"

typedef struct {
    const tb_catalogue *catalogue;
    results_cases plan;     // After the preflight.
    const results_run *run; // For its options and its ceilings.
    bool in_process;
    results_writer *writer; // Rounds that it holds as final are not run again.
} run_sweep;

// A case that gets no answer in a round is left out of the later ones.
tb_status run_sweep_all(const run_sweep *sweep);
