// docs/circuit.md gives the formulas of the tolerances.
#include "harness/suites/circuit/judge.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "core/base/files.h"
#include "datasets/circuit/circuit_file.h"
#include "harness/suites/circuit/axes.h"
#include "harness/suites/circuit/truth.h"
#include "reference/circuit/oracle.h"

typedef struct {
    circuit_graph graph;
    circuit_census census;
    double rows, updates, step;
    double u, sum_u; // The roundoffs of a stored number, and of a sum of products.
    bool logarithms;
} scales;

static scales scales_for(const circuit_graph *graph, int64_t rows, const circuit_settings *settings,
                         const tb_values *answer) {
    scales s = {*graph, circuit_take_census(graph), (double)rows, .step = settings->step,
                .logarithms = tb_is(answer, "values", "logarithms")};
    s.sum_u = tb_unit_roundoff(tb_arithmetic_precision(settings->precision));
    s.u = tb_is(answer, "design", "blocks") ? tb_unit_roundoff(settings->precision) : s.sum_u;
    if (settings->task == CIRCUIT_EM)
        s.updates = settings->full_batch ? 1 : ceil(s.rows / (double)settings->batch);
    return s;
}

static scales scales_of(const tb_trial *trial) {
    const circuit_graph graph = circuit_graph_of(trial->problem);
    const int64_t rows = circuit_data_of(trial->problem, "data").rows;
    circuit_settings settings = circuit_settings_of(trial->axes, rows);
    settings.task = tb_has(trial->axes, "step") ? CIRCUIT_EM : CIRCUIT_FLOWS;
    return scales_for(&graph, rows, &settings, trial->answer);
}

// Absolute, for a log-likelihood of that size. Roundings to the stored format are independent, but
// a long sum always loses its smallest terms, and tensor cores always round it down.
static double log_likelihood_tolerance(const scales *s, double size) {
    const double nodes = (double)s->census.tree_size, depth = (double)s->census.depth;
    const double width =
        (double)(s->census.nodes[CIRCUIT_SUM] + 1) / (double)(s->census.sum_vectors + 1);
    const double roundings = (s->u == tb_unit_roundoff(TB_BF16) ? 3 : 1) + 16 / fmax(8, width);
    return s->u * (4 + roundings * sqrt(nodes)) +
           s->sum_u * nodes * (1 + (double)s->census.widest_sum / 16) +
           size * (8 * tb_unit_roundoff(TB_DOUBLE) +
                   (s->logarithms ? s->sum_u * (4 + sqrt(depth)) : 0));
}

// Relative. A difference of logarithms is only as good as they are large.
static double flow_tolerance(const scales *s, double size) {
    const double depth = (double)s->census.depth, terms = s->rows * (double)s->census.max_uses;
    return s->u * (4 + sqrt(depth)) + (s->logarithms ? s->sum_u * size * (2 + sqrt(depth)) : 0) +
           s->sum_u * (16 + depth * (1 + (double)s->census.widest_sum / 16) + 2 * sqrt(terms) +
                       terms / 32);
}

// Each update passes on the errors of those before it, and may amplify them.
static double growth_in_training(const tb_arrays *truth, const scales *s) {
    const tb_array *sensitivity = tb_arrays_find(truth, "sensitivity");
    return 1 + s->updates * s->step + (sensitivity ? 16 * *(const double *)sensitivity->data : 0);
}

static void compare_log_likelihoods(const scales *s, const tb_arrays *output,
                                    const tb_arrays *truth, const char *name, double extra,
                                    tb_verdict *verdict) {
    const tb_spread sizes = tb_spread_of(truth, name);
    tb_compare_absolutely(verdict, output, truth, name,
                          (tb_tolerance){log_likelihood_tolerance(s, sizes.rms) + extra,
                                         4 * (log_likelihood_tolerance(s, sizes.largest) + extra)});
}

// Each entry is also held against itself, so that the large ones cannot hide the others' errors.
static void compare_result(const tb_arrays *output, const tb_arrays *truth, const char *name,
                           double tolerance, tb_verdict *verdict) {
    const tb_spread sizes = tb_spread_of(truth, name);
    const double *got = tb_arrays_data(output, name), *expected = tb_arrays_data(truth, name);
    const int64_t count = tb_array_length(tb_arrays_find(truth, name));
    const double floor = sizes.rms > 0 ? sizes.rms : 1;
    const double worst = circuit_worst_error(got, expected, count, floor);
    tb_compare_absolutely(
        verdict, output, truth, name,
        (tb_tolerance){tolerance * floor, 4 * tolerance * (sizes.largest + floor)});
    tb_verdict_add(verdict, (tb_check){tb_show("%s, each against itself", name), worst,
                                       .tolerance = 4 * tolerance});
}

static const char with_stand_in[] = "oracle (sample), and cpu in double for the sums";

static void judge_stand_in(const tb_arrays *truth, scales s, double growth, tb_verdict *verdict) {
    s.u = s.sum_u = tb_unit_roundoff(TB_DOUBLE);
    s.logarithms = false;
    tb_verdict_add(verdict, (tb_check){{"the stand-in against the oracle, on the sample"},
                                       *(const double *)tb_arrays_data(truth, "stand_in_error"),
                                       .tolerance = growth * flow_tolerance(&s, 0)});
    verdict->checked_against = with_stand_in;
}

typedef struct {
    double tolerance; // Of the flows or the parameters, or 0 without either.
    const tb_check *result, *worst_row;
} pass_checks;

// One pass over the data, which may be an epoch.
static pass_checks judge_pass(const scales *s, const tb_arrays *output, const tb_arrays *truth,
                              tb_verdict *verdict) {
    const char *name = s->updates > 0 ? "parameters" : "flows";
    const double growth = s->updates > 0 ? growth_in_training(truth, s) : 1;
    pass_checks found = {0};
    if (tb_arrays_find(output, name)) {
        found.tolerance = growth * flow_tolerance(s, tb_spread_of(truth, "log_likelihoods").rms);
        found.result = &verdict->checks[verdict->count];
        compare_result(output, truth, name, found.tolerance, verdict);
    }
    found.worst_row = &verdict->checks[verdict->count + 1];
    compare_log_likelihoods(
        s, output, truth, "log_likelihoods",
        s->updates > 1 ? found.tolerance * sqrt((double)s->census.tree_size) : 0, verdict);
    if (tb_arrays_find(truth, "stand_in_error"))
        judge_stand_in(truth, *s, growth, verdict);
    return found;
}

static void add_epoch(circuit_epochs *epochs, const tb_verdict *verdict, pass_checks found) {
    const tb_check *closest = tb_verdict_closest(verdict);
    epochs->checked++;
    epochs->largest = fmax(epochs->largest, found.result ? found.result->error : INFINITY);
    epochs->loosest = fmax(epochs->loosest, found.tolerance);
    epochs->has_stand_in |= verdict->checked_against == with_stand_in;
    if (tb_share_of_tolerance(closest) < epochs->share)
        return;
    epochs->closest = epochs->checked + 1;
    epochs->check = closest->name;
    epochs->share = tb_share_of_tolerance(closest);
}

// The oracle has a second for all the later epochs.
tb_status circuit_judge_epoch(const circuit_graph *start, circuit_data data,
                              const circuit_settings *settings, const tb_arrays *output,
                              const tb_values *answer, circuit_epochs *epochs) {
    tb_arrays truth = {0};
    const tb_status status = circuit_find_pass(start, data, settings, (uint64_t)epochs->checked + 2,
                                               1 / (double)settings->epochs, &truth);
    if (status == TB_OK) {
        const scales s = scales_for(start, data.rows, settings, answer);
        tb_verdict verdict = {0};
        add_epoch(epochs, &verdict, judge_pass(&s, output, &truth, &verdict));
    }
    tb_arrays_release(&truth);
    return status;
}

void circuit_answer_epochs(const circuit_epochs *epochs, tb_values *answer) {
    tb_set_integer(answer, "checked_epochs", epochs->checked + 1);
    if (epochs->checked == 0)
        return;
    tb_set_integer(answer, "closest_epoch", epochs->closest);
    tb_set_text(answer, "closest_epoch_check", epochs->check.text);
    tb_set_real(answer, "closest_epoch_share", epochs->share);
    tb_set_real(answer, "epoch_error", epochs->largest);
    tb_set_real(answer, "epoch_tolerance", epochs->loosest);
    tb_set_text(answer, "epoch_truth", epochs->has_stand_in ? "stand-in" : "oracle");
}

// The norm-wise check is for the user's own tolerance.
static void judge_later_epochs(const tb_values *answer, tb_verdict *verdict) {
    if (!tb_has(answer, "closest_epoch"))
        return;
    tb_verdict_add(verdict, (tb_check){tb_show("epoch %" PRId64 ": %s, as a share of its tolerance",
                                               tb_integer(answer, "closest_epoch"),
                                               tb_text(answer, "closest_epoch_check")),
                                       tb_real(answer, "closest_epoch_share"), .tolerance = 1});
    tb_verdict_add(verdict, (tb_check){{"parameters of later epochs, norm-wise"},
                                       tb_real(answer, "epoch_error"),
                                       tb_real(answer, "epoch_tolerance"),
                                       .is_norm = true});
    if (tb_is(answer, "epoch_truth", "stand-in"))
        verdict->checked_against = with_stand_in;
}

static double mean_of(const tb_arrays *output, const char *name) {
    const tb_array *array = tb_arrays_find(output, name);
    long double total = 0;
    for (int64_t i = 0; i < tb_array_length(array); i++)
        total += ((const double *)array->data)[i];
    return (double)(total / tb_array_length(array));
}

static void answer_log_likelihoods(const tb_trial *trial, const char *name) {
    const tb_array *array = tb_arrays_find(trial->output, name);
    int64_t impossible = 0;
    for (int64_t i = 0; i < array->shape[0]; i++)
        impossible += ((const double *)array->data)[i] == -INFINITY;
    tb_set_real(trial->answer, "mean_log_likelihood", mean_of(trial->output, name));
    tb_set_reals(trial->answer, "log_likelihoods", array->data,
                 array->shape[0] < 32 ? array->shape[0] : 32);
    if (impossible > 0)
        tb_set_integer(trial->answer, "impossible_rows", impossible);
}

// The oracle evaluates the case's own trained circuit, on as many rows as it can in a second or so.
static tb_status check_trained(const tb_trial *trial, const scales *s, const char *data_name,
                               const char *name, tb_arrays *truth, tb_verdict *verdict) {
    const circuit_data data = circuit_data_of(trial->problem, data_name);
    circuit_graph trained = s->graph;
    trained.parameters = tb_arrays_data(trial->output, "trained_parameters");
    const int64_t affordable = circuit_affordable_rows(&trained, CIRCUIT_FORWARD, 1);
    circuit_data sample = data;
    int64_t *rows = NULL;
    if (affordable < data.rows) {
        TB_TRY(tb_add_sample(truth, name, 1, data.rows, affordable, &rows));
        TB_TRY(circuit_gather_rows(&trained, data, rows, affordable, &truth->pool, &sample));
    }
    tb_array array = {.shape = {sample.rows}};
    double *expected = NULL;
    snprintf(array.name, sizeof array.name, "%s", name);
    TB_TRY(tb_arrays_add(truth, array, &expected));
    TB_TRY(circuit_ask_oracle(&trained, sample, &(circuit_settings){.task = CIRCUIT_FORWARD},
                              expected, NULL));
    compare_log_likelihoods(s, trial->output, truth, name, 0, verdict);
    return TB_OK;
}

// Training takes away what the given weights lack of adding up to 1 only step by step.
static tb_status judge_training(const tb_trial *trial, const scales *s, tb_verdict *verdict) {
    int64_t matrix = 0;
    const double *trained = tb_arrays_data(trial->output, "trained_parameters");
    const double step = fmax(s->step, 1 / (s->updates * tb_real(trial->axes, "epochs")));
    tb_verdict_add(verdict, (tb_check){{"trained_parameters, the sum of each node's"},
                                       circuit_normalisation_error(&s->graph, trained, &matrix),
                                       .tolerance = circuit_normalisation_error(
                                                        &s->graph, s->graph.parameters, &matrix) +
                                                    s->sum_u * (32 + 4 / step)});
    judge_later_epochs(trial->answer, verdict);
    const bool has_test = tb_arrays_find(trial->problem, "test_data");
    tb_arrays truth = {0};
    tb_status status = check_trained(trial, s, "data", "trained_log_likelihoods", &truth, verdict);
    if (status == TB_OK && has_test)
        status = check_trained(trial, s, "test_data", "test_log_likelihoods", &truth, verdict);
    tb_arrays_release(&truth);
    if (has_test)
        tb_set_real(trial->answer, "test_log_likelihood",
                    mean_of(trial->output, "test_log_likelihoods"));
    return status;
}

static tb_status save_circuit(const tb_trial *trial, const scales *s) {
    const char *path = tb_text(trial->axes, "save-circuit");
    if (!path || access(path, F_OK) == 0)
        return TB_OK;
    circuit_graph trained = s->graph;
    trained.parameters = tb_arrays_data(trial->output, "trained_parameters");
    tb_set_text(trial->answer, "saved_circuit", path);
    return tb_write_file(path, circuit_jpc_write, &trained);
}

// With a relative tolerance of 1, an output of zeros would pass.
static void note_blind_checks(const tb_trial *trial, double tolerance, tb_verdict *verdict) {
    const tb_array *underflowed = tb_arrays_find(trial->truth, "underflowed_rows");
    if (tolerance >= 1)
        tb_unconfirmed(verdict,
                       "rounding alone could explain a relative error of %.2g here, so a wrong "
                       "result would pass too; take more digits%s",
                       tolerance,
                       tb_has(trial->axes, "step") ? ", larger batches or a smaller step" : "");
    if (underflowed && *(const int64_t *)underflowed->data > 0)
        tb_unconfirmed(verdict,
                       "the circuit has probabilities under 2e-308, which are read as zero, and "
                       "the likelihood of %" PRId64 " of the rows depends on them",
                       *(const int64_t *)underflowed->data);
}

tb_status circuit_judge(const tb_trial *trial, tb_verdict *verdict) {
    const scales s = scales_of(trial);
    const bool trains = s.updates > 0, has_flows = tb_arrays_find(trial->output, "flows");
    const pass_checks first = judge_pass(&s, trial->output, trial->truth, verdict);
    note_blind_checks(trial, fmax(first.tolerance, tb_real(trial->answer, "epoch_tolerance")),
                      verdict);
    if (first.result)
        tb_set_real(trial->answer, trains ? "parameter_error" : "flow_error", first.result->error);
    tb_set_real(trial->answer, "log_likelihood_error",
                tb_distance(first.worst_row->got, first.worst_row->expected));
    answer_log_likelihoods(trial, trains ? "trained_log_likelihoods" : "log_likelihoods");
    if (has_flows)
        tb_set_real(trial->answer, "flow_entropy",
                    oracle_flow_entropy(s.graph.parameters, tb_arrays_data(trial->output, "flows"),
                                        s.graph.parameter_count) /
                        s.rows);
    circuit_describe_work(trial);
    if (trains)
        TB_TRY(judge_training(trial, &s, verdict));
    return tb_verdict_passes(verdict) ? save_circuit(trial, &s) : TB_OK;
}
