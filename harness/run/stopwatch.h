// Time on a device: the host's clock for a CPU, and events in the stream for a GPU.
#pragma once

#include "core/base/json.h"
#include "harness/api/implementation.h"

// Seconds on the host's monotonic clock.
double run_now(void);

// Records an implementation's marks and series, while a context points to `observer`.
typedef struct {
    tb_observer observer;
    tb_device device;
    int count;
    struct {
        const char *phase;
        double host_seconds;
    } * marks;
    tb_status status;
    json_t *series; // From each name to {"x": [...], "y": [...]}.
} run_stopwatch;

void run_stopwatch_start(run_stopwatch *stopwatch, tb_device device);

// Waits for the last mark. Adds the seconds of each phase to the object `phases`,
// and forgets the marks.
tb_status run_stopwatch_read(run_stopwatch *stopwatch, json_t *phases);

void run_stopwatch_release(run_stopwatch *stopwatch);
