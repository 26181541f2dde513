#include "harness/run/stopwatch.h"

#include <stdlib.h>
#include <time.h>

#include "gpu/runtime/device.h"

enum { MARKS_AT_ONCE = 256 };

double run_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void mark(tb_observer *observer, const char *phase) {
    run_stopwatch *stopwatch = (run_stopwatch *)observer;
    if (stopwatch->status != TB_OK)
        return;
    if (stopwatch->count % MARKS_AT_ONCE == 0)
        stopwatch->marks = tb_resize(stopwatch->marks, (size_t)stopwatch->count + MARKS_AT_ONCE,
                                     sizeof *stopwatch->marks);
    if (stopwatch->device == TB_GPU)
        stopwatch->status = gpu_stamp(stopwatch->count);
    stopwatch->marks[stopwatch->count].phase = phase;
    stopwatch->marks[stopwatch->count++].host_seconds = run_now();
}

static void record(tb_observer *observer, const char *name, double x, double y) {
    json_t *series = tb_json_member(((run_stopwatch *)observer)->series, name, json_object);
    json_array_append_new(tb_json_member(series, "x", json_array), tb_json_real(x));
    json_array_append_new(tb_json_member(series, "y", json_array), tb_json_real(y));
}

void run_stopwatch_start(run_stopwatch *stopwatch, tb_device device) {
    *stopwatch = (run_stopwatch){
        .observer = {.mark = mark, .record = record}, .device = device, .series = json_object()};
}

tb_status run_stopwatch_read(run_stopwatch *stopwatch, json_t *phases) {
    TB_TRY(stopwatch->status);
    for (int i = 0; i + 1 < stopwatch->count; i++) {
        const char *phase = stopwatch->marks[i].phase;
        if (!phase)
            continue;
        double seconds = stopwatch->marks[i + 1].host_seconds - stopwatch->marks[i].host_seconds;
        if (stopwatch->device == TB_GPU)
            TB_TRY(gpu_seconds_between(i, i + 1, &seconds));
        tb_set_real(phases, phase, tb_real(phases, phase) + seconds);
    }
    stopwatch->count = 0;
    return TB_OK;
}

void run_stopwatch_release(run_stopwatch *stopwatch) {
    json_decref(stopwatch->series);
    free(stopwatch->marks);
    *stopwatch = (run_stopwatch){0};
}
