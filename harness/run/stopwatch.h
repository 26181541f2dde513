// Time on a device: the host's clock for a CPU, and events in the stream for a GPU.
#pragma once

#include "harness/api/implementation.h"
#include "harness/results/record.h"

// Seconds on the host's monotonic clock.
double run_now(void);

typedef struct {
    const char *phase;
    double host_seconds;
} run_mark;

// Records an implementation's marks and series, while a context points to `observer`.
typedef struct {
    tb_observer observer;
    tb_device device;
    TB_LIST(run_mark) marks;
    tb_status status;
    results_series_list series;
} run_stopwatch;

void run_stopwatch_start(run_stopwatch *stopwatch, tb_device device);

// Waits for the last mark. Adds the seconds of each phase to `phases`, and forgets the marks.
tb_status run_stopwatch_read(run_stopwatch *stopwatch, tb_values *phases);
