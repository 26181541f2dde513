#include "harness/results/filter.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/results/spelling.h"

enum { MAX_LISTED = 20 };

static const char *axis_of(const char *condition) {
    return tb_trim(tb_before(condition, "="));
}

static results_meaning meaning_of(results_cases cases, const char *condition) {
    const char *axis = axis_of(condition), *equals = strchr(condition, '=');
    return results_meaning_of(axis, equals ? equals + 1 : "", results_axis_values(cases, axis));
}

tb_status results_refuse_value(const char *axis, const char *wanted, tb_value_list values) {
    tb_texts all = {0};
    TB_EACH (value, values)
        if (tb_is_present(value))
            TB_PUSH(&all, tb_show_value(value));
    const tb_texts first = {all.items, all.count < MAX_LISTED ? all.count : MAX_LISTED, 0};
    return TB_FAIL(
        TB_BAD_INPUT, "no case has %s=%s; the values are %s%s%s", axis, wanted, tb_join(first, ","),
        first.count < all.count ? tb_sprintf(" and %d more", all.count - first.count) : "",
        tb_suggest_among(all, wanted, ""));
}

tb_status results_check_condition(results_cases cases, const char *condition) {
    const char *axis = axis_of(condition);
    const tb_value_list values = results_axis_values(cases, axis);
    if (!strchr(condition, '='))
        return TB_FAIL(TB_BAD_INPUT, "--where %s: write AXIS=VALUE", condition);
    if (values.count == 0 && tb_listed(RESULTS_COMMON_AXES, axis))
        return TB_FAIL(TB_BAD_INPUT, "--where %s does not apply here", axis);
    if (values.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "the results have no axis '%s'%s", axis,
                       tb_suggest_among(results_all_axis_names(cases), axis, ""));
    const char *stray = meaning_of(cases, condition).stray;
    return stray ? results_refuse_value(axis, stray, values) : TB_OK;
}

// A case without the axis stays if its benchmark is among the `excused`.
static results_cases keep(results_cases cases, const char *axis, tb_value_list values,
                          tb_texts excused) {
    tb_map wanted = {.in_arena = true};
    results_cases kept = {0};
    TB_EACH (value, values)
        tb_map_add(&wanted, tb_hash_value(0, value));
    TB_EACH (c, cases) {
        const tb_value value = results_axis(c, axis);
        if (tb_is_present(value) ? tb_map_get(&wanted, tb_hash_value(0, value)) >= 0
                                 : tb_contains(excused, c->benchmark))
            TB_PUSH(&kept, c);
    }
    return kept;
}

results_cases results_meeting(results_cases cases, const char *condition) {
    return keep(cases, axis_of(condition), meaning_of(cases, condition).values, (tb_texts){0});
}

results_cases results_narrow(results_cases cases, results_cases known, const char *condition) {
    const char *axis = axis_of(condition);
    tb_texts having = {0};
    TB_EACH (c, known)
        if (tb_is_present(results_axis(c, axis)))
            tb_add_text(&having, c->benchmark);
    return keep(cases, axis, meaning_of(known, condition).values, having);
}

tb_status results_filter(results_cases *cases, tb_texts conditions) {
    const results_cases known = *cases;
    TB_EACH (condition, conditions) {
        TB_TRY(results_check_condition(known, condition));
        *cases = results_narrow(*cases, known, condition);
    }
    return cases->count > 0 || conditions.count == 0
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "no case has %s", tb_join(conditions, " and "));
}
