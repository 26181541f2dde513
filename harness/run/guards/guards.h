// What a time must get past before it is believed. docs/method.md describes each guard.
//
// A guard that sees a fault fails with TB_NO_ANSWER, and its reason says what was seen and what
// usually causes it. Noise only ever slows a run, so a time that looks wrong is taken again first.
#pragma once

#include "harness/run/stopwatch.h"
#include "harness/run/timer.h"

// A case that has been sampled, and whose timed output was right.
typedef struct {
    const results_options *options;
    run_timer *timer;
    run_instance *instance;
    double seconds; // The samples' median.
    tb_work work;
    bool confirmed;      // Whether its checks could have failed.
    tb_verdict *verdict; // Receives the checks of an output that turns out wrong.
} run_timed_case;

enum { RUN_MAX_ATTEMPTS = 24 };

// Whether a time that looks wrong has been taken often enough since `start` to be believed.
static inline bool run_has_tried_enough(int attempts, double start) {
    return attempts == RUN_MAX_ATTEMPTS || (attempts >= 6 && run_slowest(run_now() - start) > 5);
}

// Marks a verdict that passes as unconfirmed if its checks could not have failed.
tb_status run_guard_checks(const run_instance *instance, const tb_arrays *truth, double tolerance,
                           tb_verdict *verdict);

// Whether another output would pass in place of the instance's.
bool run_would_pass(const run_instance *instance, const tb_arrays *output, const tb_arrays *truth,
                    double tolerance);

// The time is no less than the device could take with all data in its fastest cache.
tb_status run_guard_floor(const run_timed_case *timed);

// The processor time that has gone to the calling thread, and to all of the process's.
typedef struct {
    double own_seconds, all_seconds;
} run_processor_time;

run_processor_time run_processor_time_since(run_processor_time start);

// No more processors are kept busy than --threads says. `used` is what the sampling took.
tb_status run_guard_threads(const run_timed_case *timed, run_processor_time used);

// A fetch right after a run, and a second one that has nothing left to wait for.
typedef struct {
    double first_seconds, second_seconds;
} run_fetch_times;

// The instance's output must have been cleared before the run.
tb_status run_fetch_twice(run_instance *instance, run_fetch_times *times);

// No work is left for `fetch`. `times` are those from after the sampling.
tb_status run_guard_fetch(const run_timed_case *timed, run_fetch_times times);

// The outputs of a round that were checked.
typedef struct {
    int count;
    bool bit_for_bit;     // Whether all were the same as the first,
    uint64_t fingerprint; // whose this is.
} run_checked_outputs;

// Counts the instance's output, and returns whether it is the same as the first.
bool run_count_output(const run_instance *instance, run_checked_outputs *checked);

// Further runs are right too: as many as fit in a tenth of --sample-seconds.
tb_status run_guard_further_runs(const run_timed_case *timed, double fetch_seconds,
                                 run_checked_outputs *checked);

typedef struct {
    const char *kind; // How it got its input; NULL if this round had no witness.
    double seconds;
} run_witness;

// A run on input that the implementation has never seen is right, and as quick as the samples.
// Where that cannot be told, it says so in the verdict. It closes the instance.
tb_status run_guard_witness(const run_timed_case *timed, run_witness *witness);
