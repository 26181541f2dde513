#include "harness/suites/circuit/truth.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "core/circuit/runner.h"
#include "harness/suites/circuit/axes.h"
#include "reference/circuit/backend.h"
#include "reference/circuit/oracle.h"

_Static_assert(sizeof(oracle_vector) == sizeof(circuit_vector) &&
                   sizeof(oracle_matrix) == sizeof(circuit_matrix) &&
                   sizeof(oracle_block) == sizeof(circuit_block),
               "the oracle reads the problem's arrays as they are");

const char *circuit_result_name(circuit_task task) {
    static const char *const names[] = {[CIRCUIT_FLOWS] = "flows", [CIRCUIT_EM] = "parameters"};
    return names[task];
}

static tb_status add_list(tb_arrays *arrays, const char *name, int64_t length, const char *index) {
    tb_array array = {.shape = {length}, .indices = index};
    if (!name || length == 0)
        return TB_OK;
    snprintf(array.name, sizeof array.name, "%s", name);
    return tb_arrays_add(arrays, array, NULL);
}

tb_status circuit_shape_pass(const circuit_graph *graph, int64_t rows, circuit_task task,
                             tb_arrays *output) {
    TB_TRY(add_list(output, "log_likelihoods", rows, "row"));
    return add_list(output, circuit_result_name(task), graph->parameter_count, "parameter");
}

tb_status circuit_shape_output(const tb_arrays *problem, circuit_task task, tb_arrays *output) {
    const circuit_graph graph = circuit_graph_of(problem);
    const int64_t rows = circuit_data_of(problem, "data").rows;
    TB_TRY(circuit_shape_pass(&graph, rows, task, output));
    if (task != CIRCUIT_EM)
        return TB_OK;
    TB_TRY(add_list(output, "trained_parameters", graph.parameter_count, "parameter"));
    TB_TRY(add_list(output, "trained_log_likelihoods", rows, "row"));
    return add_list(output, "test_log_likelihoods", circuit_data_of(problem, "test_data").rows,
                    "row");
}

tb_status circuit_ask_oracle(const circuit_graph *graph, circuit_data data,
                             const circuit_settings *settings, double *log_likelihoods,
                             double *result) {
    const oracle_circuit circuit = {graph->variables,
                                    graph->vector_count,
                                    graph->matrix_count,
                                    graph->parameter_count,
                                    (const void *)graph->vectors,
                                    graph->children,
                                    (const void *)graph->matrices,
                                    (const void *)graph->blocks};
    const oracle_training training = {settings->full_batch ? data.rows : settings->batch,
                                      settings->step, settings->pseudocount};
    const bool done =
        settings->task == CIRCUIT_EM
            ? oracle_train(&circuit, &training, data.values, data.rows, log_likelihoods, result)
            : oracle_evaluate(&circuit, graph->parameters, data.values, data.rows, log_likelihoods,
                              result);
    return done ? TB_OK : TB_FAIL(TB_NO_MEMORY, "out of memory for the oracle");
}

int64_t circuit_affordable_rows(const circuit_graph *graph, circuit_task task, double seconds) {
    const circuit_census census = circuit_take_census(graph);
    const double nodes = (double)(census.nodes[CIRCUIT_INPUT] + census.nodes[CIRCUIT_PRODUCT] +
                                  census.nodes[CIRCUIT_SUM]);
    const double row_seconds = 1e-9 * (task == CIRCUIT_FORWARD ? 1 : 2.5) *
                               (22 * (double)census.edges[CIRCUIT_SUM] + 80 * nodes);
    return (int64_t)fmin(1e15, fmax(2, omp_get_max_threads() * floor(seconds / row_seconds)));
}

tb_status circuit_gather_rows(const circuit_graph *graph, circuit_data data, const int64_t *rows,
                              int64_t count, tb_pool *pool, circuit_data *sample) {
    const size_t bytes = (size_t)graph->variables * sizeof(int32_t);
    int32_t *values = NULL;
    TB_TRY(tb_pool_take(pool, count, bytes, &values));
    for (int64_t i = 0; i < count; i++)
        memcpy(values + i * graph->variables, data.values + rows[i] * graph->variables, bytes);
    *sample = (circuit_data){count, values};
    return TB_OK;
}

static tb_status run_stand_in(const tb_context *context, const circuit_graph *graph,
                              circuit_data data, circuit_settings settings, double *log_likelihoods,
                              double *result) {
    circuit_runner runner = {&circuit_cpu_backend, *graph, .settings = settings};
    TB_TRY(circuit_runner_load(context, &runner, data));
    TB_TRY(circuit_runner_run(context, &runner));
    if (log_likelihoods)
        TB_TRY(circuit_read_log_likelihoods(context, &runner.active->data, log_likelihoods));
    return result ? circuit_read_result(context, &runner.active->engine, result) : TB_OK;
}

// Where it may, it takes other batches than the cases do, so a fault there cannot agree with
// itself.
static tb_status ask_stand_in(const circuit_graph *graph, circuit_data data,
                              circuit_settings settings, double *log_likelihoods, double *result) {
    settings.precision = TB_DOUBLE;
    settings.path = CIRCUIT_ANY_PATH;
    settings.products = CIRCUIT_RECOMPUTED;
    settings.epochs = 1;
    if (settings.task != CIRCUIT_EM || settings.full_batch)
        settings.batch = (int64_t)fmin(499, ceil((double)data.rows / 2));
    tb_pool pool = {0};
    const tb_status status = run_stand_in(&(tb_context){.host = &pool, .device = &pool}, graph,
                                          data, settings, log_likelihoods, result);
    tb_pool_release(&pool);
    return status;
}

static double distance(const double *got, const double *expected, int64_t count) {
    double error = 0, size = 0;
#pragma omp parallel for reduction(+ : error, size)
    for (int64_t i = 0; i < count; i++) {
        error += (got[i] - expected[i]) * (got[i] - expected[i]);
        size += expected[i] * expected[i];
    }
    return sqrt(size > 0 ? error / size : error);
}

double circuit_worst_error(const double *got, const double *expected, int64_t count, double floor) {
    double worst = 0;
#pragma omp parallel for reduction(max : worst)
    for (int64_t i = 0; i < count; i++) {
        const double error = fabs(got[i] - expected[i]) / (expected[i] + floor);
        worst = error > worst ? error : worst;
    }
    return worst;
}

// `log_likelihoods` gets the oracle's, and `result` is only room.
static tb_status try_stand_in(const circuit_graph *graph, circuit_data sample,
                              circuit_settings settings, tb_pool *pool, double *log_likelihoods,
                              double *result, tb_arrays *truth) {
    double *expected = NULL, *error = NULL;
    settings.batch = (int64_t)fmin((double)settings.batch, ceil((double)sample.rows / 2));
    TB_TRY(tb_pool_take(pool, graph->parameter_count, sizeof *expected, &expected));
    TB_TRY(tb_arrays_add(truth, (tb_array){"stand_in_error", .shape = {1}}, &error));
    memcpy(expected, graph->parameters, (size_t)graph->parameter_count * sizeof *expected);
    TB_TRY(circuit_ask_oracle(graph, sample, &settings, log_likelihoods, expected));
    TB_TRY(ask_stand_in(graph, sample, settings, NULL, result));
    *error = distance(result, expected, graph->parameter_count);
    return TB_OK;
}

// Under EM a row's likelihood depends on the rows before it, so those are the stand-in's too.
static tb_status find_by_sample(const circuit_graph *graph, circuit_data data,
                                const circuit_settings *settings, uint64_t seed, int64_t count,
                                tb_pool *pool, tb_arrays *truth) {
    const bool trains = settings->task == CIRCUIT_EM;
    int64_t *rows = NULL;
    circuit_data sample;
    TB_TRY(tb_add_sample(truth, trains ? "stand_in" : "log_likelihoods", seed, data.rows, count,
                         &rows));
    TB_TRY(circuit_gather_rows(graph, data, rows, count, pool, &sample));
    double *log_likelihoods = tb_arrays_data(truth, "log_likelihoods");
    if (settings->task == CIRCUIT_FORWARD)
        return circuit_ask_oracle(graph, sample, settings, log_likelihoods, NULL);
    double *result = tb_arrays_data(truth, circuit_result_name(settings->task));
    TB_TRY(try_stand_in(graph, sample, *settings, pool, log_likelihoods, result, truth));
    tb_pool_release(pool);
    return ask_stand_in(graph, data, *settings, trains ? log_likelihoods : NULL, result);
}

// How far any parameter moves, relative to itself, for a relative change in every update's step.
// Small batches with large steps can make that enormous.
static tb_status find_sensitivity(const circuit_graph *graph, circuit_data data,
                                  circuit_settings settings, tb_arrays *truth) {
    const double nudge = 1e-12, smallest_that_matters = 1e-6;
    double *sensitivity = NULL, *results = NULL;
    TB_TRY(tb_arrays_add(truth, (tb_array){"sensitivity", .shape = {1}}, &sensitivity));
    tb_pool pool = {0};
    tb_status status = tb_pool_take(&pool, graph->parameter_count, 2 * sizeof *results, &results);
    for (int i = 0; i < 2 && status == TB_OK; i++, settings.step *= 1 - nudge)
        status = ask_stand_in(graph, data, settings, NULL, results + i * graph->parameter_count);
    if (status == TB_OK)
        *sensitivity = circuit_worst_error(results, results + graph->parameter_count,
                                           graph->parameter_count, smallest_that_matters) /
                       nudge;
    tb_pool_release(&pool);
    return status;
}

// Counts the rows whose likelihood changes when the file's underflowed probabilities are raised
// from zero to the least double. The true likelihood lies between the two.
static tb_status count_underflowed_rows(circuit_graph graph, circuit_data data,
                                        const tb_array *underflows, tb_pool *pool, int64_t *count) {
    double *raised = NULL, *low = NULL, *high = NULL;
    TB_TRY(tb_pool_take(pool, graph.parameter_count, sizeof *raised, &raised));
    TB_TRY(tb_pool_take(pool, data.rows, sizeof *low, &low));
    TB_TRY(tb_pool_take(pool, data.rows, sizeof *high, &high));
    TB_TRY(ask_stand_in(&graph, data, (circuit_settings){0}, low, NULL));
    graph.parameters =
        memcpy(raised, graph.parameters, (size_t)graph.parameter_count * sizeof *raised);
    for (int64_t i = 0; i < underflows->shape[0]; i++)
        raised[((const int64_t *)underflows->data)[i]] = DBL_MIN;
    TB_TRY(ask_stand_in(&graph, data, (circuit_settings){0}, high, NULL));
    for (int64_t row = 0; row < data.rows; row++)
        *count += tb_distance(low[row], high[row]) > 1e-12 * (1 + fabs(high[row]));
    return TB_OK;
}

static tb_status find_underflowed_rows(const tb_arrays *problem, tb_arrays *truth) {
    static const char *const names[] = {"data", "test_data"};
    const tb_array *underflows = tb_arrays_find(problem, "underflows");
    if (!underflows)
        return TB_OK;
    int64_t *count = NULL;
    TB_TRY(tb_arrays_add(truth, (tb_array){"underflowed_rows", TB_INT64, .shape = {1}}, &count));
    tb_pool pool = {0};
    tb_status status = TB_OK;
    for (int i = 0; i < TB_COUNT(names) && status == TB_OK; i++)
        if (tb_arrays_find(problem, names[i]))
            status = count_underflowed_rows(circuit_graph_of(problem),
                                            circuit_data_of(problem, names[i]), underflows, &pool,
                                            count);
    tb_pool_release(&pool);
    return status;
}

tb_status circuit_find_pass(const circuit_graph *graph, circuit_data data,
                            const circuit_settings *settings, uint64_t seed, double oracle_seconds,
                            tb_arrays *truth) {
    const circuit_task task = settings->task;
    const int64_t affordable = circuit_affordable_rows(graph, task, oracle_seconds);
    const int64_t count = affordable < data.rows ? affordable : data.rows;
    TB_TRY(add_list(truth, "log_likelihoods", task == CIRCUIT_EM ? data.rows : count, "row"));
    TB_TRY(add_list(truth, circuit_result_name(task), graph->parameter_count, "parameter"));
    if (task == CIRCUIT_EM && !settings->full_batch &&
        settings->step * (double)data.rows > 4 * (double)settings->batch)
        TB_TRY(find_sensitivity(graph, data, *settings, truth));
    if (count < data.rows) {
        tb_pool pool = {0};
        const tb_status status = find_by_sample(graph, data, settings, seed, count, &pool, truth);
        tb_pool_release(&pool);
        return status;
    }
    double *result =
        task == CIRCUIT_FORWARD ? NULL : tb_arrays_data(truth, circuit_result_name(task));
    if (task == CIRCUIT_EM)
        memcpy(result, graph->parameters, (size_t)graph->parameter_count * sizeof *result);
    return circuit_ask_oracle(graph, data, settings, tb_arrays_data(truth, "log_likelihoods"),
                              result);
}

tb_status circuit_find_truth(const tb_values *axes, const tb_arrays *problem, circuit_task task,
                             double oracle_seconds, tb_arrays *truth) {
    const circuit_graph graph = circuit_graph_of(problem);
    const circuit_data data = circuit_data_of(problem, "data");
    circuit_settings settings = circuit_settings_of(axes, data.rows);
    settings.task = task;
    TB_TRY(circuit_find_pass(&graph, data, &settings, (uint64_t)tb_integer(axes, "seed"),
                             oracle_seconds, truth));
    return find_underflowed_rows(problem, truth);
}
