#include "harness/run/plan.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "harness/results/cases.h"
#include "harness/run/axes.h"
#include "harness/run/case.h"
#include "harness/run/plugins.h"
#include "harness/run/rehearsal.h"

enum { MOST_CASES = 100000 };

typedef struct {
    const run_request *request;
    const tb_benchmark *benchmark;
    const tb_implementation *implementation;
    json_t *values;   // From each axis to the array of its values.
    json_t *problems; // From each problem's name to an object from case keys to records.
    int combinations;
    const tb_implementation *hung; // Over a case; it gets no more of our patience.
} planner;

// The same axes in the benchmark's order, whichever of them `resolve` added.
static json_t *in_order(const tb_benchmark *benchmark, const json_t *axes) {
    json_t *ordered = json_object();
    const tb_axis *axis = NULL;
    for (int i = 0; (axis = run_axis_at(benchmark, i)); i++)
        if (tb_has(axes, axis->name))
            json_object_set(ordered, axis->name, json_object_get(axes, axis->name));
    return ordered;
}

// The calls that planning and admission make in this process.
static void try_to_plan(const void *trial) {
    const run_case *subject = trial;
    const tb_device device = subject->implementation->device;
    if (subject->benchmark->resolve && subject->benchmark->resolve(subject->axes, device) != TB_OK)
        return;
    if (subject->implementation->supports)
        subject->implementation->supports(subject->axes);
    subject->benchmark->needs(subject->axes, device);
}

// New members for the record of a case that is settled before it has all its axes.
static json_t *unplanned(tb_status status, const char *reason) {
    json_t *outcome = run_outcome_of(status, reason);
    json_object_set_new(outcome, "unplanned", json_true());
    return outcome;
}

// Those of a case over which a plug-in crashes or hangs, or NULL.
static json_t *find_trouble(planner *p, const run_case *subject) {
    if (p->hung == subject->implementation)
        return unplanned(TB_SYSTEM_ERROR, "the plug-in hung, while an earlier case was planned");
    if (!run_is_from_plugin(subject) || run_rehearse(try_to_plan, subject) == TB_OK)
        return NULL;
    p->hung = strcmp(tb_reason(), RUN_HUNG) == 0 ? subject->implementation : NULL;
    return unplanned(TB_SYSTEM_ERROR,
                     tb_show("the plug-in %s, while the case was planned", tb_reason()).text);
}

// Planning's calls are made once more here, where a misspelt axis can be reported.
static tb_status check_axis_reads(const planner *p, const json_t *chosen) {
    const run_case subject = {p->benchmark, p->implementation, json_deep_copy(chosen)};
    run_watch_axes(&subject);
    if (run_is_from_plugin(&subject))
        try_to_plan(&subject);
    json_decref(subject.axes);
    return tb_end_watch(TB_OK);
}

// By default, the ranks share the threads out.
static void share_threads(const planner *p, json_t *axes) {
    const int64_t ranks = tb_integer(axes, "ranks"), threads = tb_integer(axes, "threads");
    if (ranks > 1 && threads > 0 && !tb_has(p->request->given, "threads"))
        tb_set_integer(axes, "threads", threads > ranks ? threads / ranks : 1);
}

static tb_status add_case(planner *p, json_t *chosen) {
    if (++p->combinations > MOST_CASES)
        return TB_FAIL(TB_BAD_INPUT, "the axes cross into more than %d cases", MOST_CASES);
    json_t *axes = json_copy(chosen),
           *trouble = find_trouble(p, &(run_case){p->benchmark, p->implementation, axes});
    share_threads(p, axes);
    tb_status status = trouble ? TB_OK : check_axis_reads(p, axes);
    if (status == TB_OK && !trouble && p->benchmark->resolve)
        status = p->benchmark->resolve(axes, p->implementation->device);
    if (status == TB_UNSUPPORTED) {
        trouble = unplanned(status, tb_reason());
        status = TB_OK;
    }
    if (status == TB_OK) {
        const run_case subject = {p->benchmark, p->implementation, in_order(p->benchmark, axes)};
        json_t *record = run_case_record(&subject);
        json_object_update(record, trouble);
        char *key = results_case_key(record);
        json_object_set_new(
            tb_json_member(p->problems, run_problem_name(&subject).text, json_object), key, record);
        free(key);
        json_decref(subject.axes);
    }
    json_decref(trouble);
    json_decref(axes);
    return status;
}

static bool applies(const planner *p, const tb_axis *axis, const json_t *chosen) {
    if (axis == &run_threads_axis)
        return p->implementation->device == TB_CPU;
    return !axis->applies || axis->applies(chosen);
}

// Tries every value of the axes from number `next` on. It recurses once for each axis.
static tb_status cross(planner *p, int next, json_t *chosen) { // NOLINT(misc-no-recursion)
    const tb_axis *axis = run_axis_at(p->benchmark, next);
    if (!axis)
        return add_case(p, chosen);
    const json_t *values = json_object_get(p->values, axis->name);
    if (json_array_size(values) == 0 || !applies(p, axis, chosen))
        return cross(p, next + 1, chosen);
    for (size_t i = 0; i < json_array_size(values); i++) {
        json_object_set(chosen, axis->name, json_array_get(values, i));
        TB_TRY(cross(p, next + 1, chosen));
    }
    json_object_del(chosen, axis->name);
    return TB_OK;
}

// `settings` holds the texts of the preset and, over those, of the user.
static tb_status choose_values(planner *p, const json_t *settings) {
    const tb_axis *axis = NULL;
    for (int i = 0; (axis = run_axis_at(p->benchmark, i)); i++) {
        json_t *values = tb_json_member(p->values, axis->name, json_array);
        const json_t *texts = json_object_get(settings, axis->name);
        for (size_t k = 0; k < json_array_size(texts); k++)
            TB_TRY(run_parse_values(axis, json_string_value(json_array_get(texts, k)), values));
        if (!texts && axis->fallback)
            TB_TRY(run_parse_values(axis, axis->fallback, values));
        if (!texts && axis == &run_threads_axis)
            json_array_append_new(values, json_integer(omp_get_max_threads()));
    }
    return TB_OK;
}

static tb_status plan_problems(planner *p, const char *problems, const char *variants) {
    json_t *settings = run_parse_settings(variants);
    json_object_update_new(settings, run_parse_settings(problems));
    json_object_update(settings, p->request->given);
    p->values = json_object();
    tb_status status = choose_values(p, settings);
    for (int i = 0; status == TB_OK && (p->implementation = p->benchmark->implementations[i]);
         i++) {
        json_t *chosen = json_pack("{ss}", "impl", p->implementation->name);
        if (run_selects_implementation(p->request, p->implementation))
            status = cross(p, 0, chosen);
        json_decref(chosen);
    }
    json_decref(p->values);
    json_decref(settings);
    return status;
}

// The seed is left out: another seed gives the same problems with other numbers.
static bool names_a_problem_axis(const planner *p) {
    for (const tb_axis *const *axis = p->benchmark->axes; *axis; axis++)
        if ((*axis)->role == TB_PROBLEM_AXIS && json_object_get(p->request->given, (*axis)->name))
            return true;
    return false;
}

static tb_status plan_benchmark(planner *p) {
    const char *name = p->request->preset;
    const tb_preset *preset = strcmp(name, "full") == 0    ? &p->benchmark->full
                              : strcmp(name, "quick") == 0 ? &p->benchmark->quick
                                                           : &p->benchmark->selftest;
    if (names_a_problem_axis(p))
        return plan_problems(p, "", preset->variants);
    for (const char *const *problems = preset->problems; *problems; problems++)
        TB_TRY(plan_problems(p, *problems, preset->variants));
    return TB_OK;
}

tb_status run_plan(const run_request *request, json_t *plan) {
    planner p = {.request = request, .problems = json_object()};
    tb_status status = TB_OK;
    for (int i = 0; status == TB_OK && (p.benchmark = request->catalogue->benchmarks[i]); i++)
        if (run_selects_benchmark(request, p.benchmark))
            status = plan_benchmark(&p);
    const char *problem = NULL, *key = NULL;
    json_t *cases = NULL, *record = NULL;
    json_object_foreach (p.problems, problem, cases) {
        json_object_foreach (cases, key, record)
            json_array_append(plan, record);
    }
    json_decref(p.problems);
    return status;
}
