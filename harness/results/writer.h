// Adds to a results file as a run goes on.
#pragma once

#include "harness/results/file.h"

typedef struct {
    const char *path; // NULL if records are kept in memory only.
    int descriptor;
    bool echo;         // Whether each line goes to stdout too.
    results_file file; // All so far, those of a resumed file first. It is not summed up.
} results_writer;

// `folder` may be NULL. A file that holds anything is refused unless it is to be resumed. Close the
// writer whatever this returns.
tb_status results_open(results_writer *writer, const char *folder, bool resume, bool echo);

// The line is in the file when these return. If it cannot be, the file is left as it was.
tb_status results_append_run(results_writer *writer, const results_run *run);

// Only the first round keeps its series, unless a later one goes wrong.
tb_status results_append_row(results_writer *writer, results_case *row);

void results_close(results_writer *writer);
