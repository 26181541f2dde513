#include "harness/run/timer.h"

#include <math.h>

#include "core/base/communicator.h"
#include "core/base/processor.h"
#include "gpu/runtime/device.h"
#include "harness/run/stopwatch.h"

double run_slowest(double seconds) {
    return tb_max_over(tb_ranks(), seconds);
}

double run_cache_bytes(tb_device device) {
    return device == TB_GPU ? gpu_opened()->cache_bytes : tb_cache_bytes();
}

tb_status run_evict_host_cache(run_timer *timer) {
    if (!timer->other_data) {
        timer->other_count = (int64_t)(4 * tb_cache_bytes() / sizeof *timer->other_data);
        TB_TRY(tb_pool_take(&timer->pool, timer->other_count, sizeof *timer->other_data,
                            &timer->other_data));
    }
    const volatile int64_t *data = timer->other_data;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < timer->other_count; i += 8)
        (void)data[i];
    return TB_OK;
}

tb_status run_evict_cache(run_timer *timer) {
    TB_TRY(run_instance_restore(timer->instance));
    return run_on_gpu(timer->instance) ? gpu_evict_cache() : run_evict_host_cache(timer);
}

// A plug-in's work may be in any stream, so the whole device is waited for at both ends.
static tb_status time_on_gpu(run_instance *instance, int64_t count, double *seconds) {
    TB_TRY(gpu_stamp(0));
    TB_TRY(instance->from_plugin ? gpu_wait() : TB_OK);
    TB_TRY(run_instance_run(instance, count));
    TB_TRY(instance->from_plugin ? gpu_wait() : TB_OK);
    TB_TRY(gpu_stamp(1));
    return gpu_seconds_between(0, 1, seconds);
}

static tb_status time_on_cpu(run_instance *instance, int64_t count, double *seconds) {
    const double start = run_now();
    TB_TRY(run_instance_run(instance, count));
    *seconds = run_now() - start;
    return TB_OK;
}

tb_status run_time_batch(run_timer *timer, int64_t count, double *seconds) {
    TB_TRY(count > 0 ? run_instance_restore(timer->instance) : TB_OK);
    tb_wait_for(tb_ranks());
    TB_TRY(
        (run_on_gpu(timer->instance) ? time_on_gpu : time_on_cpu)(timer->instance, count, seconds));
    *seconds = run_slowest(*seconds);
    return TB_OK;
}

// The least of a few empty batches. It is taken after the run, so that the caches are left alone.
tb_status run_time_alone(run_timer *timer, double *seconds) {
    enum { EMPTY_BATCHES = 5 };
    TB_TRY(run_time_batch(timer, 1, seconds));
    for (; timer->empty_batches < EMPTY_BATCHES; timer->empty_batches++) {
        double empty = 0;
        TB_TRY(run_time_batch(timer, 0, &empty));
        timer->own_seconds = timer->empty_batches ? fmin(timer->own_seconds, empty) : empty;
    }
    *seconds = fmax(*seconds - timer->own_seconds, 1e-9);
    return TB_OK;
}

void run_timer_release(run_timer *timer) {
    tb_pool_release(&timer->pool);
    timer->other_data = NULL;
}
