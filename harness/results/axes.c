#include "harness/results/axes.h"

#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"

enum { MAX_LISTED = 20 };

tb_texts results_axis_names(results_cases cases) {
    tb_texts names = TB_TEXTS_OF("run", "impl");
    TB_EACH (c, cases)
        TB_EACH (axis, c->axes->members)
            tb_add_text(&names, axis.name);
    return names;
}

tb_value_list results_axis_values(results_cases cases, const char *axis) {
    tb_value_list values = {0};
    tb_map seen = {.in_arena = true};
    TB_EACH (c, cases) {
        const tb_value value = results_axis(c, axis);
        if (tb_is_present(value) && tb_map_add(&seen, tb_hash_value(0, value)))
            TB_PUSH(&values, value);
    }
    return values;
}

tb_texts results_varying_axes(results_cases cases) {
    const tb_texts all = results_axis_names(cases);
    tb_texts varying = {0};
    TB_EACH (axis, all)
        if (strcmp(axis, "impl") != 0 && results_axis_values(cases, axis).count > 1)
            TB_PUSH(&varying, axis);
    return varying;
}

// `wanted` is one value, or a list of them. Numbers are compared as numbers.
static bool matches(tb_value value, const char *wanted) {
    if (value.kind == TB_VALUE_TEXT)
        return strcmp(value.text, wanted) == 0 || tb_listed(wanted, value.text);
    for (char *end = NULL; tb_is_number(value); wanted = end + 1) {
        const double number = strtod(wanted, &end);
        if (end != wanted && number == tb_number(value) && (*end == ',' || !*end))
            return true;
        if (*end != ',')
            break;
    }
    return false;
}

static tb_texts all_axes(results_cases cases) {
    tb_texts names = tb_split(RESULTS_COMMON_AXES, ",");
    tb_add_texts(&names, results_axis_names(cases));
    return names;
}

static tb_status explain_no_match(results_cases cases, const char *axis, const char *wanted) {
    const tb_value_list values = results_axis_values(cases, axis);
    if (values.count == 0 && tb_listed(RESULTS_COMMON_AXES, axis))
        return TB_FAIL(TB_BAD_INPUT, "--where %s does not apply here", axis);
    if (values.count == 0)
        return TB_FAIL(TB_BAD_INPUT, "the results have no axis '%s'%s", axis,
                       tb_suggest_among(all_axes(cases), axis, ""));
    tb_texts all = {0};
    TB_EACH (value, values)
        TB_PUSH(&all, tb_show_value(value));
    const tb_texts first = {all.items, all.count < MAX_LISTED ? all.count : MAX_LISTED, 0};
    return TB_FAIL(
        TB_BAD_INPUT, "no case has %s=%s; the values are %s%s%s", axis, wanted, tb_join(first, ","),
        first.count < all.count ? tb_sprintf(" and %d more", all.count - first.count) : "",
        tb_suggest_among(all, wanted, ""));
}

tb_status results_filter(results_cases *cases, const char *condition) {
    const char *equals = strchr(condition, '='), *axis = tb_before(condition, "=");
    if (!equals)
        return TB_FAIL(TB_BAD_INPUT, "--where %s: write AXIS=VALUE", condition);
    const results_cases all = *cases;
    *cases = (results_cases){0};
    TB_EACH (c, all)
        if (matches(results_axis(c, axis), equals + 1))
            TB_PUSH(cases, c);
    return cases->count > 0 ? TB_OK : explain_no_match(all, axis, equals + 1);
}

tb_status results_filter_all(results_cases *cases, tb_texts conditions) {
    TB_EACH (condition, conditions)
        TB_TRY(results_filter(cases, condition));
    return TB_OK;
}

tb_status results_check_column(results_cases cases, const char *name) {
    if (results_metric_named(name) || results_any_has(cases, name))
        return TB_OK;
    tb_texts names = all_axes(cases);
    for (int i = 0; results_metric_at(i); i++)
        tb_add_text(&names, results_metric_at(i)->name);
    TB_EACH (c, cases) {
        tb_add_texts(&names, tb_names_of(c->answer));
        tb_add_texts(&names, tb_names_of(c->phases));
    }
    const char *otherwise = tb_sprintf("; they have %s", tb_join(names, ","));
    return TB_FAIL(TB_BAD_INPUT, "the results have no '%s'%s", name,
                   tb_suggest_among(names, name, otherwise));
}
