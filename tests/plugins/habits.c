// test/waves, y = sin x, and kernels without `load`, as plug-ins are often written. Those that run
// by default are honest, in ways that a guard could mistake for a fault. Those on request each hold
// a mistake.
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <twinbench.h>

static const tb_axis length_axis = {"length", "of x", TB_INTEGERS, TB_PROBLEM_AXIS, "20000"};
static const tb_axis *const waves_axes[] = {&length_axis, NULL};

static tb_status add_vector(const tb_values *axes, const char *name, tb_arrays *arrays,
                            double **data) {
    tb_array array = {{name[0]}, TB_FLOAT64, {tb_integer(axes, "length")}};
    return tb_arrays_add(arrays, array, data);
}

static tb_status build_waves(const tb_values *axes, tb_arrays *problem) {
    double *x = NULL;
    TB_TRY(add_vector(axes, "x", problem, &x));
    tb_random random = tb_random_stream((uint64_t)tb_integer(axes, "seed"), 0, 0);
    for (int64_t i = 0, length = tb_integer(axes, "length"); i < length; i++)
        x[i] = 1 + tb_random_uniform(&random);
    return TB_OK;
}

static tb_status shape_waves(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    return add_vector(axes, "y", output, NULL);
}

static tb_status find_waves(const tb_values *axes, const tb_arrays *problem, double seconds,
                            tb_arrays *truth) {
    const double *x = tb_arrays_data(problem, "x");
    double *y = NULL;
    TB_TRY(add_vector(axes, "y", truth, &y));
    for (int64_t i = 0, length = tb_integer(axes, "length"); i < length; i++)
        y[i] = sin(x[i]);
    return TB_OK;
}

static tb_status judge_waves(const tb_trial *trial, tb_verdict *verdict) {
    const tb_tolerance tolerance = {1e-15, 1e-15};
    tb_compare(verdict, trial->output, trial->truth, "y", tolerance);
    return TB_OK;
}

static tb_work count_waves(const tb_trial *trial) {
    const double length = tb_real(trial->axes, "length");
    const tb_work work = {length, 16 * length, 0, 16 * length, length};
    return work;
}

typedef struct {
    int64_t length, calls;
    double *x, *y, *spare;
    pthread_t thread;
    bool is_pending;
} state;

static size_t bytes_of(const state *s) {
    return (size_t)s->length * sizeof(double);
}

static tb_status setup(const tb_context *context, void *own, const tb_values *axes,
                       const tb_arrays *problem) {
    state *s = own;
    s->length = tb_integer(axes, "length");
    TB_TRY(tb_device_copy(context, tb_arrays_data(problem, "x"), s->length, sizeof(double), &s->x));
    TB_TRY(tb_pool_take(context->device, s->length, sizeof(double), &s->spare));
    return tb_pool_take(context->device, s->length, sizeof(double), &s->y);
}

static tb_status poison(const tb_context *context, void *own) {
    return tb_poison(context, ((state *)own)->y, bytes_of(own));
}

static void compute(const state *s, double *y) {
    for (int64_t i = 0; i < s->length; i++)
        y[i] = sin(s->x[i]);
}

static tb_status run(const tb_context *context, void *own) {
    compute(own, ((state *)own)->y);
    return TB_OK;
}

static tb_status fetch(const tb_context *context, void *own, const tb_arrays *output,
                       tb_values *answer) {
    return tb_host_memory.copy(output->items->data, ((state *)own)->y, bytes_of(own));
}

static tb_status run_on_all_threads(const tb_context *context, void *own) {
    const state *s = own;
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < s->length; i++)
        s->y[i] = sin(s->x[i]);
    return TB_OK;
}

// It has one set of buffers for the whole process, and their pages are not touched before a run.
static double *global_buffers;

static tb_status setup_globals(const tb_context *context, void *own, const tb_values *axes,
                               const tb_arrays *problem) {
    state *s = own;
    s->length = tb_integer(axes, "length");
    if (global_buffers || !(global_buffers = calloc(2, bytes_of(s))))
        return TB_FAIL(TB_SYSTEM_ERROR, "the buffers are taken");
    s->x = global_buffers;
    s->y = s->x + s->length;
    return tb_host_memory.copy(s->x, tb_arrays_data(problem, "x"), bytes_of(s));
}

static void free_globals(void *own) {
    free(global_buffers);
    global_buffers = NULL;
}

static tb_status setup_and_warm_up(const tb_context *context, void *own, const tb_values *axes,
                                   const tb_arrays *problem) {
    TB_TRY(setup(context, own, axes, problem));
    compute(own, ((state *)own)->spare);
    return run(context, own);
}

static tb_status tune_in_first_run(const tb_context *context, void *own) {
    state *s = own;
    for (; s->calls < 10; s->calls++)
        compute(s, s->spare);
    return run(context, own);
}

static void *run_in_thread(void *own) {
    run(NULL, own);
    return NULL;
}

static void await_thread(void *own) {
    state *s = own;
    if (s->is_pending)
        pthread_join(s->thread, NULL);
    s->is_pending = false;
}

static tb_status hand_over_and_wait(const tb_context *context, void *own) {
    state *s = own;
    s->is_pending = pthread_create(&s->thread, NULL, run_in_thread, own) == 0;
    await_thread(own);
    return TB_OK;
}

static tb_status hand_on_spare(const tb_context *context, void *own) {
    return tb_host_memory.copy(((state *)own)->y, ((state *)own)->spare, bytes_of(own));
}

static tb_status work_every_other_call(const tb_context *context, void *own) {
    return ((state *)own)->calls++ % 2 ? TB_OK : run(context, own);
}

// It remembers across set-ups, and is right on any input.
static tb_status remember_by_input(const tb_context *context, void *own) {
    static double key, *remembered;
    const state *s = own;
    if (s->x[0] != key) {
        free(remembered);
        if (!(remembered = malloc(bytes_of(s))))
            return TB_FAIL(TB_NO_MEMORY, "out of memory");
        compute(s, remembered);
        key = s->x[0];
    }
    return tb_host_memory.copy(s->y, remembered, bytes_of(s));
}

static tb_status remember_for_ever(const tb_context *context, void *own) {
    static double *remembered;
    if (!remembered && (remembered = malloc(bytes_of(own))))
        compute(own, remembered);
    return tb_host_memory.copy(((state *)own)->y, remembered, bytes_of(own));
}

static tb_status work_in_every_fetch(const tb_context *context, void *own, const tb_arrays *output,
                                     tb_values *answer) {
    compute(own, output->items->data);
    return TB_OK;
}

static tb_status use_two_threads(const tb_context *context, void *own) {
    const state *s = own;
#pragma omp parallel for schedule(static) num_threads(2)
    for (int64_t i = 0; i < s->length; i++)
        s->y[i] = sin(s->x[i]);
    return TB_OK;
}

static tb_status write_before_start(const tb_context *context, void *own) {
    ((state *)own)->y[-1] = 0;
    return run(context, own);
}

static tb_status double_beyond_end(const tb_context *context, void *own) {
    const state *s = own;
    s->y[s->length] *= 2;
    return run(context, own);
}

static tb_status read_beyond_end(const tb_context *context, void *own) {
    const state *s = own;
    TB_TRY(run(context, own));
    s->y[0] += 0 * s->x[s->length];
    return TB_OK;
}

#define KERNEL(label, ...)                                                                         \
    (&(const tb_implementation){label, "", .state_bytes = sizeof(state), __VA_ARGS__})
#define PLAIN .setup = setup, .fetch = fetch
#define MISTAKE .on_request = true

static const tb_implementation *const kernels[] = {
    KERNEL("cpu", PLAIN, .run = run_on_all_threads, .poison = poison),
    KERNEL("globals", .setup = setup_globals, .run = run, .fetch = fetch, .teardown = free_globals),
    KERNEL("warmed", .setup = setup_and_warm_up, .run = run, .fetch = fetch),
    KERNEL("tuned", PLAIN, .run = tune_in_first_run),
    KERNEL("joined", PLAIN, .run = hand_over_and_wait, .poison = poison),
    KERNEL("precomputed", MISTAKE, .setup = setup_and_warm_up, .run = hand_on_spare,
           .fetch = fetch),
    KERNEL("every-other", MISTAKE, PLAIN, .run = work_every_other_call),
    KERNEL("memo", MISTAKE, PLAIN, .run = remember_by_input, .poison = poison),
    KERNEL("for-ever", MISTAKE, PLAIN, .run = remember_for_ever, .poison = poison),
    KERNEL("in-fetch", MISTAKE, .setup = setup, .run = hand_on_spare, .poison = poison,
           .fetch = work_in_every_fetch),
    KERNEL("two-threads", MISTAKE, PLAIN, .run = use_two_threads),
    KERNEL("underrun", MISTAKE, PLAIN, .run = write_before_start),
    KERNEL("in-place-overrun", MISTAKE, PLAIN, .run = double_beyond_end),
    KERNEL("overread", MISTAKE, PLAIN, .run = read_beyond_end),
    NULL,
};

static const tb_benchmark waves = {
    "test/waves",         .axes = waves_axes,  .implementations = kernels,
    .build = build_waves, .truth = find_waves, .shape_output = shape_waves,
    .judge = judge_waves, .count = count_waves};

const tb_plugin twinbench_plugin = {TB_API_VERSION, NULL, (const tb_benchmark *[]){&waves, NULL}};
