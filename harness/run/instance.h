// An implementation that is set up for one case, with the output of its latest run.
#pragma once

#include "harness/run/problem.h"

typedef struct {
    run_case subject;
    const run_problem *problem;
    tb_pool host, device;
    tb_context context;
    void *state;
    tb_arrays output;
    tb_values *answer;
    bool from_plugin;
    bool overwrites, is_spoilt; // Whether runs overwrite the input, and whether one has.
    bool overran;         // Whether it was found to have written outside a block. This outlasts it.
    bool wants_details;   // In the output.
    uint64_t fingerprint; // Of the problem, before a plug-in saw it.
} run_instance;

// `observer` may be NULL. The instance must not move. Close it whatever this returns.
tb_status run_instance_open(run_instance *instance, const run_case *subject,
                            const run_problem *problem, int device, tb_observer *observer);

static inline bool run_on_gpu(const run_instance *instance) {
    return instance->subject.implementation->device == TB_GPU;
}

// Gives it another problem of the same shapes, through the implementation's `load`.
tb_status run_instance_load(run_instance *instance, const run_case *subject,
                            const run_problem *problem);

// The same, where that problem has been put in its state in some other way.
void run_instance_assume(run_instance *instance, const run_case *subject,
                         const run_problem *problem);

// Poisons the output on the device, where the implementation can.
tb_status run_instance_poison(run_instance *instance);

// Puts back the input that a run has overwritten, if one has.
tb_status run_instance_restore(run_instance *instance);

// Queues `count` runs, on the case's number of threads. Each gets whole input.
tb_status run_instance_run(run_instance *instance, int64_t count);

// Waits for the runs, and brings output and answer to the host.
tb_status run_instance_fetch(run_instance *instance);

// Its two halves: filling the host's output with NaN, and the rest.
tb_status run_instance_clear_output(run_instance *instance);
tb_status run_instance_collect(run_instance *instance);

// Poisons, runs once and fetches.
tb_status run_instance_produce(run_instance *instance);

// Fails if it wrote to the problem, or with TB_NO_ANSWER if it wrote outside a block of its pools.
tb_status run_instance_check_memory(run_instance *instance);

// The work of the latest run that was fetched and judged.
tb_work run_instance_count(const run_instance *instance);

// Has the benchmark judge the output against `truth`, and adds the user's own tolerance.
tb_status run_instance_judge(const run_instance *instance, const tb_arrays *truth, double tolerance,
                             tb_verdict *verdict);

void run_instance_close(run_instance *instance);
