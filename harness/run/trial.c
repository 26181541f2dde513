#include "harness/run/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/npy.h"
#include "harness/results/statistics.h"
#include "harness/run/copies.h"
#include "harness/run/energy.h"
#include "harness/run/guards.h"
#include "harness/run/plugins.h"
#include "harness/run/sampling.h"
#include "harness/run/stopwatch.h"

typedef struct {
    const run_options *options;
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
    json_t *answer, *phases;
    char *saved_output;
    tb_work work;
    size_t peak_bytes;
    double setup_seconds, joules;
    run_samples samples;
    run_checked_outputs checked;
    run_witness witness;
} trial;

// No verdict may rest on the judged alone, so the oracle is held against the cpu implementation.
static tb_status run_twin(trial *t) {
    const run_case twin = {t->subject->benchmark,
                           run_implementation_named(t->subject->benchmark, "cpu"),
                           t->subject->axes};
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
    json_decref(t->answer);
    t->answer = json_deep_copy(t->instance.answer);
    t->work = run_instance_count(&t->instance);
    t->peak_bytes = t->instance.context.device->bytes;
    if (!t->options->save_output)
        return TB_OK;
    free(t->saved_output);
    t->saved_output = tb_format("%s/%s/%s", t->options->save_output, t->problem->name.text,
                                run_variant_name(t->subject, "-").text);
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
    json_t *warm = json_object();
    observer->record = NULL;
    t->instance.context.observer = observer;
    tb_status status = run_instance_run(&t->instance, 1);
    t->instance.context.observer = NULL;
    if (status == TB_OK)
        status = run_stopwatch_read(&t->stopwatch, warm);
    json_object_update_new(t->phases, warm);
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
    t->run_has_phases = t->stopwatch.count > 0;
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

static tb_status observe_more_runs(trial *t) {
    if (run_on_gpu(&t->instance) && t->options->energy_seconds > 0 && !t->options->cold_cache)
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
    TB_TRY(observe_more_runs(t));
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

static void describe_checks(const tb_verdict *verdict, json_t *outcome) {
    const tb_check *closest = tb_verdict_closest(verdict);
    if (!tb_verdict_passes(verdict) && *closest->where.text)
        json_object_set_new(outcome, "worst",
                            json_pack("{so so so}", "where", tb_json_string(closest->where.text),
                                      "got", tb_json_real(closest->got), "expected",
                                      tb_json_real(closest->expected)));
    tb_set_real(outcome, "error", closest->error);
    tb_set_real(outcome, "tolerance", closest->tolerance);
    tb_set_text(outcome, "checked_against", verdict->checked_against);
    for (const tb_check *check = verdict->checks; check < verdict->checks + verdict->count; check++)
        json_array_append_new(tb_json_member(outcome, "checks", json_array),
                              json_pack("{so so so}", "name", tb_json_string(check->name.text),
                                        "error", tb_json_real(check->error), "tolerance",
                                        tb_json_real(check->tolerance)));
}

static void describe_result(const trial *t, bool failed, json_t *outcome) {
    const bool later_was_wrong =
        failed && t->later_verdict.count > 0 && !tb_verdict_passes(&t->later_verdict);
    describe_checks(later_was_wrong ? &t->later_verdict : &t->verdict, outcome);
    json_object_set(outcome, "answer", t->answer);
    tb_set_integer(outcome, "peak_bytes", (int64_t)t->peak_bytes);
    if (t->work.size > 0)
        tb_set_real(outcome, "size", t->work.size);
    if (t->saved_output)
        tb_set_text(outcome, "saved_output", t->saved_output);
}

static void describe_phases(const trial *t, json_t *outcome) {
    const char *name = NULL;
    json_t *seconds = NULL;
    json_object_foreach (t->phases, name, seconds) {
        if (strncmp(name, "upload", strlen("upload")) == 0 ||
            strncmp(name, "download", strlen("download")) == 0)
            tb_set_real(outcome, "transfer_seconds",
                        tb_real(outcome, "transfer_seconds") + json_number_value(seconds));
    }
    if (json_object_size(t->phases))
        json_object_set(outcome, "phases", t->phases);
}

static void describe_guards(const trial *t, json_t *outcome) {
    tb_set_integer(outcome, "checked_runs", t->checked.count);
    json_object_set_new(outcome, "bit_for_bit", json_boolean(t->checked.bit_for_bit));
    if (t->witness.kind) {
        tb_set_text(outcome, "witness", t->witness.kind);
        tb_set_real(outcome, "witness_seconds", t->witness.seconds);
    }
}

static void describe_times(const trial *t, json_t *outcome) {
    const tb_work work = t->work;
    const tb_device device = t->subject->implementation->device;
    const results_interval interval = results_median(t->samples.seconds, (size_t)t->samples.count);
    json_t *seconds = results_interval_json(interval);
    tb_set_integer(seconds, "batch", t->samples.batch);
    for (int i = 0; i < t->samples.count; i++)
        json_array_append_new(tb_json_member(seconds, "samples", json_array),
                              tb_json_real(t->samples.seconds[i]));
    json_object_set_new(outcome, "seconds", seconds);
    tb_set_real(outcome, "setup_seconds", t->setup_seconds);
    describe_phases(t, outcome);
    tb_set_real(outcome, "gflops", 1e-9 * work.flops / interval.median);
    tb_set_real(outcome, "gbytes_per_second", 1e-9 * work.bytes / interval.median);
    if (work.model_bytes > 0)
        tb_set_real(outcome, "model_gbytes_per_second", 1e-9 * work.model_bytes / interval.median);
    if (t->joules > 0)
        tb_set_real(outcome, "joules", t->joules);
    const bool cached = !t->options->cold_cache && work.footprint_bytes > 0 &&
                        work.footprint_bytes <= run_cache_bytes(device);
    json_object_set_new(outcome, "fits_in_cache", json_boolean(cached));
    if (device == TB_GPU)
        tb_set_integer(outcome, "throttled_samples", t->samples.throttled);
    describe_guards(t, outcome);
}

// That of a case in which nothing was found wrong.
static json_t *clean_outcome(const trial *t) {
    const char *doubt =
        *t->verdict.unconfirmed ? t->verdict.unconfirmed : t->later_verdict.unconfirmed;
    json_t *outcome = json_pack("{ss}", "status", *doubt ? "unconfirmed" : "pass");
    if (*doubt)
        tb_set_text(outcome, "reason", doubt);
    return outcome;
}

static json_t *describe(const trial *t, tb_status status) {
    json_t *outcome = status == TB_OK ? clean_outcome(t) : run_outcome_of(status, tb_reason());
    if (status == TB_NO_ANSWER && (t->instance.overran || t->guard))
        tb_set_text(outcome, "guard", t->instance.overran ? "guard bytes" : t->guard);
    if ((status == TB_OK || status == TB_NO_ANSWER) && t->answer)
        describe_result(t, status != TB_OK, outcome);
    if (status == TB_OK && t->options->timed)
        describe_times(t, outcome);
    if (json_object_size(t->stopwatch.series))
        json_object_set(outcome, "series", t->stopwatch.series);
    return outcome;
}

json_t *run_trial(const run_case *subject, const run_problem *problem, const run_options *options) {
    trial *t = tb_resize(NULL, 1, sizeof *t);
    *t = (trial){.options = options,
                 .subject = subject,
                 .problem = problem,
                 .timer.instance = &t->instance,
                 .phases = json_object()};
    run_stopwatch_start(&t->stopwatch, subject->implementation->device);
    tb_set_reason("it failed, and gave no reason");
    run_watch_axes(subject);
    json_t *outcome = describe(t, tb_end_watch(perform(t)));
    run_instance_close(&t->instance);
    run_instance_close(&t->twin);
    run_timer_release(&t->timer);
    run_stopwatch_release(&t->stopwatch);
    tb_pool_release(&t->pool);
    json_decref(t->answer);
    json_decref(t->phases);
    free(t->saved_output);
    free(t);
    return outcome;
}
