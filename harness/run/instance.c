#include "harness/run/instance.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/communicator.h"
#include "gpu/runtime/device.h"
#include "harness/run/affinity.h"

static int use_threads_of(const run_instance *instance) {
    return run_use_threads((int)tb_integer(instance->subject.axes, "threads"));
}

// Makes one of the implementation's optional calls, on the case's number of threads.
static tb_status call(run_instance *instance, tb_status (*member)(const tb_context *, void *)) {
    const int threads = use_threads_of(instance);
    const tb_status status = member ? member(&instance->context, instance->state) : TB_OK;
    run_use_threads(threads);
    return status;
}

static tb_status ask_whether_it_overwrites(run_instance *instance) {
    const tb_implementation *implementation = instance->subject.implementation;
    const tb_status status = call(instance, implementation->restore);
    instance->overwrites = implementation->restore && status != TB_UNSUPPORTED;
    return instance->overwrites ? status : TB_OK;
}

// Judges read the problem too, so one that was changed could make a wrong output pass.
static uint64_t fingerprint_problem(const run_instance *instance) {
    return instance->from_plugin ? tb_arrays_fingerprint(&instance->problem->arrays) : 0;
}

tb_status run_instance_open(run_instance *instance, const run_case *subject,
                            const run_problem *problem, int device, tb_observer *observer) {
    *instance = (run_instance){.subject = *subject,
                               .problem = problem,
                               .answer = tb_new_values(),
                               .host.guarded = true,
                               .device.guarded = true,
                               .output.pool.guarded = true,
                               .from_plugin = run_is_from_plugin(subject)};
    instance->context =
        (tb_context){.host = &instance->host, .device = &instance->host, .observer = observer};
    instance->fingerprint = fingerprint_problem(instance);
    if (run_on_gpu(instance)) {
        TB_TRY(gpu_open(device));
        instance->device.memory = gpu_memory();
        instance->context.device = &instance->device;
        instance->context.stream = gpu_stream();
    }
    TB_TRY(
        tb_pool_take(&instance->host, 1, subject->implementation->state_bytes, &instance->state));
    const int threads = use_threads_of(instance);
    const tb_status status = subject->implementation->setup(&instance->context, instance->state,
                                                            subject->axes, &problem->arrays);
    run_use_threads(threads);
    return status == TB_OK ? ask_whether_it_overwrites(instance) : status;
}

void run_instance_assume(run_instance *instance, const run_case *subject,
                         const run_problem *problem) {
    instance->subject = *subject;
    instance->problem = problem;
    instance->fingerprint = fingerprint_problem(instance);
    tb_arrays_release(&instance->output); // Its shapes may depend on the problem's numbers.
    instance->wants_details = false;      // A sampled truth has none.
}

tb_status run_instance_load(run_instance *instance, const run_case *subject,
                            const run_problem *problem) {
    run_instance_assume(instance, subject, problem);
    const int threads = use_threads_of(instance);
    const tb_status status = subject->implementation->load(&instance->context, instance->state,
                                                           subject->axes, &problem->arrays);
    run_use_threads(threads);
    return status;
}

tb_status run_instance_poison(run_instance *instance) {
    return call(instance, instance->subject.implementation->poison);
}

tb_status run_instance_restore(run_instance *instance) {
    if (!instance->is_spoilt)
        return TB_OK;
    instance->is_spoilt = false;
    return call(instance, instance->subject.implementation->restore);
}

static tb_status run_once(run_instance *instance) {
    TB_TRY(run_instance_restore(instance));
    instance->is_spoilt = instance->overwrites;
    return instance->subject.implementation->run(&instance->context, instance->state);
}

tb_status run_instance_run(run_instance *instance, int64_t count) {
    const int threads = use_threads_of(instance);
    tb_status status = TB_OK;
    for (int64_t i = 0; i < count && status == TB_OK; i++)
        status = run_once(instance);
    run_use_threads(threads);
    return status;
}

static tb_status shape_output(run_instance *instance) {
    const tb_benchmark *benchmark = instance->subject.benchmark;
    const tb_arrays *problem = &instance->problem->arrays;
    TB_TRY(benchmark->shape_output(instance->subject.axes, problem, &instance->output));
    return instance->wants_details && benchmark->shape_details
               ? benchmark->shape_details(problem, &instance->output)
               : TB_OK;
}

tb_status run_instance_clear_output(run_instance *instance) {
    const tb_arrays *output = &instance->output;
    if (output->count == 0)
        TB_TRY(shape_output(instance));
    for (int i = 0; i < output->count; i++) // All bits set is a NaN.
        TB_TRY(tb_host_memory.fill(output->items[i].data, 0xff, tb_array_bytes(&output->items[i])));
    return TB_OK;
}

tb_status run_instance_collect(run_instance *instance) {
    if (run_on_gpu(instance))
        TB_TRY(gpu_wait());
    const int threads = use_threads_of(instance);
    const tb_status status = instance->subject.implementation->fetch(
        &instance->context, instance->state, &instance->output, instance->answer);
    run_use_threads(threads);
    return status;
}

tb_status run_instance_fetch(run_instance *instance) {
    TB_TRY(run_instance_clear_output(instance));
    return run_instance_collect(instance);
}

tb_status run_instance_produce(run_instance *instance) {
    TB_TRY(run_instance_poison(instance));
    TB_TRY(run_instance_run(instance, 1));
    return run_instance_fetch(instance);
}

tb_status run_instance_check_memory(run_instance *instance) {
    if (fingerprint_problem(instance) != instance->fingerprint)
        return TB_FAIL(TB_SYSTEM_ERROR, "it wrote to the problem's arrays; work on a copy");
    const tb_pool *const pools[] = {&instance->host, &instance->device, &instance->output.pool};
    tb_status status = TB_OK;
    for (int i = 0; i < TB_COUNT(pools) && status == TB_OK; i++)
        status = tb_pool_check_guards(pools[i]);
    instance->overran = status == TB_NO_ANSWER;
    if (instance->overran)
        tb_set_reason("%s; usually the last vector or block of threads has no mask, or a size or "
                      "an index is off",
                      tb_reason());
    return status;
}

static tb_trial trial_of(const run_instance *instance, const tb_arrays *truth) {
    return (tb_trial){instance->subject.axes, &instance->problem->arrays, truth, &instance->output,
                      instance->answer};
}

tb_work run_instance_count(const run_instance *instance) {
    const tb_trial trial = trial_of(instance, &instance->problem->truth);
    return instance->subject.benchmark->count(&trial);
}

// Each check becomes that of the rank on which it came closest to failing.
static void take_worst_of_ranks(tb_verdict *verdict) {
    const tb_communicator *ranks = tb_ranks();
    for (tb_check *check = verdict->checks;
         check < verdict->checks + verdict->count && ranks->size > 1; check++) {
        tb_check *all = tb_gather(ranks, check, sizeof *check);
        int worst = 0;
        for (int rank = 1; rank < ranks->size; rank++)
            if (tb_share_of_tolerance(&all[rank]) > tb_share_of_tolerance(&all[worst]))
                worst = rank;
        all[worst].advice = check->advice; // Another process's address means nothing here.
        *check = all[worst];
        check->where =
            *check->where.text ? tb_show("rank %d's %s", worst, check->where.text) : check->where;
        free(all);
    }
}

tb_status run_instance_judge(const run_instance *instance, const tb_arrays *truth, double tolerance,
                             tb_verdict *verdict) {
    const tb_trial trial = trial_of(instance, truth);
    *verdict = (tb_verdict){.checked_against = "oracle"};
    TB_TRY(instance->subject.benchmark->judge(&trial, verdict));
    if (verdict->count == 0)
        return TB_FAIL(TB_SYSTEM_ERROR, "the benchmark made no check");
    take_worst_of_ranks(verdict);
    for (int i = 0, count = verdict->count; i < count && isfinite(tolerance); i++) {
        tb_check own = verdict->checks[i];
        own.name = tb_show("%s, by --tolerance", own.name.text);
        own.tolerance = tolerance;
        own.advice = NULL;
        if (own.is_norm)
            tb_verdict_add(verdict, own);
    }
    return TB_OK;
}

void run_instance_close(run_instance *instance) {
    if (instance->state && instance->subject.implementation->teardown)
        instance->subject.implementation->teardown(instance->state);
    tb_arrays_release(&instance->output);
    tb_pool_release(&instance->device);
    tb_pool_release(&instance->host);

    *instance = (run_instance){.overran = instance->overran};
}
