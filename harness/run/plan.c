#include "harness/run/plan.h"

#include <omp.h>

#include "harness/plugins/load.h"
#include "harness/plugins/probe.h"
#include "harness/plugins/python.h"
#include "harness/results/identity.h"
#include "harness/run/axes.h"
#include "harness/run/case.h"

enum { MAX_CASES = 100000 };

typedef struct {
    const run_request *request;
    const tb_benchmark *benchmark;
    const tb_implementation *implementation;
    TB_LIST(tb_value_list) values; // For each of the benchmark's axes.
    results_cases cases;           // With repeats.
    const tb_implementation *hung; // Over a case; it gets no more of our patience.
} planner;

// The same axes in the benchmark's order, whichever of them `resolve` added.
static tb_values *in_order(const tb_benchmark *benchmark, const tb_values *axes) {
    tb_values *ordered = tb_new_values();
    const tb_axis *axis = NULL;
    for (int i = 0; (axis = tb_axis_at(benchmark, i)); i++)
        tb_put(ordered, axis->name, tb_get(axes, axis->name));
    return ordered;
}

// The calls that planning and the preflight make in this process.
static void try_to_plan(const void *trial) {
    const run_case *subject = trial;
    const tb_device device = subject->implementation->device;
    if (subject->benchmark->resolve && subject->benchmark->resolve(subject->axes, device) != TB_OK)
        return;
    if (subject->implementation->supports)
        subject->implementation->supports(subject->axes);
    subject->benchmark->needs(subject->axes, device);
}

// Fails if a plug-in crashes or hangs over the case. Planning calls none of a user's Python.
static tb_status probe(planner *p, const run_case *subject) {
    if (p->hung == subject->implementation)
        return TB_FAIL(TB_SYSTEM_ERROR, "the plug-in hung, while an earlier case was planned");
    const tb_texts files = plugins_needed_by(subject->benchmark, subject->implementation);
    const tb_status status =
        plugins_count_python(files) < files.count ? plugins_probe(try_to_plan, subject) : TB_OK;
    p->hung = status == TB_NO_ANSWER ? subject->implementation : p->hung;
    return status == TB_OK ? TB_OK
                           : TB_FAIL(TB_SYSTEM_ERROR, "the plug-in %s, while the case was planned",
                                     tb_reason());
}

// A plug-in's calls are made once more here, where a misspelt axis can be reported.
static tb_status resolve(run_case subject) {
    if (run_is_from_plugin(&subject)) {
        const run_case copy = {subject.benchmark, subject.implementation,
                               tb_copy_values(subject.axes)};
        run_watch_axes(&copy);
        try_to_plan(&copy);
        TB_TRY(tb_end_watch(TB_OK));
    }
    return subject.benchmark->resolve
               ? subject.benchmark->resolve(subject.axes, subject.implementation->device)
               : TB_OK;
}

// By default, the ranks share the threads out.
static void share_threads(const planner *p, tb_values *axes) {
    const int64_t ranks = tb_integer(axes, "ranks"), threads = tb_integer(axes, "threads");
    if (ranks > 1 && threads > 0 && tb_option_texts(p->request->given, "threads").count == 0)
        tb_set_integer(axes, "threads", threads > ranks ? threads / ranks : 1);
}

// One that is settled before it has all its axes is unplanned.
static tb_status add_case(planner *p, const tb_values *chosen) {
    if (p->cases.count == MAX_CASES)
        return TB_FAIL(TB_BAD_INPUT, "the axes cross into more than %d cases", MAX_CASES);
    run_case subject = {p->benchmark, p->implementation, tb_copy_values(chosen)};
    share_threads(p, subject.axes);
    tb_status status = probe(p, &subject);
    if (status == TB_OK) {
        status = resolve(subject);
        TB_TRY(status == TB_UNSUPPORTED ? TB_OK : status);
    }
    subject.axes = in_order(p->benchmark, subject.axes);
    results_case *record = run_record_of(&subject);
    record->unplanned = status != TB_OK;
    if (record->unplanned)
        run_set_trouble(record, status, tb_reason());
    TB_PUSH(&p->cases, record);
    return TB_OK;
}

static bool applies(const planner *p, const tb_axis *axis, const tb_values *chosen) {
    if (axis == &tb_threads_axis)
        return p->implementation->device == TB_CPU;
    return !axis->applies || axis->applies(chosen);
}

// Tries every value of the axes from number `next` on. It recurses once for each axis.
static tb_status cross(planner *p, int next, tb_values *chosen) { // NOLINT(misc-no-recursion)
    if (next == p->values.count)
        return add_case(p, chosen);
    const tb_axis *axis = tb_axis_at(p->benchmark, next);
    if (p->values.items[next].count == 0 || !applies(p, axis, chosen))
        return cross(p, next + 1, chosen);
    TB_EACH (value, p->values.items[next]) {
        tb_put(chosen, axis->name, value);
        TB_TRY(cross(p, next + 1, chosen));
    }
    tb_unset(chosen, axis->name);
    return TB_OK;
}

// `settings` holds the texts of the preset and, over those, of the user.
static tb_status choose_values(planner *p, tb_options settings) {
    const tb_axis *axis = NULL;
    p->values.count = 0;
    for (int i = 0; (axis = tb_axis_at(p->benchmark, i)); i++) {
        tb_texts texts = tb_option_texts(settings, axis->name);
        tb_value_list values = {0};
        if (texts.count == 0 && axis == &tb_threads_axis)
            TB_PUSH(&values, tb_integer_value(omp_get_max_threads()));
        texts = texts.count > 0 ? texts : TB_TEXTS_OF(axis->fallback);
        TB_EACH (text, texts)
            TB_TRY(run_parse_values(axis, text, &values));
        TB_PUSH(&p->values, values);
    }
    return TB_OK;
}

static tb_status plan_problems(planner *p, const char *problems, const char *variants) {
    tb_options settings = run_parse_settings(variants);
    tb_set_options(&settings, run_parse_settings(problems));
    tb_set_options(&settings, p->request->given);
    TB_TRY(choose_values(p, settings));
    for (int i = 0; (p->implementation = p->benchmark->implementations[i]); i++)
        if (run_selects_implementation(p->request, p->implementation))
            TB_TRY(cross(p, 0, TB_OBJECT({"impl", tb_text_value(p->implementation->name)}).named));
    return TB_OK;
}

// The seed is left out: another seed gives the same problems with other numbers.
static bool names_a_problem_axis(const planner *p) {
    for (const tb_axis *const *axis = p->benchmark->axes; *axis; axis++)
        if ((*axis)->role == TB_PROBLEM_AXIS &&
            tb_option_texts(p->request->given, (*axis)->name).count > 0)
            return true;
    return false;
}

static const tb_preset *preset_named(const tb_benchmark *benchmark, const char *name) {
    if (strcmp(name, "full") == 0)
        return &benchmark->full;
    if (strcmp(name, "verify") == 0 && benchmark->verify.problems)
        return &benchmark->verify;
    return strcmp(name, "selftest") == 0 ? &benchmark->selftest : &benchmark->quick;
}

static tb_status plan_benchmark(planner *p) {
    const tb_preset *preset = preset_named(p->benchmark, p->request->preset);
    if (names_a_problem_axis(p))
        return plan_problems(p, "", preset->variants);
    for (const char *const *problems = preset->problems; *problems; problems++)
        TB_TRY(plan_problems(p, *problems, preset->variants));
    return TB_OK;
}

results_cases run_in_order_of_problems(const tb_catalogue *catalogue, results_cases cases) {
    const results_groups problems = results_group(cases, run_problem_identity, catalogue);
    results_cases ordered = {0};
    TB_EACH (problem, problems)
        TB_EXTEND(&ordered, problem);
    return ordered;
}

tb_status run_plan(const run_request *request, results_cases *plan) {
    planner p = {.request = request};
    for (int i = 0; (p.benchmark = request->catalogue->benchmarks[i]); i++)
        if (run_selects_benchmark(request, p.benchmark))
            TB_TRY(plan_benchmark(&p));
    const results_groups repeats = results_by_identity(p.cases);
    results_cases distinct = {0};
    TB_EACH (same, repeats)
        TB_PUSH(&distinct, same.items[0]);
    TB_EXTEND(plan, run_in_order_of_problems(request->catalogue, distinct));
    return TB_OK;
}
