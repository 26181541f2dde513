// A new benchmark: running sums of random numbers.
//
//     cc -O2 -shared -fPIC $(pkg-config --cflags twinbench) prefix_sum.c -o prefix_sum.so
//     twinbench bench demo --plugin prefix_sum.so --length 1000:1000000:x10
#include <twinbench.h>

static const tb_axis length = {"length", "of the vector", TB_INTEGERS, TB_PROBLEM_AXIS,
                               "100000", .least = 2,      .most = 1e9};

static tb_status build(const tb_values *axes, tb_arrays *problem) {
    double *x = NULL;
    TB_TRY(tb_arrays_add(problem, (tb_array){"x", .shape = {tb_integer(axes, "length")}}, &x));
    tb_random random = tb_random_stream((uint64_t)tb_integer(axes, "seed"), 0, 0);
    for (int64_t i = 0, n = tb_integer(axes, "length"); i < n; i++)
        x[i] = tb_random_uniform(&random);
    return TB_OK;
}

static tb_status shape(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    return tb_arrays_add(output, (tb_array){"sums", .shape = {tb_integer(axes, "length")}}, NULL);
}

static tb_status truth(const tb_values *axes, const tb_arrays *problem, double seconds,
                       tb_arrays *out) {
    TB_TRY(shape(axes, problem, out));
    double *x = tb_arrays_data(problem, "x"), *sums = tb_arrays_data(out, "sums");
    long double sum = 0;
    for (int64_t i = 0, n = tb_integer(axes, "length"); i < n; i++)
        sums[i] = (double)(sum += x[i]);
    return TB_OK;
}

// A sum of n positive terms is off by at most n roundoffs, and the last is under twice their rms.
static tb_status judge(const tb_trial *trial, tb_verdict *verdict) {
    const double limit = tb_real(trial->axes, "length") * tb_unit_roundoff(TB_DOUBLE);
    tb_compare(verdict, trial->output, trial->truth, "sums", (tb_tolerance){limit, 2 * limit});
    return TB_OK;
}

static tb_work count(const tb_trial *trial) {
    const double n = tb_real(trial->axes, "length");
    return (tb_work){.flops = n, .bytes = 16 * n, .footprint_bytes = 16 * n, .size = n};
}

typedef struct {
    const tb_array *x;
    double *sums;
} scan;

static tb_status setup(const tb_context *c, void *state, const tb_values *axes,
                       const tb_arrays *in) {
    scan *s = state;
    s->x = tb_arrays_find(in, "x");
    return tb_pool_take(c->device, s->x->shape[0], sizeof(double), &s->sums);
}

static tb_status run(const tb_context *c, void *state) {
    const scan *s = state;
    double sum = 0;
    for (int64_t i = 0; i < s->x->shape[0]; i++)
        s->sums[i] = sum += ((const double *)s->x->data)[i];
    return TB_OK;
}

static tb_status fetch(const tb_context *c, void *state, const tb_arrays *out, tb_values *answer) {
    const scan *s = state;
    return tb_device_memory(c)->copy(out->items->data, s->sums, 8 * (size_t)s->x->shape[0]);
}

static const tb_implementation loop = {"cpu",          "one loop", .state_bytes = sizeof(scan),
                                       .setup = setup, .run = run, .fetch = fetch};
static const tb_axis *const axes[] = {&length, NULL};
static const tb_implementation *const kernels[] = {&loop, NULL};
// clang-format off
static const tb_benchmark sums = {"demo/prefix-sum", "running sums", .size_axes = "length", .axes = axes,
    .implementations = kernels, .build = build, .truth = truth, .shape_output = shape, .judge = judge, .count = count};
// clang-format on
const tb_plugin twinbench_plugin = {TB_API_VERSION, NULL, (const tb_benchmark *[]){&sums, NULL}};
