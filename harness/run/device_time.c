// The device is held busy while runs are queued, so that it never waits for the host among them.
#include "harness/run/device_time.h"

#include <math.h>

#include "gpu/runtime/device.h"
#include "harness/run/stopwatch.h"

enum { MAX_QUEUED_RUNS = 512, SAMPLES = 5 };

tb_status run_time_queued(run_instance *instance, int64_t count, double hold_seconds,
                          double *seconds, bool *in_time) {
    TB_TRY(run_instance_restore(instance));
    TB_TRY(gpu_wait());
    const double start = run_now();
    TB_TRY(gpu_hold(hold_seconds));
    TB_TRY(gpu_stamp(0));
    TB_TRY(run_instance_run(instance, count));
    *in_time = run_now() - start < hold_seconds;
    TB_TRY(gpu_wait());
    TB_TRY(gpu_stamp(1));
    return gpu_seconds_between(0, 1, seconds);
}

// The least, since each sample also has the host's time to notice its end, which varies. NaN if the
// host is late with the runs in more than a few.
static tb_status sample_queue(run_instance *instance, int64_t count, double hold_seconds,
                              double *seconds) {
    double least = INFINITY;
    int kept = 0;
    for (int late = 0; kept < SAMPLES && late < 4;) {
        bool in_time = false;
        double sample = 0;
        TB_TRY(run_time_queued(instance, count, hold_seconds, &sample, &in_time));
        least = in_time ? fmin(least, sample) : least;
        kept += in_time;
        late += !in_time;
    }
    *seconds = kept == SAMPLES ? least : NAN;
    return TB_OK;
}

// The difference between a long queue and a short one is free of what starting and ending cost.
static tb_status time_one_of(run_instance *instance, int64_t count, double run_seconds,
                             double *seconds) {
    const double hold_seconds = 300e-6 + 2 * (double)count * run_seconds;
    const int64_t fewer = count / 8;
    double whole = NAN, part = NAN;
    TB_TRY(sample_queue(instance, count, hold_seconds, &whole));
    TB_TRY(isnan(whole) ? TB_OK : sample_queue(instance, fewer, hold_seconds, &part));
    *seconds = fmax(0, (whole - part) / (double)(count - fewer));
    return TB_OK;
}

// Runs of many kernels fill the driver's queue, so fewer are tried then.
tb_status run_time_on_device(run_instance *instance, double run_seconds, double *seconds) {
    const int64_t fitting = lround(fmin(MAX_QUEUED_RUNS, 8e-3 / run_seconds));
    *seconds = 0;
    for (int64_t count = instance->overwrites ? 1 : fitting; count > 0 && *seconds == 0; count /= 4)
        TB_TRY(time_one_of(instance, count, run_seconds, seconds));
    return TB_OK;
}
