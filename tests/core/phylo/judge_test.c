#include "core/base/value.h"
#include "harness/suites/suites.h"
#include "tests/support/phylo.h"

TestSuite(phylo_judge, .init = scratch_enter, .fini = scratch_leave);

// On an output that is exactly the truth, with this ln L in its one column.
static tb_verdict verdict_on(const tb_arrays *problem, const char *precision, double column) {
    const tb_benchmark *benchmark = &phylo_likelihood_benchmark;
    tb_values *axes = tb_new_values();
    tb_arrays *output = scratch_arrays();
    tb_verdict verdict = {0};
    tb_set_text(axes, "precision", precision);
    assert_ok(benchmark->shape_output(axes, problem, output));
    const phylo_output view = phylo_output_of(output);
    *view.log_likelihood = *view.column_log_likelihoods = column;
    assert_ok(
        benchmark->judge(&(tb_trial){axes, problem, output, output, tb_new_values()}, &verdict));
    return verdict;
}

// In single, a column's tolerance on 10,000 branches and 255 states is 0.0133.
Test(phylo_judge, a_tolerance_over_a_hundredth_of_a_column_confirms_nothing) {
    const tb_arrays *problem =
        test_recipe((phylo_recipe){.taxa = 5001, .patterns = 1, .model = "MULTI255_MK"});
    assert_contains(verdict_on(problem, "single", -1.3).unconfirmed, "by over 1%");
    assert_contains(verdict_on(problem, "single", -0.01).unconfirmed, "by over 1%");
    cr_assert_str_empty(verdict_on(problem, "single", -1.4).unconfirmed);
    cr_assert_str_empty(verdict_on(problem, "double", -1.3).unconfirmed);
    const tb_arrays *small = test_recipe((phylo_recipe){.taxa = 9, .patterns = 1, .model = "JC"});
    cr_assert_str_empty(verdict_on(small, "single", -1e-9).unconfirmed);
}
