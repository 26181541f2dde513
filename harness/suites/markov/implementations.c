#include "harness/suites/markov/implementations.h"

#include <math.h>
#include <string.h>

#include "gpu/markov/backend.h"
#include "gpu/runtime/device.h"
#include "harness/suites/common.h"
#include "harness/suites/markov/axes.h"
#include "harness/suites/markov/checking.h"
#include "harness/suites/markov/problem.h"
#include "harness/suites/markov/proofs.h"
#include "harness/suites/markov/stepper.h"
#include "reference/markov/backend.h"

static tb_status supports_twin(const tb_values *axes) {
    return suites_require_double_or_single(axes, "chains are solved in double or single");
}

static tb_status supports_gpu(const tb_values *axes) {
    return tb_is(axes, "method", "gauss-seidel")
               ? TB_FAIL(TB_UNSUPPORTED, "Gauss-Seidel takes one row after another, on the CPU")
               : supports_twin(axes);
}

static const markov_backend *own_backend(const tb_context *context) {
    return context->device == context->host ? &markov_cpu_backend : GPU_ONLY(markov_gpu_backend);
}

static tb_status setup_on(const markov_backend *backend, const tb_context *context,
                          markov_stepper *stepper, const tb_values *axes,
                          const tb_arrays *problem) {
    const markov_method method = markov_settings_of(axes, backend).method;
    TB_TRY(markov_stepper_open(context, &method, problem, stepper));
    markov_report_bytes(context, stepper->system.context.device->bytes);
    return TB_OK;
}

static tb_status setup_step(const tb_context *context, void *state, const tb_values *axes,
                            const tb_arrays *problem) {
    return setup_on(own_backend(context), context, state, axes, problem);
}

static tb_status setup_hybrid(const tb_context *context, void *state, const tb_values *axes,
                              const tb_arrays *problem) {
    return setup_on(&markov_hybrid_backend, context, state, axes, problem);
}

static tb_status setup_paper(const tb_context *context, void *state, const tb_values *axes,
                             const tb_arrays *problem) {
    return setup_on(GPU_ONLY(markov_paper_backend), context, state, axes, problem);
}

static tb_status setup_cusparse(const tb_context *context, void *state, const tb_values *axes,
                                const tb_arrays *problem) {
    return setup_on(GPU_ONLY(markov_cusparse_backend), context, state, axes, problem);
}

static tb_status load_step(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    markov_stepper *stepper = state;
    stepper->system.context.observer = context->observer;
    return markov_system_write(&stepper->system, markov_step_of(problem).x,
                               (void *)stepper->sweep.in);
}

static tb_status poison_step(const tb_context *context, void *state) {
    const markov_stepper *stepper = state;
    return tb_poison(context, stepper->sweep.out,
                     (size_t)stepper->sweep.rows *
                         tb_precision_bytes(stepper->system.method.precision));
}

static tb_status run_step(const tb_context *context, void *state) {
    return markov_stepper_run(state);
}

static tb_status fetch_step(const tb_context *context, void *state, const tb_arrays *output,
                            tb_values *answer) {
    const markov_stepper *stepper = state;
    const markov_system *system = &stepper->system;
    markov_describe_layout(&system->figures, answer);
    markov_describe_work(markov_sweep_flops(system),
                         markov_sweep_bytes(system, stepper->sweep.constant), answer);
    return markov_stepper_fetch(context, stepper, output);
}

static void teardown_step(void *state) {
    markov_system_close(&((markov_stepper *)state)->system);
}

typedef struct {
    markov_step step;
    markov_oracle_rows rows;
    double omega, norm, *out;
} oracle_state;

static tb_status setup_oracle(const tb_context *context, void *state, const tb_values *axes,
                              const tb_arrays *problem) {
    oracle_state *s = state;
    const markov_oracle_chain chain = markov_oracle_chain_of(problem);
    *s = (oracle_state){markov_step_of(problem), .omega = tb_real(axes, "omega")};
    TB_TRY(tb_pool_take(context->host, s->step.rows, sizeof *s->out, &s->out));
    return markov_oracle_read_rows(&chain, chain.unknown, s->step.iteration == MARKOV_BALANCE, NULL,
                                   s->step.rows, context->host, &s->rows);
}

static tb_status load_oracle(const tb_context *context, void *state, const tb_values *axes,
                             const tb_arrays *problem) {
    ((oracle_state *)state)->step = markov_step_of(problem);
    return TB_OK;
}

static tb_status run_oracle(const tb_context *context, void *state) {
    oracle_state *s = state;
    const double *x = s->step.x;
    double norm = 0;
#pragma omp parallel for schedule(static) reduction(max : norm)
    for (int64_t i = 0; i < s->step.rows; i++) {
        s->out[i] = (1 - s->omega) * x[i] +
                    s->omega * markov_oracle_jacobi(&s->rows, i, s->step.has_constant, x);
        norm = fmax(norm, fabs(s->out[i] - x[i]) / s->out[i]);
    }
    s->norm = norm;
    return TB_OK;
}

static tb_status fetch_oracle(const tb_context *context, void *state, const tb_arrays *output,
                              tb_values *answer) {
    const oracle_state *s = state;
    const int64_t rows = s->step.rows, entries = s->rows.starts[rows];
    const int64_t matrix_bytes = 12 * entries + 8 * rows;
    memcpy(tb_arrays_data(output, "iterate"), s->out, (size_t)rows * sizeof *s->out);
    memcpy(tb_arrays_data(output, "norm"), &s->norm, sizeof s->norm);
    tb_set_integer(answer, "longest_row", s->rows.longest);
    tb_set_integer(answer, "matrix_bytes", matrix_bytes);
    markov_describe_work((double)(2 * entries + rows),
                         (double)(matrix_bytes + 8 * rows * (3 + s->step.has_constant)), answer);
    return TB_OK;
}

static tb_status setup_check(const tb_context *context, void *state, const tb_values *axes,
                             const tb_arrays *problem) {
    *(markov_checking *)state =
        (markov_checking){problem, .settings = markov_settings_of(axes, own_backend(context))};
    return TB_OK;
}

#define STEP                                                                                       \
    .state_bytes = sizeof(markov_stepper), .poison = poison_step, .run = run_step,                 \
    .fetch = fetch_step, .teardown = teardown_step, .load = load_step
#define CHECK                                                                                      \
    .state_bytes = sizeof(markov_checking), .setup = setup_check,                                  \
    .poison = markov_checking_poison, .run = markov_checking_run, .fetch = markov_checking_fetch,  \
    .teardown = markov_checking_teardown, .load = markov_checking_load
#define ON_CPU .supports = supports_twin
#define ON_GPU .device = TB_GPU, .supports = supports_gpu
#define CPU                                                                                        \
    .name = "cpu", .summary = "OpenMP over tiles of rows, with neighbouring entries as vectors",   \
    ON_CPU
#define GPU                                                                                        \
    .name = "gpu", .summary = "a warp gathers for a tile of rows, with update and norm fused",     \
    ON_GPU

const tb_implementation *const markov_jacobi_implementations[] = {
    &(const tb_implementation){.name = "oracle",
                               .summary = "plain CSR; its own rows are checked against cpu",
                               .on_request = true,
                               .state_bytes = sizeof(oracle_state),
                               .supports = suites_supports_oracle,
                               .setup = setup_oracle,
                               .run = run_oracle,
                               .fetch = fetch_oracle,
                               .load = load_oracle},
    &(const tb_implementation){.name = "cpu-hybrid",
                               .summary = "one thread walks the diagram down to cached submatrices",
                               .setup = setup_hybrid,
                               ON_CPU,
                               STEP},
    &(const tb_implementation){CPU, .setup = setup_step, STEP},
    &(const tb_implementation){.name = "gpu-paper",
                               .summary = "the baseline design: COO into slices in shared memory",
                               .setup = setup_paper,
                               ON_GPU,
                               STEP},
    &(const tb_implementation){GPU, .setup = setup_step, STEP},
    &(const tb_implementation){
        .name = "cusparse",
        .summary =
            "CSR with the fastest algorithm that repeats, and one kernel for update and norm",
        .setup = setup_cusparse,
        ON_GPU,
        STEP},
    NULL,
};

const tb_implementation *const markov_check_implementations[] = {
    &(const tb_implementation){CPU, CHECK},
    &(const tb_implementation){GPU, CHECK},
    NULL,
};
