#include "harness/run/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/npy.h"
#include "harness/results/codec.h"
#include "harness/run/device_time.h"
#include "harness/run/energy.h"
#include "harness/run/guards/copies.h"
#include "harness/run/guards/guards.h"

#include "harness/run/sampling.h"
#include "harness/run/stopwatch.h"

typedef struct {
    const results_options *options;
    const run_case *subject;
    const run_problem *problem;
    run_instance instance;
    run_instance twin; // Only for an oracle's own case.
    run_stopwatch stopwatch;
    run_timer timer;
    tb_pool pool;
    bool run_has_phases;
    const char *guard; // The one at work, or NULL.

    tb_verdict verdict;       // On the timed output,
    tb_verdict later_verdict; // and on those that the guards ask for.
    tb_values *answer, *phases;
    const char *saved_output;
    tb_work work;
    size_t peak_bytes;
    double setup_seconds, device_seconds, joules;
    run_samples samples;
    run_checked_outputs checked;
    run_witness witness;
} trial;

// No verdict may rest on the judged alone, so the oracle is held against the cpu implementation.
static tb_status run_twin(trial *t) {
    const run_case twin = {t->subject->benchmark,
                           tb_implementation_named(t->subject->benchmark, "cpu"), t->subject->axes};
    if (strcmp(t->subject->implementation->name, "oracle") != 0 || !twin.implementation)
        return TB_OK;
    TB_TRY(run_instance_open(&t->twin, &twin, t->problem, t->options->device, NULL));
    return run_instance_produce(&t->twin);
}

static const tb_arrays *truth_of(const trial *t) {
    return t->twin.output.count > 0 ? &t->twin.output : &t->problem->truth;
}

// Keeps what the row needs of the instance, which the witness will change.
static tb_status keep_result(trial *t) {
    t->answer = tb_copy_values(t->instance.answer);
    t->work = run_instance_count(&t->instance);
    t->peak_bytes = t->instance.context.device->bytes;
    if (!t->options->save_output)
        return TB_OK;
    t->saved_output = tb_sprintf("%s/%s/%s", t->options->save_output, t->problem->name.text,
                                 run_variant_name(t->subject, "-"));
    return tb_arrays_save(&t->instance.output, t->saved_output);
}

// An output with the same bits as the first has had its checks.
static tb_status check_output(trial *t, const char *when) {
    TB_TRY(run_instance_check_memory(&t->instance));
    if (run_count_output(&t->instance, &t->checked) && t->checked.count > 1)
        return TB_OK;
    TB_TRY(run_instance_judge(&t->instance, truth_of(t), t->options->tolerance, &t->verdict));
    if (t->twin.output.count > 0)
        t->verdict.checked_against = "cpu";
    TB_TRY(keep_result(t));
    if (tb_verdict_passes(&t->verdict))
        return run_guard_checks(&t->instance, truth_of(t), t->options->tolerance, &t->verdict);
    tb_explain_failure(&t->verdict);
    return TB_FAIL(TB_NO_ANSWER, "%s%s", when, tb_reason());
}

// The first run loads kernels and fills caches, so a run's own phases are timed again when warm.
static tb_status time_warm_phases(trial *t) {
    tb_observer *observer = &t->stopwatch.observer;
    tb_values *warm = tb_new_values();
    observer->record = NULL;
    t->instance.context.observer = observer;
    tb_status status = run_instance_run(&t->instance, 1);
    t->instance.context.observer = NULL;
    if (status == TB_OK)
        status = run_stopwatch_read(&t->stopwatch, warm);
    TB_EACH (phase, warm->members)
        tb_put(t->phases, phase.name, phase.value);
    return status;
}

static tb_status set_up(trial *t) {
    const double start = run_now();
    TB_TRY(run_instance_open(&t->instance, t->subject, t->problem, t->options->device,
                             &t->stopwatch.observer));
    t->setup_seconds = run_now() - start;
    t->instance.wants_details = t->options->save_output;
    TB_TRY(run_stopwatch_read(&t->stopwatch, t->phases));
    return run_instance_poison(&t->instance);
}

// Marks and series come from the set-up and the first run. The timed runs go unobserved.
static tb_status run_first(trial *t) {
    TB_TRY(run_instance_run(&t->instance, 1));
    t->run_has_phases = t->stopwatch.marks.count > 0;
    TB_TRY(run_instance_fetch(&t->instance));
    t->instance.context.observer = NULL;
    TB_TRY(run_stopwatch_read(&t->stopwatch, t->phases));
    return check_output(t, "");
}

static tb_status sample(trial *t, run_processor_time *used, run_fetch_times *fetches) {
    TB_TRY(run_instance_poison(&t->instance));
    TB_TRY(run_instance_clear_output(&t->instance));
    const run_processor_time start = run_processor_time_since((run_processor_time){0});
    TB_TRY(run_sample(&t->timer, t->options, &t->samples));
    *used = run_processor_time_since(start);
    TB_TRY(run_fetch_twice(&t->instance, fetches));
    return check_output(t, "after timing, ");
}

static tb_status observe_more_runs(trial *t, double run_seconds) {
    const bool warm_gpu = run_on_gpu(&t->instance) && !t->options->cold_cache;
    if (warm_gpu && t->instance.from_plugin && run_seconds < 1e-3)
        TB_TRY(run_time_on_device(&t->instance, run_seconds, &t->device_seconds));
    if (warm_gpu && t->options->energy_seconds > 0 && !t->instance.overwrites)
        TB_TRY(run_meter_energy(&t->instance, t->samples.batch, t->options->energy_seconds,
                                &t->joules));
    return t->run_has_phases ? time_warm_phases(t) : TB_OK;
}

static tb_status time_and_guard(trial *t) {
    run_processor_time used;
    run_fetch_times fetches;
    TB_TRY(sample(t, &used, &fetches));
    const run_timed_case timed = {
        .options = t->options,
        .timer = &t->timer,
        .instance = &t->instance,
        .seconds = results_median(t->samples.seconds, (size_t)t->samples.count).median,
        .work = t->work,
        .confirmed = !*t->verdict.unconfirmed,
        .verdict = &t->later_verdict};
    TB_TRY(observe_more_runs(t, timed.seconds));
    t->guard = "fetch";
    TB_TRY(run_guard_fetch(&timed, fetches));
    t->guard = "floor";
    TB_TRY(run_guard_floor(&timed));
    t->guard = "threads";
    TB_TRY(run_guard_threads(&timed, used));
    t->guard = "further runs";
    TB_TRY(run_guard_further_runs(&timed, fetches.second_seconds, &t->checked));
    TB_TRY(run_instance_check_memory(&t->instance));
    t->guard = "witness";
    *t->later_verdict.unconfirmed = '\0';
    return t->options->measures_ceiling ? TB_OK : run_guard_witness(&timed, &t->witness);
}

static tb_status perform(trial *t) {
    run_fingerprints after_setup = {0};
    TB_TRY(run_twin(t));
    TB_TRY(set_up(t));
    if (t->options->timed && t->instance.from_plugin)
        TB_TRY(run_fingerprint_blocks(&t->instance, &t->pool, &after_setup));
    TB_TRY(run_first(t));
    if (!t->options->timed)
        return TB_OK;
    t->guard = "setup";
    TB_TRY(run_guard_setup(&t->instance, &after_setup));
    t->guard = NULL;
    return time_and_guard(t);
}

static void describe_checks(const tb_verdict *verdict, results_case *row) {
    const tb_check *closest = tb_verdict_closest(verdict);
    if (!tb_verdict_passes(verdict) && *closest->where.text)
        row->worst = (results_element){closest->where.text, closest->got, closest->expected, NULL};
    row->error = closest->error;
    row->tolerance = closest->tolerance;
    row->checked_against = tb_sprintf("%s", verdict->checked_against);
    for (const tb_check *check = verdict->checks; check < verdict->checks + verdict->count; check++)
        TB_PUSH(&row->checks, {check->name.text, check->error, .tolerance = check->tolerance});
}

static void describe_result(const trial *t, bool failed, results_case *row) {
    const bool later_was_wrong =
        failed && t->later_verdict.count > 0 && !tb_verdict_passes(&t->later_verdict);
    describe_checks(later_was_wrong ? &t->later_verdict : &t->verdict, row);
    row->answer = t->answer;
    row->peak_bytes = (double)t->peak_bytes;
    if (t->work.size > 0)
        row->size = t->work.size;
    if (t->saved_output)
        row->saved_output = t->saved_output;
}

static void describe_phases(const trial *t, results_case *row) {
    TB_EACH (phase, t->phases->members) {
        row->phases = t->phases;
        if (strncmp(phase.name, "upload", strlen("upload")) == 0 ||
            strncmp(phase.name, "download", strlen("download")) == 0)
            row->transfer_seconds = fmax(0, row->transfer_seconds) + tb_number(phase.value);
    }
}

static void describe_guards(const trial *t, results_case *row) {
    row->checked_runs = t->checked.count;
    row->bit_for_bit = t->checked.bit_for_bit ? RESULTS_YES : RESULTS_NO;
    if (t->witness.kind) {
        row->witness = t->witness.kind;
        row->witness_seconds = t->witness.seconds;
    }
}

static void describe_times(trial *t, results_case *row) {
    const tb_work work = t->work;
    const tb_device device = t->subject->implementation->device;
    const results_interval time = results_median(t->samples.seconds, (size_t)t->samples.count);
    row->seconds = (results_timing){time.median,
                                    time.low,
                                    time.high,
                                    (int)t->samples.batch,
                                    {t->samples.seconds, t->samples.count, 0},
                                    NULL};
    row->setup_seconds = t->setup_seconds;
    if (!isnan(work.flops))
        row->gflops = 1e-9 * work.flops / time.median;
    row->gbytes_per_second = 1e-9 * work.bytes / time.median;
    if (work.model_bytes > 0)
        row->model_gbytes_per_second = 1e-9 * work.model_bytes / time.median;
    if (t->device_seconds > 0)
        row->device_seconds = t->device_seconds;
    if (t->joules > 0)
        row->joules = t->joules;
    const bool cached = !t->options->cold_cache && work.footprint_bytes > 0 &&
                        work.footprint_bytes <= run_cache_bytes(device);
    row->fits_in_cache = cached ? RESULTS_YES : RESULTS_NO;
    if (device == TB_GPU)
        row->throttled_samples = t->samples.throttled;
    else if (t->samples.waiting_threads >= 0)
        row->waiting_threads = t->samples.waiting_threads;
    describe_phases(t, row);
    describe_guards(t, row);
}

// The row points into the trial, which is in the same arena.
static results_case *describe(trial *t, tb_status status) {
    results_case *row = results_new_case();
    row->reason = *t->verdict.unconfirmed ? t->verdict.unconfirmed : t->later_verdict.unconfirmed;
    row->status = *row->reason ? RESULTS_UNCONFIRMED : RESULTS_PASSED;
    row->series = t->stopwatch.series;
    if (status != TB_OK)
        run_set_trouble(row, status, tb_reason());
    if (status == TB_NO_ANSWER && (t->instance.overran || t->guard))
        row->guard = t->instance.overran ? "guard bytes" : t->guard;
    if ((status == TB_OK || status == TB_NO_ANSWER) && t->answer)
        describe_result(t, status != TB_OK, row);
    if (status == TB_OK && t->options->timed)
        describe_times(t, row);
    return row;
}

results_case *run_trial(const run_case *subject, const run_problem *problem,
                        const results_options *options) {
    trial *t = tb_alloc(1, sizeof *t);
    *t = (trial){.options = options,
                 .subject = subject,
                 .problem = problem,
                 .timer.instance = &t->instance,
                 .phases = tb_new_values()};
    run_stopwatch_start(&t->stopwatch, subject->implementation->device);
    tb_set_reason("it failed, and gave no reason");
    run_watch_axes(subject);
    results_case *row = describe(t, tb_end_watch(perform(t)));
    run_instance_close(&t->instance);
    run_instance_close(&t->twin);
    run_timer_release(&t->timer);
    tb_pool_release(&t->pool);
    return row;
}
