#include "harness/run/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/npy.h"
#include "harness/results/statistics.h"
#include "harness/run/energy.h"
#include "harness/run/sampling.h"
#include "harness/run/stopwatch.h"

typedef struct {
    const run_options *options;
    run_instance instance;
    run_instance witness; // Only for an oracle's own case.
    run_stopwatch stopwatch;
    json_t *phases;
    double setup_seconds, joules;
    tb_verdict verdict;
    bool run_has_phases, timed;
    run_samples samples;
} trial;

// No verdict may rest on the judged alone, so the oracle is held against the cpu implementation.
static tb_status call_witness(trial *t, const run_case *subject, const run_problem *problem) {
    const run_case twin = {subject->benchmark, run_implementation_named(subject->benchmark, "cpu"),
                           subject->axes};
    if (strcmp(subject->implementation->name, "oracle") != 0 || !twin.implementation)
        return TB_OK;
    TB_TRY(run_instance_open(&t->witness, &twin, problem, t->options->device, NULL));
    return run_instance_produce(&t->witness);
}

static tb_status judge(trial *t) {
    const bool witnessed = t->witness.output.count > 0;
    TB_TRY(run_instance_judge(&t->instance,
                              witnessed ? &t->witness.output : &t->instance.problem->truth,
                              t->options->tolerance, &t->verdict));
    if (witnessed)
        t->verdict.checked_against = "cpu";
    return TB_OK;
}

static tb_status save_output(const trial *t, json_t *outcome) {
    char *folder = tb_format("%s/%s/%s", t->options->save_output, t->instance.problem->name.text,
                             run_variant_name(&t->instance.subject, "-").text);
    const tb_status status = tb_arrays_save(&t->instance.output, folder);
    if (status == TB_OK)
        tb_set_text(outcome, "saved_output", folder);
    free(folder);
    return status;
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

// Marks and series come from the set-up and the first run. The timed runs go unobserved.
static tb_status run_first(trial *t, const run_case *subject, const run_problem *problem) {
    const double start = run_now();
    TB_TRY(run_instance_open(&t->instance, subject, problem, t->options->device,
                             &t->stopwatch.observer));
    t->setup_seconds = run_now() - start;
    t->instance.wants_details = t->options->save_output;
    TB_TRY(run_stopwatch_read(&t->stopwatch, t->phases));
    TB_TRY(run_instance_poison(&t->instance));
    TB_TRY(run_instance_run(&t->instance, 1));
    t->run_has_phases = t->stopwatch.count > 0;
    TB_TRY(run_instance_fetch(&t->instance));
    t->instance.context.observer = NULL;
    return run_stopwatch_read(&t->stopwatch, t->phases);
}

static tb_status perform(trial *t, const run_case *subject, const run_problem *problem) {
    TB_TRY(call_witness(t, subject, problem));
    TB_TRY(run_first(t, subject, problem));
    TB_TRY(judge(t));
    if (!t->options->timed || !tb_verdict_passes(&t->verdict))
        return TB_OK;

    TB_TRY(run_instance_poison(&t->instance));
    TB_TRY(run_sample(&t->instance, t->options, &t->samples));
    if (subject->implementation->device == TB_GPU && t->options->energy_seconds > 0 &&
        !t->options->cold_cache)
        TB_TRY(run_meter_energy(&t->instance, t->samples.batch, t->options->energy_seconds,
                                &t->joules));
    TB_TRY(run_instance_fetch(&t->instance));
    t->timed = true;
    TB_TRY(judge(t));
    return t->run_has_phases ? time_warm_phases(t) : TB_OK;
}

static void describe_failure(const trial *t, const tb_check *check, json_t *outcome) {
    // The sign of a NaN means nothing, and differs between processors.
    char *reason =
        tb_format("%s%s: the error %.3g is over the tolerance %.3g%s%s",
                  t->timed ? "after timing, " : "", check->name.text, fabs(check->error),
                  check->tolerance, check->advice ? "; " : "", check->advice ? check->advice : "");
    tb_set_text(outcome, "reason", reason);
    free(reason);
    if (*check->where.text)
        json_object_set_new(outcome, "worst",
                            json_pack("{so so so}", "where", tb_json_string(check->where.text),
                                      "got", tb_json_real(check->got), "expected",
                                      tb_json_real(check->expected)));
}

static void describe_verdict(const trial *t, json_t *outcome) {
    const tb_verdict *verdict = &t->verdict;
    const tb_check *closest = tb_verdict_closest(verdict);
    tb_set_text(outcome, "status", tb_verdict_passes(verdict) ? "pass" : "fail");
    if (!tb_verdict_passes(verdict)) {
        describe_failure(t, closest, outcome);
    } else if (*verdict->unconfirmed) {
        tb_set_text(outcome, "status", "unconfirmed");
        tb_set_text(outcome, "reason", verdict->unconfirmed);
    }
    tb_set_real(outcome, "error", closest->error);
    tb_set_real(outcome, "tolerance", closest->tolerance);
    tb_set_text(outcome, "checked_against", verdict->checked_against);
    for (const tb_check *check = verdict->checks; check < verdict->checks + verdict->count; check++)
        json_array_append_new(tb_json_member(outcome, "checks", json_array),
                              json_pack("{so so so}", "name", tb_json_string(check->name.text),
                                        "error", tb_json_real(check->error), "tolerance",
                                        tb_json_real(check->tolerance)));
    json_object_set(outcome, "answer", t->instance.answer);
    tb_set_integer(outcome, "peak_bytes", (int64_t)t->instance.context.device->bytes);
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

static void describe_times(const trial *t, tb_work work, json_t *outcome) {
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
                        work.footprint_bytes <= run_cache_bytes(&t->instance);
    json_object_set_new(outcome, "fits_in_cache", json_boolean(cached));
    if (t->instance.subject.implementation->device == TB_GPU)
        tb_set_integer(outcome, "throttled_samples", t->samples.throttled);
}

static void describe(const trial *t, json_t *outcome) {
    const run_instance *instance = &t->instance;
    const tb_trial finished = {instance->subject.axes, &instance->problem->arrays,
                               &instance->problem->truth, &instance->output, instance->answer};
    const tb_work work = instance->subject.benchmark->count(&finished);
    describe_verdict(t, outcome);
    if (work.size > 0)
        tb_set_real(outcome, "size", work.size);
    if (t->timed && tb_verdict_passes(&t->verdict))
        describe_times(t, work, outcome);
}

json_t *run_trial(const run_case *subject, const run_problem *problem, const run_options *options) {
    trial *t = tb_resize(NULL, 1, sizeof *t);
    *t = (trial){.options = options, .phases = json_object()};
    run_stopwatch_start(&t->stopwatch, subject->implementation->device);
    tb_set_reason("it failed, and gave no reason");
    tb_status status = perform(t, subject, problem);
    json_t *outcome = json_object();
    if (status == TB_OK && options->save_output)
        status = save_output(t, outcome);
    if (status == TB_OK)
        describe(t, outcome);
    else
        json_object_update_new(outcome, run_outcome_of(status, tb_reason()));
    if (json_object_size(t->stopwatch.series))
        json_object_set(outcome, "series", t->stopwatch.series);
    run_instance_close(&t->instance);
    run_instance_close(&t->witness);
    run_stopwatch_release(&t->stopwatch);
    json_decref(t->phases);
    free(t);
    return outcome;
}
