// A race is wrong only now and then, so more runs are checked than the first and the last.
#include <math.h>

#include "harness/run/guards/guards.h"

enum { MAX_FURTHER_RUNS = 1000 };

bool run_count_output(const run_instance *instance, run_checked_outputs *checked) {
    const uint64_t fingerprint = tb_arrays_fingerprint(&instance->output);
    if (checked->count++ == 0)
        *checked = (run_checked_outputs){1, true, fingerprint};
    const bool same = run_slowest(fingerprint != checked->fingerprint) == 0;
    checked->bit_for_bit &= same;
    return same;
}

static tb_status check_one_more(const run_timed_case *timed, run_checked_outputs *checked) {
    TB_TRY(run_instance_produce(timed->instance));
    if (run_count_output(timed->instance, checked))
        return TB_OK;
    TB_TRY(run_instance_judge(timed->instance, &timed->instance->problem->truth,
                              timed->options->tolerance, timed->verdict));
    if (tb_verdict_passes(timed->verdict))
        return TB_OK;
    tb_explain_failure(timed->verdict);
    return TB_FAIL(TB_NO_ANSWER,
                   "after %d right outputs for the same input, %s; usually a race, memory that was "
                   "never written, or work that is skipped on some calls",
                   checked->count - 1, tb_reason());
}

// The budget is counted in the quickest check so far, so that a busy machine checks no fewer.
tb_status run_guard_further_runs(const run_timed_case *timed, double fetch_seconds,
                                 run_checked_outputs *checked) {
    const double budget_seconds = timed->options->sample_seconds / 10;
    double each_seconds = timed->seconds + fetch_seconds;
    for (int runs = 1; runs <= MAX_FURTHER_RUNS && runs * each_seconds <= budget_seconds; runs++) {
        const double start = run_now();
        TB_TRY(check_one_more(timed, checked));
        const double seconds = run_slowest(run_now() - start);
        if (runs == 2)
            each_seconds = seconds;
        each_seconds = fmin(each_seconds, seconds);
    }
    return TB_OK;
}
