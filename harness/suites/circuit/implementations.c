#include "harness/suites/circuit/implementations.h"

#include <string.h>

#include "core/circuit/runner.h"
#include "gpu/circuit/backend.h"
#include "gpu/runtime/device.h"
#include "harness/suites/circuit/axes.h"
#include "harness/suites/circuit/judge.h"
#include "harness/suites/circuit/truth.h"
#include "harness/suites/common.h"
#include "reference/circuit/backend.h"

static tb_status supports_floats(const tb_values *axes) {
    return suites_require_double_or_single(axes, "it works in double or single");
}

static tb_status supports_gpu(const tb_values *axes) {
    return tb_precision_of(axes) != TB_HALF
               ? TB_OK
               : TB_FAIL(TB_UNSUPPORTED, "circuits are in double, single, tf32 or bf16");
}

typedef struct {
    circuit_runner runner;
    circuit_data data;
    circuit_epochs epochs; // Where training repeats bit for bit, they are checked once.
    bool is_witness;       // That is about the timed run, which is the first epoch.
} twin_state;

static tb_status load_twin(const tb_context *context, void *state, const tb_values *axes,
                           const tb_arrays *problem) {
    twin_state *s = state;
    s->is_witness = s->data.rows > 0;
    s->data = circuit_data_of(problem, "data");
    s->epochs = (circuit_epochs){0};
    return circuit_runner_load(context, &s->runner, s->data);
}

// gpu-naive is the one that has no choice of path.
static tb_status setup_twin(const tb_context *context, twin_state *s, const tb_values *axes,
                            const tb_arrays *problem, circuit_task task) {
    const bool on_gpu = context->device != context->host;
    circuit_settings settings = circuit_settings_of(axes, circuit_data_of(problem, "data").rows);
    settings.task = task;
    settings.path = on_gpu && !tb_has(axes, "path") ? CIRCUIT_NAIVE : settings.path;
    settings.room_bytes = 0.8 * (on_gpu ? gpu_opened()->memory_bytes : tb_available_bytes());
    s->runner = (circuit_runner){on_gpu ? GPU_ONLY(circuit_gpu_backend) : &circuit_cpu_backend,
                                 circuit_graph_of(problem), settings,
                                 .test_data = circuit_data_of(problem, "test_data")};
    return load_twin(context, s, axes, problem);
}

static tb_status poison_twin(const tb_context *context, void *state) {
    circuit_instance *active = ((twin_state *)state)->runner.active;
    return circuit_engine_poison(context, &active->engine, &active->data);
}

static tb_status run_twin(const tb_context *context, void *state) {
    return circuit_runner_run(context, &((twin_state *)state)->runner);
}

static tb_status evaluate(const tb_context *context, circuit_instance *s,
                          const circuit_dataset *data, circuit_task task, double *log_likelihoods) {
    TB_TRY(circuit_engine_pass(context, &s->engine, data, task));
    return circuit_read_log_likelihoods(context, data, log_likelihoods);
}

static void record_epoch(const tb_context *context, int64_t epoch, const double *log_likelihoods,
                         int64_t rows) {
    long double total = 0;
    for (int64_t i = 0; i < rows; i++)
        total += log_likelihoods[i];
    tb_record(context, "log_likelihood", (double)epoch, (double)(total / rows));
}

// Takes "trained_parameters" from those of the first epoch to those of the last.
static tb_status train_on(const tb_context *context, const tb_context *unobserved, twin_state *twin,
                          const tb_values *answer, double *trained, tb_arrays *own) {
    const circuit_runner *runner = &twin->runner;
    circuit_instance *s = runner->active;
    circuit_graph start = runner->graph;
    if (runner->settings.path == CIRCUIT_NAIVE)
        twin->epochs = (circuit_epochs){0};
    start.parameters = trained;
    TB_TRY(circuit_shape_pass(&start, s->data.rows, CIRCUIT_EM, own));
    double *log_likelihoods = tb_arrays_data(own, "log_likelihoods"),
           *parameters = tb_arrays_data(own, "parameters");
    for (int64_t epoch = 2; epoch <= runner->settings.epochs; epoch++) {
        TB_TRY(evaluate(unobserved, s, &s->data, CIRCUIT_EM, log_likelihoods));
        record_epoch(context, epoch, log_likelihoods, s->data.rows);
        if (twin->is_witness || epoch <= twin->epochs.checked + 1)
            continue;
        TB_TRY(circuit_read_result(unobserved, &s->engine, parameters));
        TB_TRY(
            circuit_judge_epoch(&start, twin->data, &runner->settings, own, answer, &twin->epochs));
        memcpy(trained, parameters, (size_t)start.parameter_count * sizeof *trained);
    }
    return circuit_read_result(unobserved, &s->engine, trained);
}

static tb_status finish_training(const tb_context *context, twin_state *twin,
                                 const tb_arrays *output, tb_values *answer) {
    const circuit_runner *runner = &twin->runner;
    circuit_instance *s = runner->active;
    tb_context unobserved = *context;
    unobserved.observer = NULL;
    double *log_likelihoods = tb_arrays_data(output, "trained_log_likelihoods");
    double *trained =
        memcpy(tb_arrays_data(output, "trained_parameters"), tb_arrays_data(output, "parameters"),
               (size_t)runner->graph.parameter_count * sizeof *trained);
    record_epoch(context, 1, tb_arrays_data(output, "log_likelihoods"), s->data.rows);
    tb_arrays own = {0};
    const tb_status status = runner->settings.epochs > 1
                                 ? train_on(context, &unobserved, twin, answer, trained, &own)
                                 : TB_OK;
    tb_arrays_release(&own);
    TB_TRY(status);
    circuit_answer_epochs(&twin->epochs, answer);
    if (s->test_data.rows)
        TB_TRY(evaluate(&unobserved, s, &s->test_data, CIRCUIT_FORWARD,
                        tb_arrays_data(output, "test_log_likelihoods")));
    TB_TRY(evaluate(&unobserved, s, &s->data, CIRCUIT_FORWARD, log_likelihoods));
    return circuit_runner_run(&unobserved, runner); // Leaves all as a run does, for another fetch.
}

static const char *design_of(const circuit_runner *runner) {
    const circuit_settings *settled = &runner->active->engine.job.settings;
    if (settled->path == CIRCUIT_BLOCKS)
        return "blocks";
    return settled->precision == runner->settings.precision ? "nodes" : "nodes in double";
}

static tb_status fetch_twin(const tb_context *context, void *state, const tb_arrays *output,
                            tb_values *answer) {
    const circuit_runner *runner = &((twin_state *)state)->runner;
    const circuit_instance *s = runner->active;
    const circuit_settings *settings = &s->engine.job.settings;
    const bool blocks = settings->path == CIRCUIT_BLOCKS;
    tb_set_text(answer, "design", design_of(runner));
    if (settings->batch > runner->settings.batch)
        tb_set_integer(answer, "joined_batch", settings->batch);
    tb_set_text(answer, "values",
                !blocks && runner->backend->nodes_are_logarithms ? "logarithms" : "scaled");
    TB_TRY(
        circuit_read_log_likelihoods(context, &s->data, tb_arrays_data(output, "log_likelihoods")));
    if (settings->task == CIRCUIT_FORWARD)
        return TB_OK;
    tb_set_text(answer, "kept_products",
                !blocks || settings->products == CIRCUIT_KEPT ? "yes" : "no");
    TB_TRY(circuit_read_result(context, &s->engine,
                               tb_arrays_data(output, circuit_result_name(settings->task))));
    return settings->task == CIRCUIT_EM ? finish_training(context, state, output, answer) : TB_OK;
}

typedef struct {
    circuit_graph graph;
    circuit_data data, test_data;
    circuit_settings settings;
    double *log_likelihoods, *result;
} oracle_state;

static tb_status setup_oracle(const tb_context *context, oracle_state *s, const tb_values *axes,
                              const tb_arrays *problem, circuit_task task) {
    *s = (oracle_state){circuit_graph_of(problem), circuit_data_of(problem, "data"),
                        .test_data = circuit_data_of(problem, "test_data")};
    s->settings = circuit_settings_of(axes, s->data.rows);
    s->settings.task = task;
    if (task != CIRCUIT_FORWARD)
        TB_TRY(tb_pool_take(context->host, s->graph.parameter_count, sizeof(double), &s->result));
    return tb_pool_take(context->host, s->data.rows, sizeof(double), &s->log_likelihoods);
}

static tb_status load_oracle(const tb_context *context, void *state, const tb_values *axes,
                             const tb_arrays *problem) {
    ((oracle_state *)state)->data = circuit_data_of(problem, "data");
    return TB_OK;
}

static tb_status run_oracle(const tb_context *context, void *state) {
    const oracle_state *s = state;
    if (s->settings.task == CIRCUIT_EM)
        memcpy(s->result, s->graph.parameters, (size_t)s->graph.parameter_count * sizeof(double));
    return circuit_ask_oracle(&s->graph, s->data, &s->settings, s->log_likelihoods, s->result);
}

static tb_status fetch_oracle(const tb_context *context, void *state, const tb_arrays *output,
                              tb_values *answer) {
    const oracle_state *s = state;
    const size_t bytes = (size_t)s->graph.parameter_count * sizeof(double);
    memcpy(tb_arrays_data(output, "log_likelihoods"), s->log_likelihoods,
           (size_t)s->data.rows * sizeof(double));
    if (s->result)
        memcpy(tb_arrays_data(output, circuit_result_name(s->settings.task)), s->result, bytes);
    if (!s->result || s->settings.task != CIRCUIT_EM)
        return TB_OK;
    const circuit_settings forward = {.task = CIRCUIT_FORWARD};
    double *log_likelihoods = tb_arrays_data(output, "trained_log_likelihoods");
    circuit_graph trained = s->graph;
    trained.parameters = memcpy(tb_arrays_data(output, "trained_parameters"), s->result, bytes);
    for (int64_t epoch = 2; epoch <= s->settings.epochs; epoch++)
        TB_TRY(circuit_ask_oracle(&trained, s->data, &s->settings, log_likelihoods,
                                  trained.parameters));
    if (s->test_data.rows)
        TB_TRY(circuit_ask_oracle(&trained, s->test_data, &forward,
                                  tb_arrays_data(output, "test_log_likelihoods"), NULL));
    return circuit_ask_oracle(&trained, s->data, &forward, log_likelihoods, NULL);
}

#define TWIN(task)                                                                                 \
    .state_bytes = sizeof(twin_state), .setup = setup_twin_##task, .poison = poison_twin,          \
    .run = run_twin, .fetch = fetch_twin, .load = load_twin

// The three benchmarks differ only in the task that their set-up passes on.
#define IMPLEMENTATIONS(list, task)                                                                \
    static tb_status setup_twin_##task(const tb_context *context, void *state,                     \
                                       const tb_values *axes, const tb_arrays *problem) {          \
        return setup_twin(context, state, axes, problem, task);                                    \
    }                                                                                              \
    static tb_status setup_oracle_##task(const tb_context *context, void *state,                   \
                                         const tb_values *axes, const tb_arrays *problem) {        \
        return setup_oracle(context, state, axes, problem, task);                                  \
    }                                                                                              \
    const tb_implementation *const list[] = {                                                      \
        &(const tb_implementation){                                                                \
            "oracle", "a log-sum-exp for each node; its own rows are checked against cpu", TB_CPU, \
            .on_request = true, .state_bytes = sizeof(oracle_state),                               \
            .supports = suites_supports_oracle, .setup = setup_oracle_##task, .run = run_oracle,   \
            .fetch = fetch_oracle, .load = load_oracle},                                           \
        &(const tb_implementation){"cpu", "OpenMP and OpenBLAS", TB_CPU,                           \
                                   .supports = supports_floats, TWIN(task)},                       \
        &(const tb_implementation){"gpu-naive", "a thread for each node and sample", TB_GPU,       \
                                   .supports = supports_floats, TWIN(task)},                       \
        &(const tb_implementation){"gpu",                                                          \
                                   "blocks of sum edges as matrix products, on tensor cores",      \
                                   TB_GPU, .supports = supports_gpu, TWIN(task)},                  \
        NULL}

IMPLEMENTATIONS(circuit_forward_implementations, CIRCUIT_FORWARD);
IMPLEMENTATIONS(circuit_flows_implementations, CIRCUIT_FLOWS);
IMPLEMENTATIONS(circuit_em_implementations, CIRCUIT_EM);
