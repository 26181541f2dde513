// A build of twinbench that `ab` drives: it plans its own cases, and runs them in its own workers.
#pragma once

#include "harness/results/file.h"
#include "harness/run/options.h"
#include "harness/run/scratch.h"

typedef struct {
    const char *program;
    json_t *plan; // Its run record, and then its cases' records.
    results_writer writer;
    run_scratch scratch;
    char *save_output;
} run_rival;

// Asks the program what `bench` would run with these arguments.
// Close the rival whatever this returns.
tb_status run_rival_plan(run_rival *rival, const char *program, const json_t *words);

// Starts its results with its run record, which takes on the members of `remarks`. Outputs are
// saved under `save_output`, unless that is NULL. The rival frees that.
tb_status run_rival_open(run_rival *rival, const char *folder, json_t *remarks, char *save_output);

// Runs a round of a planned case in a fresh process, and writes its row. `*row` belongs to the
// rival, and is NULL if a signal came first.
tb_status run_rival_round(run_rival *rival, json_t *record, int round, run_options options,
                          json_t **row);

void run_rival_close(run_rival *rival);
