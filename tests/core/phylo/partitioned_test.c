// Partitions and +ASC, held for the oracle and for every back end.
#include "tests/support/phylo_evaluation.h"

static const phylo_settings in_double = {TB_DOUBLE, .gradient = true};

TestSuite(partitioned, .init = scratch_enter, .fini = scratch_leave);

// `taxa` rows of simulated columns that all vary, under the partitions of a text.
static phylo_problem partitioned(const char *simulated, int taxa, int patterns, const char *text) {
    phylo_parts parts = {0};
    const phylo_recipe recipe = {
        .taxa = taxa, .patterns = patterns, .seed = 2, .model = simulated, .length_scale = 1};
    assert_ok(phylo_make_problem(&recipe, &parts, scratch_arrays()));
    remove("a");
    remove("t");
    assert_ok(tb_write_file("a", phylo_fasta_write, &parts));
    assert_ok(tb_write_file("t", phylo_newick_write, &parts.tree));
    tb_pool_release(&parts.pool);
    scratch_write("p", text, strlen(text));
    return phylo_problem_of(
        test_recipe((phylo_recipe){.alignment = "a", .tree = "t", .partitions = "p"}));
}

#define DNA_PARTS                                                                                  \
    "TN{3,7}+F+I+G3+BU{2}, a = 1-./3\nJC+ASC, b = 2\nHKY{5}+F{1,2,3,4}+G2+ASC+BU{0.3}, c = "       \
    "5-./3, 3-./3"

ParameterizedTestParameters(partitioned, agrees_with_central_differences) {
    return test_devices_and_paper();
}

ParameterizedTest(test_device_name *device, partitioned, agrees_with_central_differences) {
    assert_like_differences(device->name, partitioned("JC+ASC", 5, 20, DNA_PARTS), "DNA");
    assert_like_differences(
        device->name, partitioned("LG+ASC", 5, 12, "JTT+G2, a = 1-5\nmtREV+ASC+BU{3}, b = 6-."),
        "protein");
    const char *const models[] = {"TIM2{2,5,9}+F{1,2,3,4}+I+G4+ASC", "MULTI5_MK+F+ASC", "WAG+ASC"};
    for (int m = 0; m < TB_COUNT(models); m++)
        assert_like_differences(device->name, test_simulated(models[m], 5, 12), models[m]);
}

ParameterizedTestParameters(partitioned, is_the_oracles) {
    return test_phylo_twins();
}

// The small workspaces make a GPU take several batches.
ParameterizedTest(test_device_name *device, partitioned, is_the_oracles) {
    const phylo_problem problems[] = {
        partitioned("JC+ASC", 40, 260, DNA_PARTS),
        partitioned("MULTI6_MK+ASC", 20, 90, "MULTI6_MK+G9, a = 1-70\nMULTI6_MK+F+ASC, b = 71-."),
        partitioned("LG", 30, 90, "VT+I+G2, a = 1-70\nMIX{LG,cpREV,FLU}+BU{400}, b = 71-."),
        partitioned("GY94", 6, 20, "GY94{2,0.1}, a = 1-30\nGY94{5,2}+G2, b = 31-."),
    };
    const phylo_settings variants[] = {in_double,
                                       {TB_SINGLE, true, .workspace_bytes = 1e5},
                                       {TB_DOUBLE, false, .workspace_bytes = 1e4}};
    for (int i = 0; i < TB_COUNT(problems); i++)
        for (int v = 0; v < TB_COUNT(variants); v++)
            assert_like_oracle(device->name, &problems[i], variants[v],
                               tb_show("%d states", problems[i].states).text);
}

ParameterizedTestParameters(partitioned, a_rate_is_a_factor_of_every_length) {
    return test_devices_and_paper();
}

ParameterizedTest(test_device_name *device, partitioned, a_rate_is_a_factor_of_every_length) {
    const phylo_problem fast =
        partitioned("JC", 6, 30, "HKY+G2+BU{4}, a = 1-9\nHKY+G2+BU{4}, b = 10-.");
    const phylo_problem scaled = phylo_problem_of(test_recipe(
        (phylo_recipe){.alignment = "a", .tree = "t", .model = "HKY+G2", .length_scale = 4}));
    const phylo_output got = test_phylo_evaluate(device->name, &fast, in_double);
    const phylo_output expected = test_phylo_evaluate(device->name, &scaled, in_double);
    assert_near(*got.log_likelihood, *expected.log_likelihood, 1e-14);
    for (int i = 0; i < fast.branches; i++)
        cr_assert_float_eq(got.gradient[i], 4 * expected.gradient[i], 1e-11);
}

ParameterizedTestParameters(partitioned, the_variable_columns_add_up_to_one) {
    return test_devices_and_paper();
}

// On the shortest tree, 1 less the constant columns' chances would be rounding alone.
ParameterizedTest(test_device_name *device, partitioned, the_variable_columns_add_up_to_one) {
    const double scales[] = {1, 1e-6, 1e-20};
    for (int i = 0; i < TB_COUNT(scales); i++) {
        const phylo_problem problem = phylo_problem_of(
            test_recipe((phylo_recipe){.taxa = 3,
                                       .patterns = 24,
                                       .length_scale = scales[i],
                                       .model = "MULTI3_GTR{1,2,3}+F{1,2,3}+I+G2+ASC"}));
        const phylo_output got = test_phylo_evaluate(device->name, &problem, in_double);
        double total = 0;
        for (int c = 0; c < 24; c++)
            total += exp(got.column_log_likelihoods[c]);
        assert_near(total, 1.0, 1e-13);
    }
}
