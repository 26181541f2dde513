// The harness around a toy benchmark, y = 2 x, whose implementations misbehave in known ways.
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/cli/command.h"
#include "harness/suites/suites.h"

// A length of 13 crashes the worker while it builds the problem.
static const tb_axis length_axis = {.name = "length",
                                    .summary = "entries",
                                    .kind = TB_INTEGERS,
                                    .role = TB_PROBLEM_AXIS,
                                    .fallback = "8",
                                    .least = 8,
                                    .most = 1e15};

static const tb_axis judge_axis = {.name = "judge",
                                   .summary = "how strict",
                                   .kind = TB_NAMES,
                                   .fallback = "strict",
                                   .choices = "strict,lax,unsure"};

static tb_needs needs(const tb_values *axes, tb_device device) {
    return (tb_needs){.host_bytes = 24 * tb_real(axes, "length"), .rate_kernel = "fma"};
}

static tb_status add_ramp(const tb_values *axes, tb_arrays *arrays, const char *name,
                          double slope) {
    tb_array array = {.shape = {tb_integer(axes, "length")}, .indices = "entry"};
    snprintf(array.name, sizeof array.name, "%s", name);
    double *values = NULL;
    TB_TRY(tb_arrays_add(arrays, array, &values));
    for (int64_t i = 0; i < array.shape[0]; i++)
        values[i] = slope * (double)(i + 1);
    return TB_OK;
}

// Each build is slow enough to be worth keeping, and leaves a mark in the file "builds".
static tb_status build(const tb_values *axes, tb_arrays *problem) {
    if (tb_integer(axes, "length") == 13)
        raise(SIGKILL);
    if (tb_integer(axes, "length") == 99) {
        FILE *log = fopen("builds", "a");
        fputc('x', log);
        fclose(log);
        usleep(300000);
    }
    return add_ramp(axes, problem, "x", 1);
}

static tb_status truth(const tb_values *axes, const tb_arrays *problem, double seconds,
                       tb_arrays *arrays) {
    return add_ramp(axes, arrays, "y", 2);
}

static tb_status shape_output(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    return add_ramp(axes, output, "y", 2);
}

static tb_status judge(const tb_trial *trial, tb_verdict *verdict) {
    const double limit = tb_is(trial->axes, "judge", "lax") ? 10 : 1e-15;
    tb_compare(verdict, trial->output, trial->truth, "y", (tb_tolerance){limit, limit});
    if (tb_is(trial->axes, "judge", "unsure"))
        tb_unconfirmed(verdict, "the oracle is unsure");
    return TB_OK;
}

static tb_work count(const tb_trial *trial) {
    const double length = tb_real(trial->axes, "length");
    return (tb_work){
        .flops = length, .bytes = 16 * length, .footprint_bytes = 16 * length, .size = length};
}

typedef struct {
    int64_t length, runs;
    const double *x;
    double *y;
} doubler;

static tb_status setup(const tb_context *context, void *state, const tb_values *axes,
                       const tb_arrays *problem) {
    doubler *d = state;
    *d = (doubler){.length = tb_integer(axes, "length"), .x = tb_arrays_data(problem, "x")};
    return tb_pool_take(context->host, d->length, sizeof *d->y, &d->y);
}

static tb_status poison(const tb_context *context, void *state) {
    return tb_poison(context, ((doubler *)state)->y,
                     (size_t)((doubler *)state)->length * sizeof(double));
}

static tb_status run_well(const tb_context *context, void *state) {
    doubler *d = state;
    for (int64_t i = 0; i < d->length; i++)
        d->y[i] = 2 * d->x[i];
    return TB_OK;
}

static tb_status run_wrongly(const tb_context *context, void *state) {
    run_well(context, state);
    ((doubler *)state)->y[5] = 0.25;
    return TB_OK;
}

static tb_status run_only_once(const tb_context *context, void *state) {
    return ((doubler *)state)->runs++ ? TB_OK : run_well(context, state);
}

static tb_status run_noisily(const tb_context *context, void *state) {
    puts("chatter");
    fflush(stdout);
    return run_well(context, state);
}

static tb_status crash(const tb_context *context, void *state) {
    return raise(SIGUSR1) ? TB_SYSTEM_ERROR : TB_OK;
}

static tb_status hang(const tb_context *context, void *state) {
    return pause() ? TB_SYSTEM_ERROR : TB_OK;
}

// Presses Ctrl-C, unless the file "calm" exists.
static tb_status interrupt(const tb_context *context, void *state) {
    if (access("calm", F_OK) == 0)
        return run_well(context, state);
    kill(getppid(), SIGINT);
    return hang(context, state);
}

static tb_status fetch(const tb_context *context, void *state, const tb_arrays *output,
                       tb_values *answer) {
    memcpy(tb_arrays_data(output, "y"), ((doubler *)state)->y,
           (size_t)((doubler *)state)->length * sizeof(double));
    return TB_OK;
}

static tb_status fetch_nothing(const tb_context *context, void *state, const tb_arrays *output,
                               tb_values *answer) {
    return TB_OK;
}

#define DOUBLER(label, runner, fetcher)                                                            \
    &(const tb_implementation) {                                                                   \
        .name = (label), .summary = "", .state_bytes = sizeof(doubler), .setup = setup,            \
        .poison = poison, .run = (runner), .fetch = (fetcher)                                      \
    }

static const char *const problems[] = {"length=8,16", NULL};

static const tb_benchmark doubling = {
    .name = "toy/double",
    .summary = "y = 2 x",
    .one_run = "one pass",
    .headline = "",
    .size_unit = "entries",
    .size_axes = "length",
    .throughput = "gflops",
    .axes = (const tb_axis *const[]){&length_axis, &judge_axis, NULL},
    .implementations =
        (const tb_implementation *const[]){
            DOUBLER("wrong", run_wrongly, fetch), DOUBLER("lazy", run_only_once, fetch),
            DOUBLER("mute", run_well, fetch_nothing), DOUBLER("crash", crash, fetch),
            DOUBLER("hang", hang, fetch), DOUBLER("cpu", run_well, fetch),
            DOUBLER("interrupt", interrupt, fetch), DOUBLER("noisy", run_noisily, fetch), NULL},
    .quick = {problems, ""},
    .full = {problems, ""},
    .selftest = {problems, ""},
    .faults = TB_FAULTS_OF_ARRAYS,
    .needs = needs,
    .build = build,
    .truth = truth,
    .shape_output = shape_output,
    .judge = judge,
    .count = count,
};

int main(int argc, char **argv) {
    tb_benchmark bandwidth = machine_bandwidth_benchmark;
    bandwidth.quick.variants = "megabytes=1"; // Quick, since these tests time nothing.
    const tb_benchmark *const benchmarks[] = {&doubling, &bandwidth, &machine_flops_benchmark,
                                              NULL};
    return cli_main(&(tb_catalogue){benchmarks, &bandwidth, &machine_flops_benchmark}, argc, argv);
}
