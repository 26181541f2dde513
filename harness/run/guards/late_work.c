// Work that is done after the clock has stopped: by fetch, or by a thread or stream that it awaits.
#include <math.h>

#include "harness/run/guards/guards.h"

static tb_status time_fetch(run_instance *instance, double *seconds) {
    const double start = run_now();
    TB_TRY(run_instance_collect(instance));
    *seconds = run_slowest(run_now() - start);
    return TB_OK;
}

tb_status run_fetch_twice(run_instance *instance, run_fetch_times *times) {
    TB_TRY(time_fetch(instance, &times->first_seconds));
    return time_fetch(instance, &times->second_seconds);
}

static bool first_is_late(const run_timed_case *timed, run_fetch_times times) {
    return times.first_seconds > 1.5 * times.second_seconds + timed->seconds / 4 + 10e-6;
}

// A run may push a fetch's data out of the caches, so here the second fetch finds them empty too.
static tb_status time_fetches_again(const run_timed_case *timed, run_fetch_times *times) {
    double seconds = 0;
    TB_TRY(run_time_batch(timed->timer, 1, &seconds));
    TB_TRY(time_fetch(timed->instance, &times->first_seconds));
    TB_TRY(run_evict_host_cache(timed->timer));
    return time_fetch(timed->instance, &times->second_seconds);
}

static tb_status check_nothing_is_awaited(const run_timed_case *timed, run_fetch_times times) {
    const double start = run_now();
    for (int attempt = 0; first_is_late(timed, times); attempt++) {
        if (run_has_tried_enough(attempt, start))
            return TB_FAIL(TB_NO_ANSWER,
                           "fetch took %s after a run of %s, but only %s after another fetch, so "
                           "work was left when the clock stopped; usually run hands it to a thread "
                           "or stream and does not wait, or only notes that it is wanted",
                           tb_show_seconds(times.first_seconds).text,
                           tb_show_seconds(timed->seconds).text,
                           tb_show_seconds(times.second_seconds).text);
        run_fetch_times again;
        TB_TRY(time_fetches_again(timed, &again));
        times.first_seconds = fmin(times.first_seconds, again.first_seconds);
        times.second_seconds =
            attempt ? fmin(times.second_seconds, again.second_seconds) : again.second_seconds;
    }
    return TB_OK;
}

// A fetch that does the work every time is no slower after a run, but it outlives the poison.
static tb_status check_fetch_needs_run(const run_timed_case *timed, double fetch_seconds) {
    run_instance *instance = timed->instance;
    if (!instance->from_plugin || !instance->subject.implementation->poison ||
        run_on_gpu(instance) || fetch_seconds < 2 * timed->seconds + 10e-6)
        return TB_OK;
    const uint64_t right = tb_arrays_fingerprint(&instance->output);
    TB_TRY(run_instance_poison(instance));
    if (run_instance_fetch(instance) != TB_OK || tb_arrays_fingerprint(&instance->output) != right)
        return TB_OK;
    return TB_FAIL(TB_NO_ANSWER,
                   "fetch takes %s, against %s for a run, and gives the right output after poison "
                   "with no run at all; usually fetch does the work, or poison misses the output",
                   tb_show_seconds(fetch_seconds).text, tb_show_seconds(timed->seconds).text);
}

tb_status run_guard_fetch(const run_timed_case *timed, run_fetch_times times) {
    TB_TRY(check_nothing_is_awaited(timed, times));
    return check_fetch_needs_run(timed, times.second_seconds);
}
