#include "harness/run/sampling.h"

#include <math.h>
#include <unistd.h>

#include "gpu/runtime/device.h"
#include "harness/run/stopwatch.h"
#include "harness/run/thread_times.h"

// A batch lasts at least this long, so that the timer's grain and the start of the first kernel,
// a few microseconds, stay well under 1% of it.
static const double shortest_batch_seconds = 2e-3;

// Sampling may end once the median's interval is this share of it, from end to end.
static const double tight_width = 0.01;

typedef struct {
    run_timer *timer;
    bool cold, on_gpu;
    bool
        overwrites; // Each run is then timed alone, so that its input is put back outside the time.
    double last_seconds; // Of the previous batch.
} sampler;

// After a rest, an untimed run keeps the GPU busy while the timed ones are queued.
static tb_status rest(const sampler *s) {
    run_instance *instance = s->timer->instance;
    const double seconds = instance->subject.benchmark->rest_factor * s->last_seconds;
    if (seconds == 0 || !s->on_gpu)
        return TB_OK;
    usleep((useconds_t)(1e6 * fmin(1, seconds)));
    return run_instance_run(instance, 1);
}

static tb_status time_batch(sampler *s, int64_t batch, double *seconds) {
    TB_TRY(s->cold ? run_evict_cache(s->timer) : rest(s));
    TB_TRY(s->overwrites ? run_time_alone(s->timer, seconds)
                         : run_time_batch(s->timer, batch, seconds));
    s->last_seconds = *seconds;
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
        if (seconds < shortest_batch_seconds && !s->cold && !s->overwrites)
            samples->batch *= 2;
        else if (run_slowest(run_now() - start) > budget_seconds / 10)
            return TB_OK;
    }
}

// Within the budget, a third of it and a tight interval of ten samples will do. Beyond it, three
// samples will; and for runs of many seconds, one.
static bool is_enough(const run_samples *samples, double spent_seconds, double budget_seconds) {
    if (samples->count == 0)
        return false;
    if (samples->count == RUN_MAX_SAMPLES || spent_seconds > budget_seconds + 10)
        return true;
    if (spent_seconds > budget_seconds)
        return samples->count >= 3;
    const results_interval interval = results_median(samples->seconds, (size_t)samples->count);
    return samples->count >= 10 && spent_seconds > budget_seconds / 3 &&
           interval.high - interval.low <= tight_width * interval.median;
}

tb_status run_sample(run_timer *timer, const results_options *options, run_samples *samples) {
    sampler s = {.timer = timer,
                 .cold = options->cold_cache,
                 .on_gpu = run_on_gpu(timer->instance),
                 .overwrites = timer->instance->overwrites};
    const double start = run_now(), budget_seconds = options->sample_seconds;
    const double waited = run_seconds_waited();
    *samples = (run_samples){.batch = 1};
    TB_TRY(warm_up(&s, budget_seconds, samples));
    while (!is_enough(samples, run_slowest(run_now() - start), budget_seconds)) {
        double seconds = 0;
        TB_TRY(time_batch(&s, samples->batch, &seconds));
        TB_TRY(keep_sample(&s, seconds, samples));
    }
    samples->waiting_threads = (run_seconds_waited() - waited) / (run_now() - start);
    return TB_OK;
}
