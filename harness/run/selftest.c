#include "harness/run/selftest.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"
#include "harness/run/instance.h"

typedef struct {
    double *values;
    int64_t length;
    double rms;
    tb_random random;
} victim;

// A random entry that is at least `distance` from `value`, or -1.
static int64_t pick(victim *v, double value, double distance) {
    const int64_t start = (int64_t)(tb_random_bits(&v->random) % (uint64_t)v->length);
    for (int64_t i = 0; i < v->length; i++)
        if (fabs(v->values[(start + i) % v->length] - value) >= distance)
            return (start + i) % v->length;
    return -1;
}

// Each of these returns whether it could change anything.

static bool plant_wrong_element(victim *v) {
    v->values[pick(v, 0, 0)] += v->rms / 4;
    return v->rms > 0;
}

static bool plant_flipped_sign(victim *v) {
    v->values[pick(v, 0, v->rms / 4)] *= -1;
    return v->rms > 0;
}

static bool plant_nan(victim *v) {
    v->values[pick(v, 0, 0)] = NAN;
    return true;
}

// Zeros, as in fresh memory: the harder case, since outputs start as NaN.
static bool plant_unwritten_tail(victim *v) {
    const int64_t count = v->length / 256 + 1;
    memset(v->values + v->length - count, 0, (size_t)count * sizeof *v->values);
    return true;
}

static bool plant_swapped_entries(victim *v) {
    const int64_t first = pick(v, 0, 0), second = pick(v, v->values[first], v->rms / 4);
    if (second < 0)
        return false;
    const double kept = v->values[first];
    v->values[first] = v->values[second];
    v->values[second] = kept;
    return true;
}

static bool plant_single_as_double(victim *v) {
    for (int64_t i = 0; i < v->length; i++)
        v->values[i] = (float)v->values[i];
    return true;
}

typedef struct {
    unsigned flag;
    const char *name;
    bool (*plant)(victim *v);
} fault;

static const fault faults[] = {
    {TB_FAULT_WRONG_ELEMENT, "one wrong element", plant_wrong_element},
    {TB_FAULT_FLIPPED_SIGN, "a flipped sign", plant_flipped_sign},
    {TB_FAULT_NAN, "a NaN", plant_nan},
    {TB_FAULT_UNWRITTEN_TAIL, "an unwritten tail", plant_unwritten_tail},
    {TB_FAULT_SWAPPED_ENTRIES, "two swapped entries", plant_swapped_entries},
    {TB_FAULT_SINGLE_AS_DOUBLE, "single passed off as double", plant_single_as_double},
};

static tb_status passes(const run_instance *instance, bool *passed) {
    tb_verdict verdict;
    TB_TRY(run_instance_judge(instance, &instance->problem->truth, INFINITY, &verdict));
    *passed = tb_verdict_passes(&verdict);
    return TB_OK;
}

static victim victim_of(const tb_array *array, const run_case *subject, unsigned flag) {
    victim v = {.values = array->data,
                .length = tb_array_length(array),
                .random = tb_random_stream((uint64_t)tb_integer(subject->axes, "seed"), flag, 0)};
    for (int64_t i = 0; i < v.length; i++)
        v.rms += v.values[i] * v.values[i];
    v.rms = sqrt(v.rms / (double)v.length);
    return v;
}

static tb_status try_fault(run_instance *instance, const fault *planted, run_findings *findings) {
    bool is_planted = false, is_caught = true;
    for (int i = 0; i < instance->output.count; i++) {
        // A certificate is evidence and no answer. A fault in it leaves the answer right.
        if (instance->output.items[i].type != TB_FLOAT64 ||
            strcmp(instance->output.items[i].name, "certificate") == 0)
            continue;
        TB_TRY(run_instance_fetch(instance));
        victim v = victim_of(&instance->output.items[i], &instance->subject, planted->flag);
        if (!planted->plant(&v))
            continue;
        bool missed = false;
        TB_TRY(passes(instance, &missed));
        is_planted = true;
        is_caught &= !missed;
    }
    if (is_planted)
        TB_PUSH(findings, {planted->name, is_caught});
    return TB_OK;
}

static tb_status try_faults(run_instance *instance, run_findings *findings) {
    bool clean = false;
    TB_TRY(run_instance_produce(instance));
    TB_TRY(run_instance_check_memory(instance));
    TB_TRY(passes(instance, &clean));
    if (!clean)
        return TB_FAIL(TB_NO_ANSWER, "the output fails with no fault in it");
    unsigned wanted = instance->subject.benchmark->faults;
    if (!tb_is(instance->subject.axes, "precision", "double"))
        wanted &= ~(unsigned)TB_FAULT_SINGLE_AS_DOUBLE;
    for (int i = 0; i < TB_COUNT(faults); i++)
        if (wanted & faults[i].flag)
            TB_TRY(try_fault(instance, &faults[i], findings));
    return TB_OK;
}

// The implementation is given other axes than the judge.
static tb_status try_stopping_early(const run_case *subject, const run_problem *problem, int device,
                                    run_findings *findings) {
    run_case hurried = *subject;
    hurried.axes = tb_copy_values(subject->axes);
    subject->benchmark->stop_early(hurried.axes);
    run_instance instance;
    bool missed = false;
    tb_status status = run_instance_open(&instance, &hurried, problem, device, NULL);
    if (status == TB_OK)
        status = run_instance_produce(&instance);
    instance.subject.axes = subject->axes;
    if (status == TB_OK)
        status = passes(&instance, &missed);
    if (status == TB_OK)
        TB_PUSH(findings, {"a solver stopped early", !missed});
    run_instance_close(&instance);

    return status;
}

tb_status run_selftest(const run_case *subject, const run_problem *problem, int device,
                       run_findings *findings) {
    run_instance instance;
    tb_status status = run_instance_open(&instance, subject, problem, device, NULL);
    if (status == TB_OK)
        status = try_faults(&instance, findings);
    run_instance_close(&instance);
    if (status == TB_OK && subject->benchmark->stop_early)
        status = try_stopping_early(subject, problem, device, findings);
    return status;
}
