// The Markov benchmarks on varied problems, and their oracle.

#include "core/base/value.h"
#include "harness/suites/suites.h"
#include "tests/support/device.h"
#include "tests/support/reload.h"
#include "tests/support/scratch.h"

TestSuite(markov_suite, .init = scratch_enter, .fini = scratch_leave);

ParameterizedTestParameters(markov_suite, takes_a_varied_problem_into_its_state) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, markov_suite, takes_a_varied_problem_into_its_state) {
    static const struct {
        const char *chain, *property;
        bool has_system;
    } cases[] = {{"network", "R=? [ S ]", true},
                 {"walk", "P=? [ F x = 0 ]", true},
                 {"walk", "R=? [ C<=9 ]", false},
                 {"walk", "P=? [ F<=5 x = 0 ]", false},
                 {"walk", "S=? [ x = 0 ]", true},
                 {"repair", "P=? [ F<=1 down1 = N ]", false},
                 {"walk", "R=? [ C<=9 ] - P=? [ G<=5 x > 0 ]", false},
                 {"network", "R=? [ S ] / 2", false}};
    for (int i = 0; i < 2 * TB_COUNT(cases); i++) {
        char axes[256];
        sprintf(
            axes,
            "{\"chain\": \"%s\", \"const\": \"N=3\", \"property\": \"%s\", \"precision\": \"%s\"}",
            cases[i / 2].chain, cases[i / 2].property, i % 2 ? "single" : "double");
        test_reload(&markov_check_benchmark, device->name, axes, "interval");
        if (cases[i / 2].has_system)
            test_reload(&markov_jacobi_benchmark, device->name, axes, "iterate");
    }
}

ParameterizedTestParameters(markov_suite, printed_values_are_checked_too) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, markov_suite, printed_values_are_checked_too) {
    test_reload(&markov_check_benchmark, device->name,
                "{\"chain\": \"walk\", \"const\": \"N=3\", \"precision\": \"double\", "
                "\"property\": \"filter(print, P=? [ F x = 0 ], y = 1)\"}",
                "printed");
}

// The oracle's interval for a property of the model "m".
static const double *ask_oracle(const char *model, const char *property) {
    tb_values *axes = tb_new_values();
    tb_set_text(axes, "chain", "m");
    tb_set_text(axes, "property", property);
    tb_arrays *problem = scratch_arrays(), *truth = scratch_arrays();
    scratch_write("m", model, strlen(model));
    assert_ok(markov_check_benchmark.build(axes, problem));
    assert_ok(markov_check_benchmark.truth(axes, problem, 10, truth));
    return tb_arrays_data(truth, "ends");
}

Test(markov_suite, the_oracle_tells_an_underflow_from_a_zero) {
    static const char rare[] = "dtmc module m x : [0..41]; [] x < 40 -> 1e-10 : (x' = x + 1) + 1 - "
                               "1e-10 : (x' = 41); endmodule";
    cr_assert_gt(ask_oracle(rare, "P=? [ F<=40 x = 40 ]")[0], 0);
    cr_assert_gt(ask_oracle(rare, "P=? [ F x = 40 ]")[0], 0);
    cr_assert_eq(ask_oracle(rare, "P=? [ F<=39 x = 40 ]")[1], 0);
}

// The time between visits to the empty queue is about 2^1200.
Test(markov_suite, the_oracle_solves_a_queue_that_is_all_but_never_empty) {
    const double *ends = ask_oracle("ctmc module m n : [0..1200]; [] n < 1200 -> 2 : (n' = n + 1); "
                                    "[] n > 0 -> (n' = n - 1); endmodule",
                                    "S=? [ n = 1200 ]");
    cr_assert(ends[0] <= 0.5 && 0.5 <= ends[1] && ends[1] - ends[0] < 1e-11);
}

Test(markov_suite, the_oracles_interval_stays_narrow_on_a_long_row) {
    static const char coins[] =
        "dtmc module a x : bool; [t] !done -> 0.3 : (x' = true) + 0.7 : true; endmodule\n"
        "module z done : bool; [t] true -> (done' = true); endmodule rewards done : 1; endrewards";
    char model[2048];
    int length = sprintf(model, "%s", coins);
    for (int i = 0; i < 12; i++)
        length += sprintf(model + length, " module a%d = a [x = x%d] endmodule", i, i);
    const double *ends = ask_oracle(model, "R=? [ I=1 ]");
    cr_assert(ends[0] <= 1 && 1 <= ends[1] && ends[1] - ends[0] < 4e-14);
}
