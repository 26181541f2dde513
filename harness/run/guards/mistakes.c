#include "harness/run/guards/mistakes.h"

#include <math.h>
#include <pthread.h>

#include "core/base/random.h"
#include "harness/plugins/load.h"
#include "harness/run/trial.h"

// The problem: y is x after STEPS square roots. That is far slower than copying y.
enum { LENGTH = 1000, STEPS = 100 };

static void compute(const double *x, double *y, int count) {
    for (int i = 0; i < count; i++) {
        y[i] = x[i];
        for (int step = 0; step < STEPS; step++)
            y[i] = sqrt(y[i] * y[i] + 1);
    }
}

static tb_status build(const tb_values *axes, tb_arrays *problem) {
    double *x = NULL;
    TB_TRY(tb_arrays_add(problem, (tb_array){.name = "x", .shape = {LENGTH}}, &x));
    tb_random random = tb_random_stream((uint64_t)tb_integer(axes, "seed"), 0, 0);
    for (int i = 0; i < LENGTH; i++)
        x[i] = tb_random_uniform(&random);
    return TB_OK;
}

static tb_status shape_output(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    return tb_arrays_add(output, (tb_array){.name = "y", .shape = {LENGTH}}, NULL);
}

static tb_status find_truth(const tb_values *axes, const tb_arrays *problem, double seconds,
                            tb_arrays *truth) {
    TB_TRY(shape_output(axes, problem, truth));
    const double *x = tb_arrays_data(problem, "x");
    double *y = tb_arrays_data(truth, "y");
    for (int i = 0; i < LENGTH; i++)
        y[i] = sqrt(x[i] * x[i] + STEPS);
    return TB_OK;
}

static tb_status judge(const tb_trial *trial, tb_verdict *verdict) {
    const double limit = tb_real(trial->axes, "limit");
    tb_compare(verdict, trial->output, trial->truth, "y", (tb_tolerance){limit, limit});
    return TB_OK;
}

static tb_work count(const tb_trial *trial) {
    return (tb_work){.flops = 3.0 * STEPS * LENGTH, .bytes = 16.0 * LENGTH};
}

typedef struct {
    double *x, *y, *kept;
    int64_t calls;
    bool is_wanted;
} state;

static tb_status load(const tb_context *context, void *own, const tb_values *axes,
                      const tb_arrays *problem) {
    return tb_host_memory.copy(((state *)own)->x, tb_arrays_data(problem, "x"),
                               LENGTH * sizeof(double));
}

static tb_status setup(const tb_context *context, void *own, const tb_values *axes,
                       const tb_arrays *problem) {
    state *s = own;
    TB_TRY(tb_pool_take(context->device, LENGTH, sizeof(double), &s->x));
    TB_TRY(tb_pool_take(context->device, LENGTH, sizeof(double), &s->y));
    TB_TRY(tb_pool_take(context->device, LENGTH, sizeof(double), &s->kept));
    return load(context, own, axes, problem);
}

static tb_status poison(const tb_context *context, void *own) {
    return tb_poison(context, ((state *)own)->y, LENGTH * sizeof(double));
}

static tb_status run(const tb_context *context, void *own) {
    compute(((state *)own)->x, ((state *)own)->y, LENGTH);
    return TB_OK;
}

static tb_status fetch(const tb_context *context, void *own, const tb_arrays *output,
                       tb_values *answer) {
    return tb_host_memory.copy(output->items->data, ((state *)own)->y, LENGTH * sizeof(double));
}

static tb_status hand_on_kept(const tb_context *context, void *own) {
    return tb_host_memory.copy(((state *)own)->y, ((state *)own)->kept, LENGTH * sizeof(double));
}

// These two do an eighth of the work each time, so that the floor does not catch them first.
static tb_status keep_result(const tb_context *context, void *own) {
    state *s = own;
    if (s->calls++ == 0)
        compute(s->x, s->kept, LENGTH);
    compute(s->x, s->y, LENGTH / 8);
    return hand_on_kept(context, own);
}

static tb_status skip_what_is_there(const tb_context *context, void *own) {
    const state *s = own;
    compute(s->x, s->y, isnan(s->y[LENGTH - 1]) ? LENGTH : LENGTH / 8);
    return TB_OK;
}

static tb_status work_in_setup(const tb_context *context, void *own, const tb_values *axes,
                               const tb_arrays *problem) {
    TB_TRY(setup(context, own, axes, problem));
    compute(((state *)own)->x, ((state *)own)->kept, LENGTH);
    return TB_OK;
}

static tb_status work_only_once(const tb_context *context, void *own) {
    return ((state *)own)->calls++ ? TB_OK : run(context, own);
}

static tb_status note_wish(const tb_context *context, void *own) {
    ((state *)own)->is_wanted = true;
    return TB_OK;
}

static tb_status work_in_fetch(const tb_context *context, void *own, const tb_arrays *output,
                               tb_values *answer) {
    state *s = own;
    TB_TRY(s->is_wanted ? run(context, own) : TB_OK);
    s->is_wanted = false;
    return fetch(context, own, output, answer);
}

enum { REPEATS = 20 }; // So that starting a thread counts for little.

static void *repeat_into_kept(void *own) {
    for (int i = 0; i < REPEATS; i++)
        compute(((state *)own)->x, ((state *)own)->kept, LENGTH);
    return NULL;
}

static tb_status use_two_threads(const tb_context *context, void *own) {
    pthread_t other;
    if (pthread_create(&other, NULL, repeat_into_kept, own) != 0)
        return TB_FAIL(TB_SYSTEM_ERROR, "cannot start a thread");
    for (int i = 0; i < REPEATS; i++)
        run(context, own);
    pthread_join(other, NULL);
    return TB_OK;
}

static tb_status overrun(const tb_context *context, void *own) {
    ((state *)own)->y[LENGTH] = 1;
    return run(context, own);
}

// It is wrong in the fourth run that follows a poison, which the samples never are.
static tb_status fail_now_and_then(const tb_context *context, void *own) {
    state *s = own;
    const bool slips = isnan(s->y[0]) && ++s->calls == 4;
    TB_TRY(run(context, own));
    s->y[17] += slips;
    return TB_OK;
}

static tb_status prepare_in_first_run(const tb_context *context, void *own) {
    if (((state *)own)->calls++ == 0)
        repeat_into_kept(own);
    return run(context, own);
}

typedef struct {
    const char *name;  // NULL for an honest implementation.
    const char *guard; // The one that must catch it; NULL if it must be unconfirmed, or pass.
    double limit;
    tb_implementation implementation;
} mistake;

#define TIGHT 1e-13
#define PLAIN .setup = setup, .fetch = fetch

static const mistake mistakes[] = {
    {NULL, NULL, TIGHT, {PLAIN, .run = run, .poison = poison, .load = load}},
    {NULL, NULL, TIGHT, {PLAIN, .run = prepare_in_first_run}},
    {"a kept result", "witness", TIGHT, {PLAIN, .run = keep_result, .load = load}},
    {"a kept result, without load", "witness", TIGHT, {PLAIN, .run = keep_result}},
    {"work skipped if the output is there",
     "witness",
     TIGHT,
     {PLAIN, .run = skip_what_is_there, .poison = poison, .load = load}},
    {"work done by setup",
     "setup",
     TIGHT,
     {.setup = work_in_setup, .run = hand_on_kept, .fetch = fetch}},
    {"work done by fetch",
     "fetch",
     TIGHT,
     {.setup = setup, .run = note_wish, .fetch = work_in_fetch}},
    {"a time under the floor", "floor", TIGHT, {PLAIN, .run = work_only_once}},
    {"a thread too many", "threads", TIGHT, {PLAIN, .run = use_two_threads}},
    {"a write beyond a block", "guard bytes", TIGHT, {PLAIN, .run = overrun}},
    {"a wrong output now and then",
     "further runs",
     TIGHT,
     {PLAIN, .run = fail_now_and_then, .poison = poison}},
    {"a check that cannot fail", NULL, 10, {PLAIN, .run = run}},
};

static const tb_axis limit_axis = {.name = "limit", .summary = "the tolerance", .kind = TB_REALS};

static const tb_benchmark roots = {
    .name = "selftest/guards",
    .axes = (const tb_axis *const[]){&limit_axis, NULL},
    .implementations =
        (const tb_implementation *const[]){
            &(const tb_implementation){.name = "cpu", .summary = "", PLAIN, .run = run}, NULL},
    .build = build,
    .truth = find_truth,
    .shape_output = shape_output,
    .judge = judge,
    .count = count,
};

static tb_status try_mistake(const tb_benchmark *benchmark, const mistake *planted,
                             run_problem *problem, run_findings *findings) {
    tb_implementation implementation = planted->implementation;
    implementation.name = "planted";
    implementation.state_bytes = sizeof(state);
    const run_case subject = {benchmark, &implementation,
                              TB_OBJECT({"limit", tb_real_value(planted->limit)},
                                        {"threads", tb_integer_value(1)},
                                        {"seed", tb_integer_value(1)})
                                  .named};
    results_options options = run_default_options();
    options.timed = true;
    TB_TRY(run_problem_load(problem, &subject, &options));
    const results_case *row = run_trial(&subject, problem, &options);
    if (planted->name)
        TB_PUSH(findings, {planted->name, planted->guard ? strcmp(row->guard, planted->guard) == 0
                                                         : row->status == RESULTS_UNCONFIRMED});
    else if (row->status != RESULTS_PASSED)
        return TB_FAIL(TB_NO_ANSWER, "an honest kernel did not pass: %s", row->reason);
    return TB_OK;
}

tb_status run_try_mistakes(const tb_catalogue *catalogue, run_findings *findings) {
    const tb_benchmark *benchmark = NULL;
    run_problem problem = {0};
    tb_status status = plugins_add_own(catalogue, &roots, &benchmark);
    for (int i = 0; i < TB_COUNT(mistakes) && status == TB_OK; i++)
        status = try_mistake(benchmark, &mistakes[i], &problem, findings);
    run_problem_release(&problem);
    return status;
}
