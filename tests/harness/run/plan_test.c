#include "harness/run/axes.h"
#include "harness/run/plan.h"
#include "harness/suites/suites.h"
#include "tests/support/scratch.h"

static void assert_values(tb_axis_kind kind, const char *text, const char *expected) {
    const tb_axis axis = {.name = "a", .kind = kind, .most = 1e6};
    json_t *values = json_array(), *wanted = json_loads(expected, 0, NULL);
    const tb_status status = run_parse_values(&axis, text, values);
    if (wanted)
        cr_assert(status == TB_OK && json_equal(values, wanted), "%s: %s", text, tb_reason());
    else
        assert_refused(status, expected);
    json_decref(wanted);
    json_decref(values);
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
    json_t *seeds = json_array();
    assert_ok(run_parse_values(&run_seed_axis, "1767225600000001:1767225600000003", seeds));
    cr_assert_eq(json_array_size(seeds), 3);
    cr_assert_eq(json_integer_value(json_array_get(seeds, 2)), 1767225600000003);
    json_decref(seeds);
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
static void assert_plan(const char *settings, size_t cases, const char *axis, size_t with_axis) {
    json_t *patterns = json_pack("[s]", "lattice/dslash"), *given = run_parse_settings(settings),
           *plan = json_array();
    assert_ok(run_plan(&(run_request){&suites_catalogue, patterns, given, "quick"}, plan));
    cr_assert_eq(json_array_size(plan), cases, "%s: %zu", settings, json_array_size(plan));
    for (size_t i = 0; i < cases; i++)
        with_axis -= tb_has(json_object_get(json_array_get(plan, i), "axes"), axis);
    cr_assert_eq(with_axis, 0);
    json_decref(plan);
    json_decref(given);
    json_decref(patterns);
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
