#include "harness/results/axes.h"

#include <string.h>

#include "core/base/json.h"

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

tb_texts results_all_axis_names(results_cases cases) {
    tb_texts names = tb_split(RESULTS_COMMON_AXES, ",");
    tb_add_texts(&names, results_axis_names(cases));
    return names;
}

tb_status results_check_column(results_cases cases, const char *name) {
    if (results_metric_named(name) || results_any_has(cases, name))
        return TB_OK;
    tb_texts names = results_all_axis_names(cases);
    for (int i = 0; results_metric_at(i); i++)
        tb_add_text(&names, results_metric_at(i)->name);
    TB_EACH (c, cases) {
        tb_add_texts(&names, tb_names_of(c->answer));
        tb_add_texts(&names, tb_names_of(c->phases));
        tb_add_texts(&names, results_run_columns(c->run));
    }
    const char *otherwise = tb_sprintf("; they have %s", tb_join(names, ","));
    return TB_FAIL(TB_BAD_INPUT, "the results have no '%s'%s", name,
                   tb_suggest_among(names, name, otherwise));
}
