// Progress on stderr: one line that is rewritten on a terminal, and a line now and then elsewhere.
#pragma once

#include <stdbool.h>

typedef struct {
    int cases, cases_done;
    double cost, cost_done; // In any unit that is about proportional to time.
    double start_seconds, last_line_seconds;
    bool on_terminal, line_is_open;
} run_progress;

run_progress run_progress_start(int cases, double cost);

void run_progress_advance(run_progress *progress, double cost);

void run_progress_show(run_progress *progress, const char *activity);

// Clears the line, so that something else can be printed.
void run_progress_pause(run_progress *progress);
