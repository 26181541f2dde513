// Identities of circuits, held for the oracle and for both paths of every back end.
#include <math.h>

#include "core/base/files.h"
#include "core/circuit/vectorise.h"
#include "tests/support/circuit.h"
#include "tests/support/device.h"

static double total_of(const double *values, int64_t count) {
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

static const circuit_path paths[] = {CIRCUIT_BLOCKS, CIRCUIT_NODES};

TestSuite(circuit, .init = scratch_enter, .fini = scratch_leave);

ParameterizedTestParameters(circuit, sums_out_missing_values) {
    return test_devices();
}

ParameterizedTest(test_device_name *device, circuit, sums_out_missing_values) {
    test_circuit c = test_structure("rat", 5, 3, 2, 1, 0);
    c.data = (circuit_data){4, (const int32_t[]){0, 1, 1, 1, 1, 1, -1, 1, 1, -1, -1, -1}};
    for (int p = 0; p < TB_COUNT(paths); p++) {
        const double *got =
            test_evaluate(device->name, &c, (circuit_settings){.path = paths[p]}).log_likelihoods;
        cr_assert_float_eq(exp(got[0]) + exp(got[1]), exp(got[2]), 1e-15);
        cr_assert_float_eq(got[3], 0, 1e-14);
    }
}

ParameterizedTestParameters(circuit, conserves_flow) {
    return test_devices();
}

// Each sample sends a flow of 1 into every variable's tables, and through the root's edges.
ParameterizedTest(test_device_name *device, circuit, conserves_flow) {
    enum { LATENTS = 9, VARIABLES = 64, CATEGORIES = 3, ROWS = 17, TABLE = LATENTS * CATEGORIES };
    const test_circuit c = test_structure("pd", LATENTS, VARIABLES, CATEGORIES, ROWS, 0.3);
    for (int p = 0; p < TB_COUNT(paths); p++) {
        const double *flows =
            test_evaluate(device->name, &c,
                          (circuit_settings){CIRCUIT_FLOWS, .batch = 5, .path = paths[p]})
                .result;
        for (int v = 0; v < VARIABLES; v++)
            cr_assert_float_eq(total_of(flows + v * TABLE, TABLE), ROWS, 1e-11);
        cr_assert_float_eq(total_of(flows + c.graph.parameter_count - 2 * LATENTS, 2 * LATENTS),
                           ROWS, 1e-11);
    }
}

ParameterizedTestParameters(circuit, has_flows_that_are_derivatives) {
    return test_devices();
}

// G = d LL / d log w.
ParameterizedTest(test_device_name *device, circuit, has_flows_that_are_derivatives) {
    const test_circuit c = test_structure("rat", 3, 5, 2, 3, 0.2);
    for (int p = 0; p < TB_COUNT(paths); p++) {
        const double *flows =
            test_evaluate(device->name, &c, (circuit_settings){CIRCUIT_FLOWS, .path = paths[p]})
                .result;
        for (int64_t i = 0; i < c.graph.parameter_count; i += 7 + i / 2) {
            const double weight = c.graph.parameters[i], step = 1e-5;
            double change = 0;
            for (int sign = -1; sign <= 1; sign += 2) {
                c.graph.parameters[i] = weight * exp(sign * step);
                change += sign * total_of(test_evaluate(device->name, &c,
                                                        (circuit_settings){.path = paths[p]})
                                              .log_likelihoods,
                                          3);
            }
            c.graph.parameters[i] = weight;
            cr_assert_float_eq(flows[i], change / (2 * step), 1e-8);
        }
    }
}

enum {
    STATES = 3,
    STEPS = 6,
    SYMBOLS = 4,
    EMISSIONS = SYMBOLS * STATES,
    HMM_PARAMETERS = EMISSIONS + STATES * STATES + STATES
};

// Baum and Welch's expected counts of emissions, transitions and first states, for one sequence.
static void forward_backward(const double *parameters, const int32_t *x, double *counts) {
    const double *e = parameters, *a = e + EMISSIONS, *start = a + STATES * STATES;
    double alpha[STEPS][STATES] = {{0}}, beta[STEPS][STATES] = {{0}};
    for (int i = 0; i < STATES; i++) {
        alpha[0][i] = start[i] * e[x[0] * STATES + i];
        beta[STEPS - 1][i] = 1;
    }
    for (int t = 1; t < STEPS; t++)
        for (int k = 0, i = 0, j = 0; k < STATES * STATES; k++, i = k / STATES, j = k % STATES) {
            alpha[t][j] += alpha[t - 1][i] * a[k] * e[x[t] * STATES + j];
            beta[STEPS - 1 - t][i] += a[k] * e[x[STEPS - t] * STATES + j] * beta[STEPS - t][j];
        }
    const double likelihood = total_of(alpha[STEPS - 1], STATES);
    for (int t = 0; t < STEPS; t++)
        for (int i = 0; i < STATES; i++) {
            counts[x[t] * STATES + i] += alpha[t][i] * beta[t][i] / likelihood;
            counts[HMM_PARAMETERS - STATES + i] +=
                t == 0 ? alpha[0][i] * beta[0][i] / likelihood : 0;
            for (int j = 0; j < STATES && t + 1 < STEPS; j++)
                counts[EMISSIONS + i * STATES + j] += alpha[t][i] * a[i * STATES + j] *
                                                      e[x[t + 1] * STATES + j] * beta[t + 1][j] /
                                                      likelihood;
        }
}

ParameterizedTestParameters(circuit, ties_weights_as_forward_backward_does) {
    return test_devices();
}

ParameterizedTest(test_device_name *device, circuit, ties_weights_as_forward_backward_does) {
    const test_circuit c = test_structure("hmm", STATES, STEPS, SYMBOLS, 3, 0);
    double counts[HMM_PARAMETERS] = {0};
    cr_assert_eq(c.graph.parameter_count, HMM_PARAMETERS);
    for (int row = 0; row < 3; row++)
        forward_backward(c.graph.parameters, c.data.values + row * STEPS, counts);
    for (int i = 0; i < 4; i++) {
        const circuit_settings settings = {CIRCUIT_FLOWS, .batch = 2, .path = paths[i / 2],
                                           .products = i % 2 ? CIRCUIT_KEPT : CIRCUIT_RECOMPUTED};
        cr_assert_lt(test_relative_error(test_evaluate(device->name, &c, settings).result, counts,
                                         HMM_PARAMETERS),
                     1e-14);
    }
}

ParameterizedTestParameters(circuit, never_loses_likelihood_in_full_batch_em) {
    return test_devices();
}

ParameterizedTest(test_device_name *device, circuit, never_loses_likelihood_in_full_batch_em) {
    for (int p = 0; p < TB_COUNT(paths); p++) {
        test_circuit c = test_structure("hclt-comb", 4, 9, 5, 23, 0.1);
        double before = -INFINITY, first = 0;
        for (int epoch = 0; epoch < 12; epoch++) {
            const test_outcome got =
                test_evaluate(device->name, &c,
                              (circuit_settings){CIRCUIT_EM, .batch = 10, .path = paths[p],
                                                 .step = 1, .full_batch = true});
            cr_assert_geq(total_of(got.log_likelihoods, 23), before);
            before = total_of(got.log_likelihoods, 23);
            first = epoch == 0 ? before : first;
            c.graph.parameters = got.result;
        }
        cr_assert_gt(before, 0.9 * first);
    }
}

ParameterizedTestParameters(circuit, gives_impossible_rows_no_flow) {
    return test_devices();
}

// The two variables must be equal, and one weight is zero.
ParameterizedTest(test_device_name *device, circuit, gives_impossible_rows_no_flow) {
    const test_circuit c = test_circuit_texts("psdd 5\nL 0 0 1\nL 1 0 -1\nL 2 1 2\nL 3 1 -2\nD 4 2 "
                                              "3 0 2 -1 1 3 -0.4586751453870819 0 3 -inf\n",
                                              "0,1\n1,0\n1,1\n");
    for (int i = 0; i < 4; i++) {
        const test_outcome got =
            test_evaluate(device->name, &c,
                          (circuit_settings){i % 2 ? CIRCUIT_EM : CIRCUIT_FLOWS,
                                             .path = paths[i / 2], .step = 1});
        cr_assert(got.log_likelihoods[0] == -INFINITY && got.log_likelihoods[1] == -INFINITY);
        cr_assert_float_eq(got.log_likelihoods[2], -1, 1e-15);
        cr_assert_lt(test_relative_error(got.result, (double[]){1, i % 2, 1, i % 2, 1, 0, 0}, 7),
                     1e-15);
    }
}

ParameterizedTestParameters(circuit, is_the_oracles_for_any_width_and_batch) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, circuit, is_the_oracles_for_any_width_and_batch) {
    const struct {
        test_circuit c;
        int batch;
    } cases[] = {
        {test_structure("hmm", 300, 3, 4, 3, 0.3), 1},
        {test_structure("hclt-heap", 37, 12, 5, 20, 0.1), 17},
        {test_structure("pd", 12, 256, 2, 3, 0), 3},
        {test_structure("rat", 7, 1100, 2, 2, 0.1), 2},
        {test_structure("rat", 520, 1, 3, 40, 0.1), 33},
    };
    const bool on_gpu = strcmp(device->name, "gpu") == 0;
    for (int i = 0; i < TB_COUNT(cases) * 3; i++) {
        const test_circuit *c = &cases[i / 3].c;
        circuit_settings s = {(circuit_task)(i % 3), .batch = cases[i / 3].batch, .step = 0.5,
                              .pseudocount = 0.3};
        const test_outcome truth = test_evaluate("oracle", c, s);
        const struct {
            tb_precision precision;
            circuit_path path;
            circuit_products products;
            double tolerance;
        } forms[] = {{TB_DOUBLE, CIRCUIT_BLOCKS, CIRCUIT_KEPT, 1e-13},
                     {TB_SINGLE, CIRCUIT_BLOCKS, CIRCUIT_RECOMPUTED, 2e-5},
                     {TB_DOUBLE, CIRCUIT_NODES, CIRCUIT_KEPT, 1e-12},
                     {TB_SINGLE, CIRCUIT_NAIVE, CIRCUIT_KEPT, on_gpu ? 1e-3 : 2e-5},
                     {TB_TF32, CIRCUIT_BLOCKS, CIRCUIT_KEPT, 3e-3},
                     {TB_BF16, CIRCUIT_BLOCKS, CIRCUIT_RECOMPUTED, 3e-2}};
        for (int f = 0; f < (on_gpu ? 6 : 4); f++) {
            s.precision = forms[f].precision, s.path = forms[f].path,
            s.products = forms[f].products;
            const test_outcome got = test_evaluate(device->name, c, s);
            const double errors[] = {
                test_relative_error(got.log_likelihoods, truth.log_likelihoods, c->data.rows),
                i % 3 ? test_relative_error(got.result, truth.result, c->graph.parameter_count)
                      : 0};
            cr_assert(errors[0] <= forms[f].tolerance && errors[1] <= forms[f].tolerance,
                      "%s: case %d, task %d, form %d: %g, %g", device->name, i / 3, i % 3, f,
                      errors[0], errors[1]);
        }
    }
}

Test(circuit, finds_the_vectors_of_a_saved_structure) {
    const char *const names[] = {"hclt-comb", "pd", "hmm"};
    for (int i = 0; i < TB_COUNT(names); i++) {
        const test_circuit c = test_structure(names[i], 16, i == 1 ? 256 : 9, 3, 4, 0.2);
        assert_ok(tb_write_file("saved.jpc", circuit_jpc_write, &c.graph));
        test_circuit saved = test_make_circuit((circuit_recipe){"saved.jpc", .rows = 1});
        saved.data = c.data;
        circuit_graph wide;
        assert_ok(circuit_vectorise(&saved.graph, scratch_pool(), &wide));
        cr_assert_eq(wide.vector_count, c.graph.vector_count, "%s", names[i]);
        cr_assert_eq(wide.matrix_count, c.graph.matrix_count, "%s", names[i]);
        const circuit_settings settings = {.task = CIRCUIT_EM, .step = 1, .pseudocount = 1};
        const test_outcome got = test_evaluate("plain", &saved, settings);
        cr_assert_eq(got.path, CIRCUIT_BLOCKS);
        cr_assert_lt(test_relative_error(got.log_likelihoods,
                                         test_evaluate("oracle", &c, settings).log_likelihoods, 4),
                     1e-14);
        cr_assert_lt(test_relative_error(got.result,
                                         test_evaluate("oracle", &saved, settings).result,
                                         saved.graph.parameter_count),
                     1e-14);
    }
}

// The two vectors of inputs are tied in only one of their nodes.
Test(circuit, finds_no_vectors_that_would_lose_a_tie) {
    const test_circuit c = test_circuit_texts(
        "c twinbench-tie 2 0 1\njpc 7\nB 0 0 1 1 -1\nB 1 0 1 1 -2\nB 2 0 2 1 -1\nB 3 0 2 1 -3\n"
        "P 4 0 2 0 2\nP 5 0 2 1 3\nS 6 0 2 4 -1 5 -0.4586751453870819\n",
        "0,1\n1,1\n");
    const circuit_settings settings = {CIRCUIT_FLOWS, .path = CIRCUIT_BLOCKS};
    cr_assert_lt(test_relative_error(test_evaluate("plain", &c, settings).result,
                                     test_evaluate("oracle", &c, settings).result, 8),
                 1e-15);
}

Test(circuit, a_zero_weight_keeps_a_circuit_off_the_block_path) {
    const test_circuit c = test_structure("hmm", 16, 4, 3, 2, 0);
    cr_assert_eq(test_evaluate("plain", &c, (circuit_settings){0}).path, CIRCUIT_BLOCKS);
    c.graph.parameters[16 * 3] = 0;
    cr_assert_eq(test_evaluate("plain", &c, (circuit_settings){0}).path, CIRCUIT_NODES);
}

Test(circuit, lengths_are_padded_into_the_fewest_groups) {
    const int64_t counts[] = {10, 10, 1, 10};
    int64_t lengths[] = {7, 8, 30, 32}, again[] = {7, 8, 30, 32};
    circuit_group_lengths(lengths, counts, 4, 0.1);
    cr_assert_arr_eq(lengths, ((int64_t[]){8, 8, 32, 32}), sizeof lengths);
    circuit_group_lengths(again, counts, 4, 0.01);
    cr_assert_arr_eq(again, ((int64_t[]){7, 8, 32, 32}), sizeof again);
}

ParameterizedTestParameters(circuit, lets_a_node_that_fell_behind_overtake) {
    return test_devices();
}

// A mixture of two coins. The first 200 tosses put one 900 nats behind, and 210 more bring it
// ahead.
ParameterizedTest(test_device_name *device, circuit, lets_a_node_that_fell_behind_overtake) {
    enum { TOSSES = 410 };
    FILE *file = fopen("coins.jpc", "w");
    int32_t row[TOSSES];
    fputs("jpc 0\n", file);
    for (int i = 0; i < 2 * TOSSES; i++) {
        fprintf(file, "B %d 0 %d 1 %.17g\n", i, i / 2 + 1, log(i % 2 ? 0.99 : 0.01));
        row[i / 2] = i / 2 >= 200;
    }
    for (int coin = 0; coin < 2; coin++) {
        fprintf(file, "\nP %d 0 %d", 1000 + coin, TOSSES);
        for (int i = 0; i < TOSSES; i++)
            fprintf(file, " %d", 2 * i + coin);
    }
    fprintf(file, "\nS 2000 0 2 1000 %.17g 1001 %.17g\n", log(0.5), log(0.5));
    fclose(file);
    test_circuit c = test_make_circuit((circuit_recipe){"coins.jpc", .rows = 1});
    c.data.values = row;
    for (int i = 0; i < 4; i++) {
        const circuit_settings settings = {.precision = i % 2 ? TB_SINGLE : TB_DOUBLE,
                                           .path = paths[i / 2]};
        cr_assert_float_eq(*test_evaluate(device->name, &c, settings).log_likelihoods,
                           log(0.5) + 200 * log(0.01) + 210 * log(0.99), i % 2 ? 0.02 : 1e-10);
    }
}

ParameterizedTestParameters(circuit, repeats_bit_for_bit) {
    return test_back_ends();
}

// With two categories and ties, hundreds of samples add to each parameter's flow.
ParameterizedTest(test_device_name *device, circuit, repeats_bit_for_bit) {
    const test_circuit circuits[] = {test_structure("hmm", 12, 6, 2, 700, 0.1),
                                     test_structure("rat", 8, 4, 2, 400, 0.1)};
    const circuit_settings forms[] = {{.precision = TB_SINGLE, .path = CIRCUIT_BLOCKS},
                                      {.precision = TB_SINGLE, .path = CIRCUIT_NODES},
                                      {.precision = TB_TF32, .path = CIRCUIT_BLOCKS},
                                      {.precision = TB_BF16, .path = CIRCUIT_BLOCKS}};
    const int form_count = strcmp(device->name, "gpu") == 0 ? TB_COUNT(forms) : 2;
    for (int i = 0; i < 4 * form_count; i++) {
        const test_circuit *c = &circuits[i % 2];
        circuit_settings s = forms[i / 4];
        s.task = i / 2 % 2 ? CIRCUIT_EM : CIRCUIT_FLOWS;
        s.batch = 300, s.step = 0.5, s.pseudocount = 0.1;
        const double *first = test_evaluate(device->name, c, s).result;
        cr_assert_arr_eq(test_evaluate(device->name, c, s).result, first,
                         (size_t)c->graph.parameter_count * sizeof *first, "%d", i);
    }
}

ParameterizedTestParameters(circuit, fuses_products_and_joins_batches_on_the_node_path) {
    return test_back_ends();
}

// Single sums read products of one, two and three factors, an input, a sum, and a shared product.
ParameterizedTest(test_device_name *device, circuit,
                  fuses_products_and_joins_batches_on_the_node_path) {
    static const char text[] =
        "jpc 0\nL 0 0 1\nL 1 0 -1\nB 2 0 2 1 -1\nL 3 0 2\nB 4 0 3 2 -0.5\nP 5 0 1 0\n"
        "S 6 0 2 5 -1 1 -0.4586751453870819\nP 7 0 2 6 2\nP 8 0 2 1 3\n"
        "S 9 0 2 7 -1 8 -0.4586751453870819\nS 10 0 1 9 0\nP 11 0 2 10 4\nP 12 0 2 7 4\n"
        "P 13 0 3 0 3 4\nS 14 0 4 11 -1 12 -1 13 -1.3308932682040546 11 -inf\n";
    scratch_write("c.jpc", text, strlen(text));
    const test_circuit c =
        test_make_circuit((circuit_recipe){"c.jpc", .rows = 333, .missing = 0.2});
    circuit_settings s = {CIRCUIT_FLOWS, .batch = 50, .path = CIRCUIT_NODES};
    const test_outcome truth = test_evaluate("oracle", &c, s);
    for (s.rows = 0; s.rows <= c.data.rows; s.rows += c.data.rows) {
        const test_outcome got = test_evaluate(device->name, &c, s);
        cr_assert_eq(got.batch, s.rows && strcmp(device->name, "gpu") == 0 ? 350 : 50);
        cr_assert_lt(test_relative_error(got.log_likelihoods, truth.log_likelihoods, 333), 1e-14);
        cr_assert_lt(test_relative_error(got.result, truth.result, c.graph.parameter_count), 1e-14);
    }
}
