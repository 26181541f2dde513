// Closed forms and identities of the likelihood, held for the oracle and for every back end.
#include <omp.h>

#include "tests/support/phylo_evaluation.h"

#define UNEVEN_DNA "GTR{1,3,0.5,0.8,6,1}+F{0.1,0.2,0.3,0.4}"
#define FIVE_TAXA                                                                                  \
    ">A\nACGTRA-CGTAAG\n>B\nACGTTACNGTCAG\n>C\nAGGTTAYCGAAAG\n>D\nTCGAT?CCGTAAC\n>"                \
    "E\nACCTTGCCKTAAG\n"

static const phylo_settings in_double = {TB_DOUBLE, .gradient = true};

static phylo_output evaluate(const char *name, phylo_problem problem) {
    return test_phylo_evaluate(name, &problem, in_double);
}

TestSuite(likelihood, .init = scratch_enter, .fini = scratch_leave);

ParameterizedTestParameters(likelihood, has_kimuras_closed_form) {
    return test_devices_and_paper();
}

// Two taxa, with two columns that stay, a transition and a transversion. The longest branch needs
// squaring.
ParameterizedTest(test_device_name *device, likelihood, has_kimuras_closed_form) {
    const double lengths[] = {1e-9, 0.3, 7, 90}, kappa = 40, beta = 1 / (kappa + 2);
    for (int i = 0; i < TB_COUNT(lengths); i++) {
        const double t = lengths[i], slow = -4 * beta, fast = -2 * (kappa + 1) * beta;
        const double a = expm1(slow * t) / 4, da = slow * exp(slow * t) / 4;
        const double b = expm1(fast * t) / 2, db = fast * exp(fast * t) / 2;
        const phylo_output got =
            evaluate(device->name,
                     test_texts(">A\nACAA\n>B\nACGC",
                                tb_show("(A:%.17g,B:%.17g);", t / 4, 3 * t / 4).text, "K80{40}"));
        assert_near(*got.log_likelihood, 2 * log1p(a + b) + log(a - b) + log(-a) - 4 * log(4),
                    1e-14);
        for (int branch = 0; branch < 2; branch++)
            assert_near(got.gradient[branch],
                        2 * (da + db) / (1 + a + b) + (da - db) / (a - b) + da / a,
                        t > 10 ? 1e-6 : 1e-12);
    }
}

ParameterizedTestParameters(likelihood, keeps_the_digits_of_a_triple_change) {
    return test_devices_and_paper();
}

// AAA to CCC on a short branch has a chance in proportion to t^3, so t d lnL / dt is 3.
ParameterizedTest(test_device_name *device, likelihood, keeps_the_digits_of_a_triple_change) {
    const phylo_output got =
        evaluate(device->name, test_texts(">A\nAAA\n>B\nCCC", "(A:1e-12,B:0);", "GY94+G4"));
    assert_near(1e-12 * got.gradient[0], 3.0, 1e-10);
}

ParameterizedTestParameters(likelihood, agrees_with_central_differences) {
    return test_devices_and_paper();
}

ParameterizedTest(test_device_name *device, likelihood, agrees_with_central_differences) {
    const char *const models[] = {UNEVEN_DNA "+I+G4", "LG+G2", "GY94{3,0.2}+F1X4{0.1,0.2,0.3,0.4}"};
    for (int m = 0; m < TB_COUNT(models); m++)
        assert_like_differences(device->name, test_simulated(models[m], 5, 12), models[m]);
}

ParameterizedTestParameters(likelihood, ignores_where_the_root_is) {
    return test_devices_and_paper();
}

// One tree: unrooted, rooted on D's branch, and with only children and a branch above the root.
ParameterizedTest(test_device_name *device, likelihood, ignores_where_the_root_is) {
    const struct {
        const char *text;
        int branches[10]; // As numbered in the first; -1 for a derivative of zero.
    } trees[] = {
        {"((A:.1,B:.2):.3,C:.4,(D:.5,E:.6):.7);", {0, 1, 2, 3, 4, 5, 6}},
        {"(D:.2,(E:.6,(C:.4,(B:.2,A:.1):.3):.7):.3);", {4, 5, 3, 1, 0, 2, 6, 4}},
        {"((A:.1,(B:.05):.15,((C:.4,(D:.5,E:.6):.7):.2):.1):9);", {0, 1, 1, 3, 4, 5, 6, 2, 2, -1}},
    };
    const phylo_output first =
        evaluate(device->name, test_texts(FIVE_TAXA, trees[0].text, UNEVEN_DNA "+I+G4"));
    for (int t = 1; t < TB_COUNT(trees); t++) {
        const phylo_problem problem = test_texts(FIVE_TAXA, trees[t].text, UNEVEN_DNA "+I+G4");
        const phylo_output got = evaluate(device->name, problem);
        assert_near(*got.log_likelihood, *first.log_likelihood, 1e-14);
        for (int i = 0; i < problem.branches; i++)
            cr_assert_float_eq(got.gradient[i],
                               trees[t].branches[i] < 0 ? 0 : first.gradient[trees[t].branches[i]],
                               1e-13);
    }
}

ParameterizedTestParameters(likelihood, adds_up_to_one_over_all_columns) {
    return test_devices_and_paper();
}

ParameterizedTest(test_device_name *device, likelihood, adds_up_to_one_over_all_columns) {
    const phylo_problem problem =
        test_simulated("MIX{MULTI3_GTR{1,2,3}+F{1,2,3}:2:3,MULTI3_MK+F{5,1,1}}+I", 3, 27);
    const phylo_output got = evaluate(device->name, problem);
    double total = 0, change = 0;
    for (int c = 0; c < 27; c++) {
        total += exp(got.column_log_likelihoods[c]);
        change += exp(got.column_log_likelihoods[c]) * got.column_derivatives[c];
    }
    assert_near(total, 1.0, 1e-14);
    cr_assert_lt(fabs(change), 1e-14);
}

ParameterizedTestParameters(likelihood, leaves_impossible_columns_out_of_the_gradient) {
    return test_devices_and_paper();
}

ParameterizedTest(test_device_name *device, likelihood,
                  leaves_impossible_columns_out_of_the_gradient) {
    const char *const models[] = {"HKY+I+G4", "WAG+I+G4"}, tree[] = "((A:0,B:0):.1,C:.2,D:.3);";
    for (int m = 0; m < TB_COUNT(models); m++) {
        const phylo_output with = evaluate(
            device->name, test_texts(">A\nACG\n>B\nATG\n>C\nACT\n>D\nACG", tree, models[m]));
        const phylo_output without =
            evaluate(device->name, test_texts(">A\nAG\n>B\nAG\n>C\nAT\n>D\nAG", tree, models[m]));
        cr_assert_eq(*with.log_likelihood, -INFINITY);
        cr_assert_eq(with.column_log_likelihoods[1], -INFINITY);
        assert_near(with.column_log_likelihoods[2], without.column_log_likelihoods[1], 1e-15);
        cr_assert_lt(test_relative_error(with.gradient, without.gradient, 5), 1e-14);
    }
}

// Every seventh cell becomes one of `count` new symbols, each of which allows most states.
static phylo_problem with_ambiguity(phylo_problem p, int count) {
    uint8_t *allowed = scratch_take(p.states + count, (size_t)p.states);
    uint8_t *tips = scratch_take(p.patterns, (size_t)p.taxa);
    for (int i = 0; i < (p.states + count) * p.states; i++)
        allowed[i] =
            (uint8_t)(i / p.states < p.states ? p.symbol_states[i] : i % (i / p.states + 1) != 1);
    for (int64_t i = 0; i < p.patterns * p.taxa; i++)
        tips[i] = (uint8_t)(count && i % 7 == 0 ? p.states + i / 7 % count : p.tips[i]);
    p.symbols += count;
    p.symbol_states = allowed;
    p.tips = tips;
    return p;
}

ParameterizedTestParameters(likelihood, is_the_oracles_for_any_states_and_categories) {
    return test_phylo_twins();
}

// The small workspace makes a GPU take several batches.
ParameterizedTest(test_device_name *device, likelihood,
                  is_the_oracles_for_any_states_and_categories) {
    const struct {
        const char *model;
        int taxa, patterns, ambiguous;
    } cases[] = {
        {"JC", 2, 1, 0},
        {"MULTI2_MK+F{1,3}+G3", 20, 70, 1},
        {UNEVEN_DNA "+I+G5", 45, 333, 0},
        {"MIX{HKY{9}+F{4,3,2,1}:3,JC," UNEVEN_DNA "}+G2", 23, 150, 11},
        {"MULTI7_MK+F+R2{1,0,2,1}", 12, 49, 2},
        {"MULTI13_MK+F", 9, 33, 0},
        {"MIX{LG,WAG:2}+I+G2", 21, 131, 4},
        {"MULTI31_MK+F", 9, 65, 1},
        {"MIX{GY94{2,0.1},GY94{4,2}+F1X4{1,2,3,4}}", 11, 150, 1},
        {"MULTI122_MK+F", 7, 19, 1},
        {"MULTI65_MK+F", 26, 9, 1},
        {"MULTI5_MK+F+G2", 120, 70, 3},
        {"MULTI8_MK+F", 70, 20, 1},
        {"HKY+G2", 150, 70, 3},
        {"LG+G2", 90, 70, 2},
        {"GY94", 60, 20, 0},
    };
    for (int i = 0; i < TB_COUNT(cases); i++) {
        const phylo_problem problem = with_ambiguity(
            test_simulated(cases[i].model, cases[i].taxa, cases[i].patterns), cases[i].ambiguous);
        const phylo_settings variants[] = {in_double,
                                           {TB_SINGLE, true, .workspace_bytes = 1e5},
                                           {TB_DOUBLE, false, .workspace_bytes = 1e4}};
        for (int v = 0; v < TB_COUNT(variants); v++)
            assert_like_oracle(device->name, &problem, variants[v], cases[i].model);
    }
}

ParameterizedTestParameters(likelihood, is_the_oracles_on_long_branches) {
    return test_phylo_twins();
}

// Some branches of each are within the series' reach, and others are squared up to nine times.
ParameterizedTest(test_device_name *device, likelihood, is_the_oracles_on_long_branches) {
    const char *const models[] = {UNEVEN_DNA "+G3", "MULTI5_MK+F", "LG+G2", "GY94"};
    for (int m = 0; m < TB_COUNT(models); m++) {
        phylo_problem problem = with_ambiguity(test_simulated(models[m], 9, 20), 2);
        double *lengths = scratch_take(problem.branches, sizeof *lengths);
        for (int i = 0; i < problem.branches; i++)
            lengths[i] = i % 3 ? problem.lengths[i] : 15 << i / 2;
        problem.lengths = lengths;
        assert_like_oracle(device->name, &problem, in_double, models[m]);
        assert_like_oracle(device->name, &problem, (phylo_settings){TB_SINGLE, .gradient = true},
                           models[m]);
    }
}

ParameterizedTestParameters(likelihood, is_the_oracles_where_columns_repeat_within_clades) {
    return test_phylo_twins();
}

// Every column but for one taxon is one of a few, so a GPU walks most of the tree for few classes.
ParameterizedTest(test_device_name *device, likelihood,
                  is_the_oracles_where_columns_repeat_within_clades) {
    const char *const models[] = {"MULTI9_MK+F+I+G2", "MULTI33_MK+F", "HKY+F+G2"};
    for (int m = 0; m < TB_COUNT(models); m++) {
        phylo_problem p = test_simulated(models[m], 64, 200);
        uint8_t *tips = scratch_take(p.patterns, (size_t)p.taxa);
        for (int c = 0; c < p.patterns; c++)
            for (int t = 0; t < p.taxa; t++)
                tips[c * p.taxa + t] = p.tips[(t == c % p.taxa ? c : c % 5) * p.taxa + t];
        p.tips = tips;
        assert_like_oracle(device->name, &p, in_double, models[m]);
        assert_like_oracle(device->name, &p, (phylo_settings){TB_SINGLE, .gradient = m == 0},
                           models[m]);
    }
}

ParameterizedTestParameters(likelihood, is_the_oracles_for_many_columns) {
    return test_phylo_twins();
}

// Enough to fill a GPU.
ParameterizedTest(test_device_name *device, likelihood, is_the_oracles_for_many_columns) {
    const phylo_problem problem = with_ambiguity(test_simulated("HKY+F+G32{2}", 8, 2200), 2);
    assert_like_oracle(device->name, &problem, in_double, "HKY");
}

// With this much work in one launch, a warp keeps all of up to 64 states.
Test(likelihood, is_the_oracles_on_a_gpu_that_many_states_fill) {
    const phylo_problem problem = test_simulated("MULTI33_MK+F+G32{2}", 4, 800);
    test_phylo_evaluate("gpu", &problem, in_double); // Skips before the oracle's work.
    assert_like_oracle("gpu", &problem, in_double, "33 states");
    assert_like_oracle("gpu", &problem, (phylo_settings){TB_SINGLE, .gradient = true}, "33 states");
}

ParameterizedTestParameters(likelihood, is_the_oracles_however_threads_share_the_work) {
    return test_phylo_twins();
}

// Two threads take whole tiles of the proteins, and 24 their categories. The codons' tables are
// made in several parts each way, and 122 states go to BLAS.
ParameterizedTest(test_device_name *device, likelihood,
                  is_the_oracles_however_threads_share_the_work) {
    const phylo_problem problems[] = {test_simulated("LG+I+G3", 5, 900),
                                      test_simulated("GY94+G2", 35, 30),
                                      test_simulated("MULTI122_MK+G2", 4, 50)};
    for (int i = 0; i < TB_COUNT(problems); i++)
        for (int threads = 2; threads <= 24; threads += 22) {
            const phylo_problem *problem = &problems[i];
            const tb_words what = tb_show("%d states, %d threads", problem->states, threads);
            omp_set_num_threads(threads);
            assert_like_oracle(device->name, problem, in_double, what.text);
            assert_like_oracle(device->name, problem, (phylo_settings){TB_SINGLE, .gradient = true},
                               what.text);
            cr_assert_arr_eq(evaluate(device->name, *problem).gradient,
                             evaluate(device->name, *problem).gradient,
                             problem->branches * sizeof(double), "%s", what.text);
        }
}

ParameterizedTestParameters(likelihood, rescales_both_passes_of_a_deep_ladder) {
    return test_phylo_twins();
}

ParameterizedTest(test_device_name *device, likelihood, rescales_both_passes_of_a_deep_ladder) {
    const char *const models[] = {UNEVEN_DNA "+G2{9}", "MULTI6_MK", "MULTI9_MK"};
    for (int i = 0; i < 2 * TB_COUNT(models); i++) {
        const phylo_problem problem = test_ladder(models[i / 2], 1200, 9);
        cr_assert_lt(evaluate("oracle", problem).column_log_likelihoods[0], -745);
        assert_like_oracle(device->name, &problem,
                           (phylo_settings){i % 2 ? TB_SINGLE : TB_DOUBLE, .gradient = true},
                           models[i / 2]);
    }
}

ParameterizedTestParameters(likelihood, is_not_upset_by_a_category_that_underflows) {
    return test_phylo_twins();
}

ParameterizedTest(test_device_name *device, likelihood,
                  is_not_upset_by_a_category_that_underflows) {
    const char *const models[] = {"JC+R2{1,1e-30,1,1}", "LG+G4{0.02}"};
    for (int m = 0; m < TB_COUNT(models); m++) {
        const phylo_problem problem = test_simulated(models[m], 20, 100);
        assert_like_oracle(device->name, &problem, (phylo_settings){TB_SINGLE, .gradient = true},
                           models[m]);
    }
}
