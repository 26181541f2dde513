#include "harness/run/sampling.h"

#include <math.h>
#include <unistd.h>

#include "core/base/communicator.h"
#include "core/base/processor.h"
#include "gpu/runtime/device.h"
#include "harness/results/statistics.h"
#include "harness/run/plugins.h"
#include "harness/run/stopwatch.h"

// A batch lasts at least this long, so that the timer's grain and the start of the first kernel,
// a few microseconds, stay well under 1% of it.
static const double shortest_batch_seconds = 2e-3;

// Sampling may end once the median's interval is this share of it, from end to end.
static const double tight_width = 0.01;

typedef struct {
    run_instance *instance;
    tb_pool pool;
    const int64_t *other_data; // For a cold cache on a CPU.
    int64_t other_count;
    bool cold, on_gpu;
    bool any_stream;     // Whether its work may be in other streams than ours.
    double last_seconds; // Of the previous batch on a GPU.
} sampler;

// Ranks take the slowest one's time, so they also agree on when to stop.
static double slowest(double seconds) {
    return tb_most_over(tb_ranks(), seconds);
}

double run_cache_bytes(const run_instance *instance) {
    return instance->subject.implementation->device == TB_GPU ? gpu_opened()->cache_bytes
                                                              : tb_cache_bytes();
}

static tb_status evict_host_cache(sampler *s) {
    if (!s->other_data) {
        s->other_count = (int64_t)(4 * tb_cache_bytes() / sizeof *s->other_data);
        TB_TRY(tb_pool_take(&s->pool, s->other_count, sizeof *s->other_data, &s->other_data));
    }
    const volatile int64_t *data = s->other_data;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < s->other_count; i += 8)
        (void)data[i];
    return TB_OK;
}

// After a rest, an untimed run keeps the GPU busy while the timed ones are queued.
static tb_status rest(sampler *s) {
    const double seconds = s->instance->subject.benchmark->rest_factor * s->last_seconds;
    if (seconds == 0)
        return TB_OK;
    usleep((useconds_t)(1e6 * fmin(1, seconds)));
    return run_instance_run(s->instance, 1);
}

static tb_status time_on_gpu(sampler *s, int64_t batch, double *seconds) {
    TB_TRY(s->cold ? gpu_evict_cache() : rest(s));
    tb_wait_for(tb_ranks());
    TB_TRY(gpu_stamp(0));
    TB_TRY(s->any_stream ? gpu_wait() : TB_OK);
    TB_TRY(run_instance_run(s->instance, batch));
    TB_TRY(s->any_stream ? gpu_wait() : TB_OK);
    TB_TRY(gpu_stamp(1));
    TB_TRY(gpu_seconds_between(0, 1, seconds));
    s->last_seconds = *seconds = slowest(*seconds);
    return TB_OK;
}

static tb_status time_batch(sampler *s, int64_t batch, double *seconds) {
    if (s->on_gpu)
        return time_on_gpu(s, batch, seconds);
    if (s->cold)
        TB_TRY(evict_host_cache(s));
    tb_wait_for(tb_ranks());
    const double start = run_now();
    TB_TRY(run_instance_run(s->instance, batch));
    *seconds = slowest(run_now() - start);
    return TB_OK;
}

static tb_status keep_sample(const sampler *s, double batch_seconds, run_samples *samples) {
    double clock_share = 1;
    if (s->on_gpu)
        TB_TRY(gpu_clock_share(&clock_share));
    samples->throttled += clock_share < 0.75;
    samples->seconds[samples->count++] = batch_seconds / (double)samples->batch;
    return TB_OK;
}

// Doubles the batch until it is long enough, and warms the device up for a tenth of the budget.
// A single run that is longer than the whole budget needs neither, and is kept as a sample.
static tb_status warm_up(sampler *s, double budget_seconds, run_samples *samples) {
    for (const double start = run_now();;) {
        double seconds = 0;
        TB_TRY(time_batch(s, samples->batch, &seconds));
        if (seconds > budget_seconds && samples->batch == 1)
            return keep_sample(s, seconds, samples);
        if (seconds < shortest_batch_seconds && !s->cold)
            samples->batch *= 2;
        else if (slowest(run_now() - start) > budget_seconds / 10)
            return TB_OK;
    }
}

// Within the budget, a third of it and a tight interval of ten samples will do. Beyond it, three
// samples will; and for runs of many seconds, one.
static bool is_enough(const run_samples *samples, double spent_seconds, double budget_seconds) {
    if (samples->count == 0)
        return false;
    if (samples->count == RUN_MOST_SAMPLES || spent_seconds > budget_seconds + 10)
        return true;
    if (spent_seconds > budget_seconds)
        return samples->count >= 3;
    const results_interval interval = results_median(samples->seconds, (size_t)samples->count);
    return samples->count >= 10 && spent_seconds > budget_seconds / 3 &&
           interval.high - interval.low <= tight_width * interval.median;
}

static tb_status take_samples(sampler *s, double budget_seconds, run_samples *samples) {
    const double start = run_now();
    TB_TRY(warm_up(s, budget_seconds, samples));
    while (!is_enough(samples, slowest(run_now() - start), budget_seconds)) {
        double seconds = 0;
        TB_TRY(time_batch(s, samples->batch, &seconds));
        TB_TRY(keep_sample(s, seconds, samples));
    }
    return TB_OK;
}

tb_status run_sample(run_instance *instance, const run_options *options, run_samples *samples) {
    sampler s = {.instance = instance,
                 .cold = options->cold_cache,
                 .any_stream = run_is_from_plugin(&instance->subject),
                 .on_gpu = instance->subject.implementation->device == TB_GPU};
    *samples = (run_samples){.batch = 1};
    const tb_status status = take_samples(&s, options->sample_seconds, samples);
    tb_pool_release(&s.pool);
    return status;
}
