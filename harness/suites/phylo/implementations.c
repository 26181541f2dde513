#include "harness/suites/phylo/implementations.h"

#include <string.h>

#include "core/phylo/evaluation.h"
#include "gpu/phylo/backend.h"
#include "gpu/runtime/device.h"
#include "harness/suites/common.h"
#include "harness/suites/phylo/axes.h"
#include "harness/suites/phylo/truth.h"
#include "reference/phylo/backend.h"

static tb_status supports_twin(const tb_values *axes) {
    return suites_require_double_or_single(axes, "likelihoods are in double or single");
}

static tb_status supports_paper(const tb_values *axes) {
    const int states = phylo_size_of(axes).states, padded = phylo_paper_padded_states(states);
    const int threads = padded * phylo_paper_block_columns(states, (int)tb_integer(axes, "cbs"));
    const int64_t staged = tb_integer(axes, "pbs");
    if (threads > 1024)
        return TB_FAIL(TB_UNSUPPORTED, "this CBS makes a block of over 1024 threads");
    if (staged > padded)
        return TB_FAIL(TB_UNSUPPORTED, "this PBS is more columns than the matrices have");
    if (2 * (threads + staged * padded) * sizeof(double) > 96 << 10)
        return TB_FAIL(TB_UNSUPPORTED, "this PBS needs over 96 KiB of shared memory");
    return supports_twin(axes);
}

static tb_status setup_twin(const tb_context *context, void *state, const tb_values *axes,
                            const tb_arrays *problem, const phylo_backend *backend, bool gradient) {
    const phylo_problem view = phylo_problem_of(problem);
    const phylo_settings settings = {.precision = tb_precision_of(axes),
                                     .gradient = gradient,
                                     .workspace_bytes = 1e6 * tb_real(axes, "workspace-mb"),
                                     .block_columns = (int)tb_integer(axes, "cbs"),
                                     .staged_columns = (int)tb_integer(axes, "pbs")};
    return phylo_evaluator_open(context, backend, &view, settings, state);
}

static const phylo_backend *backend_for(const tb_context *context, const tb_values *axes) {
    if (tb_has(axes, "cbs"))
        return GPU_ONLY(phylo_paper_backend);
    return context->device == context->host ? &phylo_cpu_backend : GPU_ONLY(phylo_gpu_backend);
}

static tb_status setup_likelihood(const tb_context *context, void *state, const tb_values *axes,
                                  const tb_arrays *problem) {
    return setup_twin(context, state, axes, problem, backend_for(context, axes), false);
}

static tb_status setup_gradient(const tb_context *context, void *state, const tb_values *axes,
                                const tb_arrays *problem) {
    return setup_twin(context, state, axes, problem, backend_for(context, axes), true);
}

static tb_status check_loadable(const phylo_problem *loaded, const phylo_problem *next) {
    return phylo_same_but_for_lengths(loaded, next)
               ? TB_OK
               : TB_FAIL(TB_UNSUPPORTED, "only the lengths can change without a new set-up");
}

static tb_status load_twin(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    phylo_evaluator *evaluator = state;
    const phylo_problem view = phylo_problem_of(problem);
    TB_TRY(check_loadable(&evaluator->problem, &view));
    return phylo_evaluator_load(evaluator, view.lengths);
}

static tb_status poison_twin(const tb_context *context, void *state) {
    return phylo_evaluator_poison(context, state);
}

static tb_status run_twin(const tb_context *context, void *state) {
    return phylo_evaluator_run(context, state);
}

static tb_status fetch_twin(const tb_context *context, void *state, const tb_arrays *output,
                            tb_values *answer) {
    const phylo_output view = phylo_output_of(output);
    static const char *const arithmetics[] = {
        [PHYLO_IN_SINGLE] = "single", [PHYLO_IN_DOUBLE] = "double", [PHYLO_IN_WIDE] = "wide"};
    tb_set_text(answer, "arithmetic", arithmetics[((const phylo_evaluator *)state)->arithmetic]);
    return phylo_evaluator_fetch(context, state, &view);
}

typedef struct {
    phylo_oracle oracle;
    tb_arrays results;
} oracle_state;

static tb_status setup_oracle(const tb_context *context, oracle_state *state,
                              const tb_arrays *problem, bool gradient) {
    const phylo_problem view = phylo_problem_of(problem);
    TB_TRY(phylo_shape_output(problem, gradient, &state->results));
    return phylo_oracle_open(&view, context->host, &state->oracle);
}

static tb_status setup_oracle_likelihood(const tb_context *context, void *state,
                                         const tb_values *axes, const tb_arrays *problem) {
    return setup_oracle(context, state, problem, false);
}

static tb_status setup_oracle_gradient(const tb_context *context, void *state,
                                       const tb_values *axes, const tb_arrays *problem) {
    return setup_oracle(context, state, problem, true);
}

static tb_status load_oracle(const tb_context *context, void *state, const tb_values *axes,
                             const tb_arrays *problem) {
    oracle_state *s = state;
    const phylo_problem view = phylo_problem_of(problem);
    TB_TRY(check_loadable(&s->oracle.problem, &view));
    phylo_oracle_load(&s->oracle, view.lengths);
    return TB_OK;
}

static tb_status run_oracle(const tb_context *context, void *state) {
    const oracle_state *s = state;
    const phylo_output results = phylo_output_of(&s->results);
    return phylo_oracle_run(&s->oracle, &results);
}

// The columns' derivatives take another run.
static tb_status fetch_oracle(const tb_context *context, void *state, const tb_arrays *output,
                              tb_values *answer) {
    const oracle_state *s = state;
    const phylo_output view = phylo_output_of(output);
    if (view.column_derivatives)
        TB_TRY(phylo_oracle_run(&s->oracle, &view));
    for (const tb_array *array = s->results.items; array < s->results.items + s->results.count;
         array++)
        memcpy(tb_arrays_data(output, array->name), array->data,
               (size_t)tb_array_length(array) * sizeof(double));
    return TB_OK;
}

static void teardown_oracle(void *state) {
    tb_arrays_release(&((oracle_state *)state)->results);
}

// The two benchmarks differ only in their set-up.
#define TWIN                                                                                       \
    .state_bytes = sizeof(phylo_evaluator), .poison = poison_twin, .run = run_twin,                \
    .fetch = fetch_twin, .load = load_twin
#define ORACLE                                                                                     \
    .name = "oracle", .summary = "the equations as written; its own rows are checked against cpu", \
    .on_request = true, .state_bytes = sizeof(oracle_state), .supports = suites_supports_oracle,   \
    .run = run_oracle, .fetch = fetch_oracle, .teardown = teardown_oracle, .load = load_oracle
#define CPU                                                                                        \
    .name = "cpu", .summary = "OpenMP over tiles of columns, a vector lane to a column",           \
    .supports = supports_twin, TWIN
#define PAPER                                                                                      \
    .name = "gpu-paper", .summary = "the published design: a launch for each node",                \
    .device = TB_GPU, .supports = supports_paper, TWIN
#define GPU                                                                                        \
    .name = "gpu", .summary = "walks over classes of columns, on the FP64 tensor cores",           \
    .device = TB_GPU, .supports = supports_twin, TWIN

const tb_implementation *const phylo_likelihood_implementations[] = {
    &(const tb_implementation){ORACLE, .setup = setup_oracle_likelihood},
    &(const tb_implementation){CPU, .setup = setup_likelihood},
    &(const tb_implementation){PAPER, .setup = setup_likelihood},
    &(const tb_implementation){GPU, .setup = setup_likelihood},
    NULL,
};

const tb_implementation *const phylo_gradient_implementations[] = {
    &(const tb_implementation){ORACLE, .setup = setup_oracle_gradient},
    &(const tb_implementation){CPU, .setup = setup_gradient},
    &(const tb_implementation){PAPER, .setup = setup_gradient},
    &(const tb_implementation){GPU, .setup = setup_gradient},
    NULL,
};
