#include <math.h>

#include "harness/api/verdict.h"
#include "tests/support/scratch.h"

TestSuite(verdict, .init = scratch_enter, .fini = scratch_leave);

static tb_arrays ones(int64_t rows) {
    double *values = scratch_take(rows * 4, sizeof *values);
    for (int64_t i = 0; i < rows * 4; i++)
        values[i] = 1;
    return (tb_arrays){
        .count = 1,
        .items = {{.name = "y", .shape = {rows, 4}, .indices = "site,spin", .data = values}}};
}

static double *entries(const tb_arrays *arrays) {
    return arrays->items[0].data;
}

static tb_verdict compared(const tb_arrays *output, const tb_arrays *truth) {
    tb_verdict verdict = {0};
    tb_compare(&verdict, output, truth, "y", (tb_tolerance){.norm = 1e-6, .worst = 1e-5});
    return verdict;
}

static bool passes(const tb_arrays *output, const tb_arrays *truth) {
    const tb_verdict verdict = compared(output, truth);
    return tb_verdict_passes(&verdict);
}

Test(verdict, one_wrong_entry_in_a_million_is_found_though_the_norm_passes) {
    const tb_arrays truth = ones(250000), output = ones(250000);
    cr_assert(passes(&output, &truth));
    entries(&output)[4 * 123456 + 3] = 1.0001;
    const tb_verdict verdict = compared(&output, &truth);
    cr_assert_not(tb_verdict_passes(&verdict));
    cr_assert_float_eq(verdict.checks[0].error, 1e-7, 1e-12);
    cr_assert_float_eq(tb_verdict_closest(&verdict)->error, 1e-4, 1e-12);
    cr_assert_str_eq(tb_verdict_closest(&verdict)->where.text, "y[site 123456, spin 3]");
    cr_assert_eq(tb_verdict_closest(&verdict)->got, 1.0001);
}

Test(verdict, a_nan_fails_and_an_infinity_must_match) {
    const tb_arrays truth = ones(100), output = ones(100);
    entries(&truth)[9] = -INFINITY;
    cr_assert_not(passes(&output, &truth));
    entries(&output)[9] = INFINITY;
    cr_assert_not(passes(&output, &truth));
    entries(&output)[9] = -INFINITY;
    cr_assert(passes(&output, &truth));
    entries(&output)[0] = entries(&truth)[0] = NAN;
    cr_assert_not(passes(&output, &truth));
}

Test(verdict, errors_are_the_same_where_squares_leave_the_range_of_doubles) {
    static const double sizes[] = {1e-310, 1e-200, 1, 1e154, 1e300};
    for (int k = 0; k < TB_COUNT(sizes); k++) {
        const tb_arrays truth = ones(25), output = ones(25);
        for (int i = 0; i < 100; i++)
            entries(&truth)[i] = entries(&output)[i] = sizes[k];
        cr_assert(passes(&output, &truth));
        entries(&output)[7] *= 1.5;
        const tb_verdict verdict = compared(&output, &truth);
        cr_assert_float_eq(verdict.checks[0].error, 0.05, 1e-9, "%g", sizes[k]);
        cr_assert_float_eq(verdict.checks[1].error, 0.5, 1e-9, "%g", sizes[k]);
        cr_assert_float_eq(tb_spread_of(&truth, "y").rms / sizes[k], 1, 1e-9);
    }
}

Test(verdict, large_integers_that_differ_by_one_are_not_equal) {
    const tb_arrays truth = {1, {{"y", TB_INT64, .data = (int64_t[]){INT64_MAX - 1}}}, {0}},
                    output = {1, {{"y", TB_INT64, .data = (int64_t[]){INT64_MAX}}}, {0}};
    tb_verdict verdict = {0};
    tb_compare(&verdict, &output, &truth, "y", (tb_tolerance){0, 0});
    cr_assert_not(tb_verdict_passes(&verdict));
}

Test(verdict, a_sample_checks_its_rows_and_that_the_rest_was_written) {
    tb_arrays truth = ones(2);
    const tb_arrays output = ones(10);
    truth.items[truth.count++] =
        (tb_array){.name = "y.rows", .type = TB_INT64, .shape = {2}, .data = (int64_t[]){3, 7}};
    entries(&output)[0] = 5;
    cr_assert(passes(&output, &truth));
    cr_assert_str_eq(compared(&output, &truth).checked_against, "oracle (sample)");
    entries(&output)[0] = NAN;
    cr_assert_not(passes(&output, &truth));
    entries(&output)[0] = 1;
    entries(&output)[29] = 5;
    cr_assert_not(passes(&output, &truth));
}

Test(verdict, no_checks_is_no_pass) {
    cr_assert_not(tb_verdict_passes(&(tb_verdict){0}));
}

Test(verdict, integers_are_compared_as_numbers) {
    int32_t got[] = {1, 2, 3};
    const tb_arrays output = {1, .items = {{"y", TB_INT32, {3}, .data = got}}},
                    truth = {1, .items = {{"y", TB_INT64, {3}, .data = (int64_t[]){1, 2, 3}}}};
    cr_assert(passes(&output, &truth));
    got[2] = 4;
    cr_assert_not(passes(&output, &truth));
}
