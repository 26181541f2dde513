// A build of twinbench that `ab` drives: it plans its own cases, and runs them in its own workers.
#pragma once

#include "harness/results/writer.h"
#include "harness/run/scratch.h"

typedef struct {
    results_file plan; // It has the program's name.
    results_writer writer;
    run_scratch scratch;
    const char *save_output;
} ab_build;

// Asks the program what `bench` would run with these arguments.
tb_status ab_plan_build(ab_build *build, const char *program, tb_texts words);

// Starts its results with the run record of its plan. Outputs are saved under `save_output`, unless
// that is NULL.
tb_status ab_open_build(ab_build *build, const char *folder, const char *save_output);

// Runs a round of a planned case in a fresh process, and writes its row. `*row` is NULL if a signal
// came first.
tb_status ab_run_round(ab_build *build, const results_case *planned, int round,
                       results_options options, results_case **row);

// A zeroed one may be closed too.
void ab_close_build(ab_build *build);
