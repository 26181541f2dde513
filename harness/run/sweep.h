// Runs a plan round by round, and writes each row as it ends.
#pragma once

#include "harness/results/file.h"
#include "harness/run/admission.h"
#include "harness/run/options.h"

typedef struct {
    const tb_catalogue *catalogue;
    const json_t *plan; // After run_admit.
    run_options options;
    int rounds;
    bool in_process;
    const json_t *ceilings;
    results_writer *writer; // Rounds that it holds as passed or failed are not run again.
} run_sweep;

// A case that does not pass a round is left out of the later ones.
tb_status run_sweep_all(const run_sweep *sweep);
