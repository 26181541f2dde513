// Gets an outcome for every case, whatever becomes of the workers.
#pragma once

#include "harness/run/case.h"
#include "harness/run/protocol.h"

typedef struct run_listener {
    results_cases rows; // Gets a new copy of each case, completed by its outcome.
    // Optional. Called with each of those. A failure ends the run.
    tb_status (*finished)(struct run_listener *self, results_case *row);
    // Optional. Called as a case starts, and then about once a second.
    void (*waiting)(struct run_listener *self, const results_case *c);
} run_listener;

// Runs the cases in order in a worker process, which is `program`, or for NULL this one. A crash or
// a time-out costs one case, or one problem's cases if it came while building; a new worker goes on
// with the rest. Returns early, with TB_OK, when a signal is caught. A single case needs no
// catalogue.
tb_status run_supervise(const tb_catalogue *catalogue, const run_job *job, const char *program,
                        run_listener *listener);

// The same in this process, for profilers and debuggers.
tb_status run_in_process(const tb_catalogue *catalogue, const run_job *job, run_listener *listener);
