#include "core/base/json.h"
#include "harness/run/axes.h"
#include "harness/run/plan.h"
#include "harness/suites/suites.h"
#include "tests/support/scratch.h"

// `expected` is a JSON list, or else a part of the reason for refusing the text.
static void assert_values(tb_axis_kind kind, const char *text, const char *expected) {
    const tb_axis axis = {.name = "a", .kind = kind, .most = 1e6};
    tb_value_list values = {0};
    tb_value wanted;
    const bool is_list = tb_parse_json(expected, strlen(expected), &wanted) == TB_OK;
    const tb_status status = run_parse_values(&axis, text, &values);
    if (is_list) {
        assert_ok(status);
        cr_assert_str_eq(tb_json(tb_list_value(values), TB_JSON_LINE),
                         tb_json(wanted, TB_JSON_LINE));
    } else {
        assert_refused(status, expected);
    }
}

Test(axes, lists_and_ranges_are_read) {
    assert_values(TB_INTEGERS, "8, 16,8", "[8, 16]");
    assert_values(TB_INTEGERS, "10:35:10,1e3", "[10, 20, 30, 1000]");
    assert_values(TB_INTEGERS, "64:512:x2", "[64, 128, 256, 512]");
    assert_values(TB_INTEGERS, "3:1:-1", "[3, 2, 1]");
    assert_values(TB_REALS, "0.1:0.3:0.1", "[0.1, 0.2, 0.3]");
    assert_values(TB_NAMES, "4x8,8:16:x2", "[\"4x8\", \"8\", \"16\"]");
    assert_values(TB_FILES, "a,b:c.cfg", "[\"a,b:c.cfg\"]");
}

Test(axes, a_range_of_seeds_keeps_every_digit) {
    tb_value_list seeds = {0};
    assert_ok(run_parse_values(&tb_seed_axis, "1767225600000001:1767225600000003", &seeds));
    cr_assert_eq(seeds.count, 3);
    cr_assert_eq(seeds.items[2].integer, 1767225600000003);
}

Test(axes, bad_values_are_refused) {
    assert_values(TB_INTEGERS, "1.5", "whole number");
    assert_values(TB_INTEGERS, "-1", "outside the range");
    assert_values(TB_INTEGERS, "1,,2", "empty");
    assert_values(TB_REALS, "nan", "not a number");
    assert_values(TB_REALS, "1:5:0", "never gets");
    assert_values(TB_REALS, "1:5:x1", "never gets");
    assert_values(TB_REALS, "0:1:1e-9", "more than");
}

// How many cases of lattice/dslash the settings give, and how many of them have `axis`.
static void assert_plan(const char *settings, int cases, const char *axis, int with_axis) {
    const run_request request = {&suites_catalogue, TB_TEXTS_OF("lattice/dslash"),
                                 run_parse_settings(settings), "quick", ""};
    results_cases plan = {0};
    assert_ok(run_plan(&request, &plan));
    cr_assert_eq(plan.count, cases, "%s: %d", settings, plan.count);
    TB_EACH (c, plan)
        with_axis -= tb_has(c->axes, axis);
    cr_assert_eq(with_axis, 0);
}

Test(plan, a_variant_axis_or_the_seed_keeps_the_presets_problems) {
    assert_plan("", 54, "threads", 27);
    assert_plan("precision=single seed=2", 18, "seed", 18);
}

Test(plan, a_problem_axis_drops_them) {
    assert_plan("anisotropy=2", 18, "volume", 18);
}

Test(plan, an_axis_that_does_not_apply_is_absent_and_makes_no_repeats) {
    assert_plan("gauge=unit beta=5,6 recon=18 precision=double", 2, "beta", 0);
    assert_plan("gauge=quenched beta=5,6 recon=18 precision=double", 4, "beta", 4);
    assert_plan("volume=4,4x4x4x4 recon=18 precision=double threads=1,2,3", 4, "threads", 3);
}
