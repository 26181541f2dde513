// Circuits whose numbers leave the range of a shared scale, or of single precision.
#include <math.h>

#include "tests/support/circuit.h"
#include "tests/support/device.h"

TestSuite(circuit_range, .init = scratch_enter, .fini = scratch_leave);

enum { STATES = 16, HALF = STATES / 2 };

static const tb_precision precisions[] = {TB_DOUBLE, TB_SINGLE, TB_TF32, TB_BF16};

static int precisions_of(const test_device_name *device) {
    return strcmp(device->name, "gpu") == 0 ? 4 : 2;
}

static test_circuit read_circuit(FILE *file, int rows, const int32_t *values) {
    fclose(file);
    test_circuit c = test_make_circuit((circuit_recipe){"c.jpc", .rows = 1});
    c.data = (circuit_data){rows, values};
    return c;
}

// A hidden Markov model whose states are two coins, of 1% and 99%, with no way from one to the
// other. The one row has `tails` tails, and then heads.
static test_circuit two_coins(int tosses, int tails) {
    FILE *file = fopen("c.jpc", "w");
    int32_t *row = scratch_take(tosses, sizeof *row);
    fputs("jpc 0\n", file);
    for (int t = 0, id = 0; t < tosses; t++, id += 3 * STATES) {
        row[t] = t >= tails;
        for (int k = 0; k < STATES; k++) {
            fprintf(file, "B %d 0 %d 1 %.17g\n", id + k, t + 1, log(k < HALF ? 0.01 : 0.99));
            if (t == 0) {
                fprintf(file, "P %d 0 1 %d\n", id + 2 * STATES + k, id + k);
                continue;
            }
            fprintf(file, "S %d 0 %d", id + STATES + k, HALF);
            for (int j = 0; j < HALF; j++)
                fprintf(file, " %d %.17g", id - STATES + k / HALF * HALF + j, -log(HALF));
            fprintf(file, "\nP %d 0 2 %d %d\n", id + 2 * STATES + k, id + k, id + STATES + k);
        }
    }
    fprintf(file, "S %d 0 %d", 3 * STATES * tosses, STATES);
    for (int k = 0; k < STATES; k++)
        fprintf(file, " %d %.17g", 3 * STATES * tosses - STATES + k, -log(STATES));
    fputs("\n", file);
    return read_circuit(file, 1, row);
}

static double two_coins_log_likelihood(int tosses, int tails) {
    const double heads = tosses - tails, lead = (tails - heads) * log(99);
    return log(0.5) + tails * log(0.01) + heads * log(0.99) + log1p(exp(lead));
}

ParameterizedTestParameters(circuit_range, the_nodes_of_a_sparse_sum_may_drift_apart) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, circuit_range,
                  the_nodes_of_a_sparse_sum_may_drift_apart) {
    const int tails[] = {2, 24, 170};
    for (int i = 0; i < TB_COUNT(tails); i++) {
        const int tosses = 2 * tails[i] + 3;
        const test_circuit c = two_coins(tosses, tails[i]);
        circuit_settings settings = {.task = CIRCUIT_FLOWS};
        const test_outcome truth = test_evaluate("oracle", &c, settings);
        for (int p = 0; p < precisions_of(device); p++) {
            settings.precision = precisions[p];
            const test_outcome got = test_evaluate(device->name, &c, settings);
            const double tolerance = p == 0 ? 1e-11 : 3e-2;
            cr_assert_eq(got.path, i == 0 || (i == 1 && p == 0) ? CIRCUIT_BLOCKS : CIRCUIT_NODES);
            cr_assert_float_eq(*got.log_likelihoods, two_coins_log_likelihood(tosses, tails[i]),
                               tolerance);
            cr_assert_lt(test_relative_error(got.result, truth.result, c.graph.parameter_count),
                         tolerance);
        }
    }
}

ParameterizedTestParameters(circuit_range, a_node_with_next_to_no_flow_is_still_trained) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, circuit_range,
                  a_node_with_next_to_no_flow_is_still_trained) {
    const test_circuit c = two_coins(30, 0);
    circuit_settings settings = {CIRCUIT_EM, .step = 0.5};
    const test_outcome truth = test_evaluate("oracle", &c, settings);
    cr_assert_float_eq(truth.result[1], 0.505, 1e-15);
    settings.precision = TB_SINGLE;
    const test_outcome got = test_evaluate(device->name, &c, settings);
    cr_assert_lt(test_relative_error(got.result, truth.result, c.graph.parameter_count), 1e-6);
}

ParameterizedTestParameters(circuit_range, training_may_leave_the_range_in_a_late_epoch) {
    return test_back_ends();
}

// A category that no row has loses nine tenths of its chance in each epoch.
ParameterizedTest(test_device_name *device, circuit_range,
                  training_may_leave_the_range_in_a_late_epoch) {
    test_circuit c = test_structure("hmm", 16, 3, 3, 2, 0);
    c.data.values = (const int32_t[]){0, 1, 1, 1, 0, 0};
    const struct {
        int epochs;
        circuit_path path;
        tb_precision precision;
    } cases[] = {{3, CIRCUIT_BLOCKS, TB_SINGLE}, {60, CIRCUIT_NODES, TB_DOUBLE}};
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const test_outcome got = test_evaluate(
            device->name, &c,
            (circuit_settings){CIRCUIT_EM, TB_SINGLE, .step = 0.9, .epochs = cases[i].epochs});
        const int unseen = 2 * 16;
        cr_assert(got.path == cases[i].path && got.precision == cases[i].precision);
        cr_assert_float_eq(
            got.result[unseen] / c.graph.parameters[unseen] / pow(0.1, cases[i].epochs), 1, 1e-5);
    }
}

ParameterizedTestParameters(circuit_range, a_tiny_weight_counts_in_every_precision) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, circuit_range,
                  a_tiny_weight_counts_in_every_precision) {
    const struct {
        const char *text;
        double expected;
    } cases[] = {
        {"jpc 3\nL 0 0 1\nL 1 0 -1\nS 2 0 2 0 -120 1 0\n", -120},
        {"jpc 7\nL 0 0 1\nL 1 0 2\nC 2 0 1 0 -355\nC 3 0 2 0 -355\nP 4 0 2 0 1\nP 5 0 2 2 3\n"
         "S 6 0 2 4 -705 5 0\n",
         -705 + log1p(exp(-5))},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const test_circuit c = test_circuit_texts(cases[i].text, i ? "1,1\n" : "1\n");
        for (int p = 0; p < precisions_of(device); p++)
            cr_assert_float_eq(
                *test_evaluate(device->name, &c, (circuit_settings){.precision = precisions[p]})
                     .log_likelihoods,
                cases[i].expected, 1e-11);
    }
}

ParameterizedTestParameters(circuit_range, an_indicator_may_pick_the_node_that_is_behind) {
    return test_back_ends();
}

// Two products of three inputs. The last input rules out the first, which led by 72 nats.
ParameterizedTest(test_device_name *device, circuit_range,
                  an_indicator_may_pick_the_node_that_is_behind) {
    const test_circuit c = test_circuit_texts(
        "jpc 9\nC 0 0 1 -36 0\nC 1 0 1 0 -36\nC 2 0 2 -36 0\nC 3 0 2 0 -36\nC 4 0 3 0 -inf\n"
        "C 5 0 3 0 -36\nP 6 0 3 0 2 4\nP 7 0 3 1 3 5\nS 8 0 2 6 -1 7 -1\n",
        "1,1,1\n");
    const circuit_settings settings = {.precision = TB_SINGLE, .path = CIRCUIT_BLOCKS};
    cr_assert_float_eq(*test_evaluate(device->name, &c, settings).log_likelihoods, -109, 1e-5);
}

// Equal terms make a sum of doubles drift the most.
Test(circuit_range, the_oracles_long_sums_do_not_drift) {
    enum { CHILDREN = 5000, ROWS = 300 };
    FILE *file = fopen("c.jpc", "w");
    fprintf(file, "jpc 0\nC 0 0 1 %.17g %.17g\nS 1 0 %d", log(0.3), log(0.7), CHILDREN);
    for (int i = 0; i < CHILDREN; i++)
        fprintf(file, " 0 %.17g", -log(CHILDREN));
    fputs("\n", file);
    const test_circuit c = read_circuit(file, ROWS, scratch_take(ROWS, sizeof(int32_t)));
    const test_outcome got = test_evaluate("oracle", &c, (circuit_settings){.task = CIRCUIT_FLOWS});
    const double *p = c.graph.parameters, rows = (double)c.data.rows;
    cr_assert_float_eq(got.log_likelihoods[0], (double)logl((long double)p[0] * p[2] * CHILDREN),
                       3e-16);
    cr_assert_float_eq(got.result[0] / rows, 1, 3e-16);
    cr_assert_float_eq(got.result[2] / rows * CHILDREN, 1, 5e-16);
}
