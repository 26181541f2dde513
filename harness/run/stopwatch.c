#include "harness/run/stopwatch.h"

#include <time.h>

#include "gpu/runtime/device.h"

double run_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void mark(tb_observer *observer, const char *phase) {
    run_stopwatch *stopwatch = (run_stopwatch *)observer;
    if (stopwatch->status != TB_OK)
        return;
    if (stopwatch->device == TB_GPU)
        stopwatch->status = gpu_stamp(stopwatch->marks.count);
    TB_PUSH(&stopwatch->marks, {phase, run_now()});
}

static void record(tb_observer *observer, const char *name, double x, double y) {
    results_series_list *all = &((run_stopwatch *)observer)->series;
    if (!TB_NAMED(*all, name))
        TB_PUSH(all, {.name = tb_sprintf("%s", name)});
    results_series *series = TB_NAMED(*all, name);
    TB_PUSH(&series->x, x);
    TB_PUSH(&series->y, y);
}

void run_stopwatch_start(run_stopwatch *stopwatch, tb_device device) {
    *stopwatch = (run_stopwatch){.observer = {.mark = mark, .record = record}, .device = device};
}

tb_status run_stopwatch_read(run_stopwatch *stopwatch, tb_values *phases) {
    const run_mark *marks = stopwatch->marks.items;
    TB_TRY(stopwatch->status);
    for (int i = 0; i + 1 < stopwatch->marks.count; i++) {
        if (!marks[i].phase)
            continue;
        double seconds = marks[i + 1].host_seconds - marks[i].host_seconds;
        if (stopwatch->device == TB_GPU)
            TB_TRY(gpu_seconds_between(i, i + 1, &seconds));
        tb_set_real(phases, marks[i].phase, tb_real(phases, marks[i].phase) + seconds);
    }
    stopwatch->marks.count = 0;
    return TB_OK;
}
