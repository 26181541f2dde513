// States and categories whose chances fall far behind another's, and then matter.
#include "core/base/random.h"
#include "core/phylo/evaluation.h"
#include "reference/phylo/backend.h"
#include "tests/support/phylo_evaluation.h"

static const phylo_settings precisions[] = {{TB_DOUBLE, .gradient = true},
                                            {TB_SINGLE, .gradient = true, .workspace_bytes = 1e5},
                                            {TB_DOUBLE, .gradient = false},
                                            {TB_SINGLE, .gradient = false}};

TestSuite(underflow, .init = scratch_enter, .fini = scratch_leave);

// A run of taxa with one sequence and then a run with another, on a star or else on a ladder.
typedef struct {
    const char *model, *sequences[2];
    int runs[2];
    double tip_length;
    bool is_ladder;
    double inner_length;
} two_runs;

static phylo_problem problem_of(two_runs shape) {
    const int taxa = shape.runs[0] + shape.runs[1];
    FILE *alignment = fopen("a", "w"), *tree = fopen("t", "w");
    for (int t = 0; t < (shape.is_ladder ? taxa - 1 : 1); t++)
        fputc('(', tree);
    for (int t = 0; t < taxa; t++) {
        fprintf(alignment, ">t%d\n%s\n", t, shape.sequences[t >= shape.runs[0]]);
        fprintf(tree, "%st%d:%.17g", t ? "," : "", t, shape.tip_length);
        if (t == taxa - 1 || (t > 0 && shape.is_ladder))
            fprintf(tree, "):%.17g", shape.inner_length);
    }
    fclose(tree);
    fclose(alignment);
    return phylo_problem_of(
        test_recipe((phylo_recipe){.alignment = "a", .tree = "t", .model = shape.model}));
}

ParameterizedTestParameters(underflow, a_star_has_its_closed_form) {
    return test_devices_and_paper();
}

// The centre has the second run's state, which the first run leaves behind by 1e-26, 1e-52, 1e-648
// or 1e-6477. The last three are beyond a float, a double and a long double.
ParameterizedTest(test_device_name *device, underflow, a_star_has_its_closed_form) {
    const double t = 1e-6, change = -expm1(-4 * t / 3) / 4, slope = exp(-4 * t / 3) / 3;
    const int firsts[] = {4, 8, 100, 1000};
    for (int i = 0; i < 2 * TB_COUNT(firsts); i++) {
        const int first = firsts[i / 2], second = first + 20;
        const phylo_problem problem =
            problem_of((two_runs){"JC", {"A", "C"}, {first, second}, t, .is_ladder = i % 2});
        for (const phylo_settings *settings = precisions;
             settings < precisions + TB_COUNT(precisions); settings++) {
            const phylo_output got = test_phylo_evaluate(device->name, &problem, *settings);
            const double tolerance = 50 * tb_unit_roundoff(settings->precision);
            assert_near(*got.log_likelihood,
                        log(0.25) + first * log(change) + second * log1p(-3 * change), tolerance);
            if (!settings->gradient)
                continue;
            assert_near(got.gradient[0], slope / change, tolerance);
            assert_near(got.gradient[problem.branches - 1], -3 * slope / (1 - 3 * change),
                        tolerance);
        }
    }
}

ParameterizedTestParameters(underflow, a_derivative_at_a_length_of_zero_may_exceed_a_double) {
    return test_devices_and_paper();
}

// Any length between the two clades would save n changes for one.
ParameterizedTest(test_device_name *device, underflow,
                  a_derivative_at_a_length_of_zero_may_exceed_a_double) {
    const double change = -expm1(-4e-6 / 3) / 4;
    for (int n = 45; n <= 90; n += 45) {
        const phylo_problem problem =
            problem_of((two_runs){"JC", {"A", "C"}, {n, n + 20}, 1e-6, .is_ladder = true});
        const double got =
            test_phylo_evaluate(device->name, &problem, precisions[1]).gradient[2 * n - 2];
        if (n == 45)
            assert_near(got, pow((1 - 3 * change) / change, n) / 3, 1e-13);
        else
            cr_assert_eq(got, INFINITY);
    }
}

ParameterizedTestParameters(underflow, a_change_may_be_rarer_than_the_least_double) {
    return test_devices_and_paper();
}

// Three changes have a chance in proportion to t^3.
ParameterizedTest(test_device_name *device, underflow,
                  a_change_may_be_rarer_than_the_least_double) {
    const phylo_problem near = test_texts(">A\nAAA\n>B\nCCC", "(A:1e-20,B:0);", "GY94+G4");
    const phylo_problem far = test_texts(">A\nAAA\n>B\nCCC", "(A:1e-200,B:0);", "GY94+G4");
    const double known = *test_phylo_evaluate("oracle", &near, precisions[0]).log_likelihood;
    for (int i = 0; i < 2; i++) {
        const phylo_output got = test_phylo_evaluate(device->name, &far, precisions[i]);
        assert_near(*got.log_likelihood, known + 3 * log(1e-180), 1e-14);
        assert_near(got.gradient[0], 3e200, 1e-14);
    }
}

ParameterizedTestParameters(underflow, is_the_oracles_for_any_states_and_categories) {
    return test_phylo_twins();
}

// In the last three, it is a category that falls behind, or a state that no change can reach.
ParameterizedTest(test_device_name *device, underflow,
                  is_the_oracles_for_any_states_and_categories) {
    const two_runs cases[] = {
        {"GTR+F{1,2,3,4}+I+G3", {"AAR-T", "CAYG-"}, {40, 50}, 1e-8, .is_ladder = false},
        {"HKY+I+G2", {"AAG", "CAT"}, {3, 120}, 1e-6, .is_ladder = false},
        {"LG+F", {"MEFX", "WEFL"}, {60, 2}, 1e-7, .is_ladder = false},
        {"HKY+G4", {"AAG", "CAT"}, {9, 12}, 1e-5, true, 1e-60},
        {"MULTI2_MK+F{1,3}", {"00", "1-"}, {70, 90}, 1e-9, .is_ladder = false},
        {"MULTI7_MK+G2", {"063", "16-"}, {5, 7}, 1e-7, .is_ladder = false},
        {"MIX{LG,WAG:2}+I", {"MEFB", "WEPL"}, {30, 36}, 1e-10, .is_ladder = false},
        {"GY94+G2", {"AAATGG", "CCC---"}, {12, 14}, 1e-8, .is_ladder = false},
        {"GY94", {"AAATGG", "CCCTGG"}, {2, 3}, 1e-7, true, 1e-15},
        {"JC+I", {"AC", "CC"}, {150, 1}, 1, true, 1},
        {"JC+R2{1,1e-4,1,1}", {"A", "C"}, {400, 400}, 1, true, 1},
        {"GTR{0,1,0,0,1,0}+F{1,9,9,1}", {"M", "G"}, {90, 1}, 0.3, true, 0.3},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const phylo_problem problem = problem_of(cases[i]);
        for (int v = 0; v < TB_COUNT(precisions); v++)
            assert_like_oracle(device->name, &problem, precisions[v], cases[i].model);
    }
}

ParameterizedTestParameters(underflow, random_short_trees_are_the_oracles) {
    return test_phylo_twins();
}

// The columns come from long branches, so they conflict on the short ones.
ParameterizedTest(test_device_name *device, underflow, random_short_trees_are_the_oracles) {
    const char *const models[] = {"HKY+F{1,2,3,4}+I+G2", "MULTI3_MK", "LG"};
    for (int seed = 0; seed < 45; seed++) {
        phylo_problem problem = test_simulated(models[seed % 3], 5 + seed / 2, 10);
        tb_random random = tb_random_stream((uint64_t)seed, 0, 0);
        double *lengths = scratch_take(problem.branches, sizeof *lengths);
        const double decades = pow(2, seed % 5 + 1);
        for (int i = 0; i < problem.branches; i++) {
            const double zeros = problem.node_taxa[i] < 0 ? 0.5 : 0.05;
            if (tb_random_uniform(&random) > zeros)
                lengths[i] = pow(10, -decades * tb_random_uniform(&random));
        }
        problem.lengths = lengths;
        const phylo_output truth = test_phylo_evaluate("oracle", &problem, precisions[0]);
        for (int v = 0; v < 2; v++) {
            const phylo_output got = test_phylo_evaluate(device->name, &problem, precisions[v]);
            const double tolerance = 100 * tb_unit_roundoff(precisions[v].precision);
            for (int c = 0; c < problem.patterns; c++)
                cr_assert(got.column_log_likelihoods[c] == truth.column_log_likelihoods[c] ||
                              fabs(got.column_log_likelihoods[c] / truth.column_log_likelihoods[c] -
                                   1) < tolerance,
                          "seed %d, column %d", seed, c);
            for (int i = 0; i < problem.branches; i++)
                cr_assert(got.gradient[i] == truth.gradient[i] ||
                              fabs(got.gradient[i] - truth.gradient[i]) <
                                  tolerance * (fabs(truth.gradient[i]) + 20),
                          "seed %d, branch %d: %g is not %g", seed, i, got.gradient[i],
                          truth.gradient[i]);
        }
    }
}

static phylo_arithmetic arithmetic_for(phylo_problem problem) {
    test_device device;
    phylo_evaluator evaluator;
    test_device_open(&device, "plain");
    assert_ok(phylo_evaluator_open(&device.context, &phylo_cpu_backend, &problem, precisions[1],
                                   &evaluator));
    test_device_close(&device);
    return evaluator.arithmetic;
}

Test(underflow, the_arithmetic_is_no_wider_than_the_problem_needs) {
    cr_assert_eq(arithmetic_for(test_simulated("GTR+I+G4", 1000, 5)), PHYLO_IN_SINGLE);
    cr_assert_eq(arithmetic_for(test_simulated("LG+G4", 200, 5)), PHYLO_IN_SINGLE);
    cr_assert_eq(arithmetic_for(test_simulated("GY94+G4", 64, 5)), PHYLO_IN_SINGLE);
    two_runs star = {"JC", {"A", "C"}, {20, 20}, .tip_length = 0};
    cr_assert_eq(arithmetic_for(problem_of(star)), PHYLO_IN_SINGLE);
    star.tip_length = 1e-6;
    cr_assert_eq(arithmetic_for(problem_of(star)), PHYLO_IN_DOUBLE);
    star.runs[1] = 200;
    cr_assert_eq(arithmetic_for(problem_of(star)), PHYLO_IN_DOUBLE);
    star.runs[0] = 2;
    cr_assert_eq(arithmetic_for(problem_of(star)), PHYLO_IN_SINGLE);
    star.runs[0] = 200;
    cr_assert_eq(arithmetic_for(problem_of(star)), PHYLO_IN_WIDE);
}

// A plain sum in long double would lose every small term beside the first.
Test(underflow, the_oracles_sums_lose_no_small_terms) {
    enum { PATTERNS = 100000 };
    phylo_problem problem = test_texts(">A\nA\n>B\nC", "(A:0.1,B:0.2);", "JC");
    const phylo_output one = test_phylo_evaluate("oracle", &problem, precisions[0]);
    uint8_t *tips = scratch_take(PATTERNS, 2);
    double *counts = scratch_take(PATTERNS, sizeof *counts);
    for (int c = 0; c < PATTERNS; c++) {
        tips[2 * c + 1] = 1;
        counts[c] = c < 1024 ? 0x1p66 : 1;
    }
    for (int c = PATTERNS - 1024; c < PATTERNS; c++)
        counts[c] = -0x1p66;
    problem.patterns = PATTERNS;
    problem.tips = tips;
    problem.counts = counts;
    const phylo_output all = test_phylo_evaluate("oracle", &problem, precisions[0]);
    assert_near(*all.log_likelihood, (PATTERNS - 2048) * *one.log_likelihood, 1e-13);
    assert_near(all.gradient[0], (PATTERNS - 2048) * one.gradient[0], 1e-13);
}
