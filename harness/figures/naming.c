#include "harness/figures/naming.h"

#include <fnmatch.h>

#include "core/base/json.h"
#include "harness/report/markup.h"
#include "harness/results/spelling.h"

const char *figures_subject_of(const char *rule) {
    return tb_before(rule, " \t=");
}

// A part is shown with blanks for its column's underscores.
static tb_value_list values_fitting(const char *axis, const char *pattern, tb_value_list values) {
    const char *glob =
        strcmp(axis, "part") == 0 ? tb_replace(tb_sprintf("%s", pattern), '_', ' ') : pattern;
    tb_value_list found = {0};
    TB_EACH (value, values)
        if (tb_is_present(value) && fnmatch(glob, tb_show_value(value), 0) == 0)
            TB_PUSH(&found, value);
    return found.count > 0 ? found : results_meaning_of(axis, pattern, values).values;
}

// Of the ways to part it, the last whose pattern fits a value counts, or else the first.
figures_renaming figures_read_renaming(const char *rule, tb_value_list values) {
    const char *axis = figures_subject_of(rule), *start = rule + strlen(axis);
    figures_renaming chosen = {0};
    for (const char *at = start; (at = strchr(at, '=')); at++) {
        figures_renaming way = {tb_trim(tb_substring(start, (size_t)(at - start))),
                                .text = tb_trim(tb_sprintf("%s", at + 1))};
        if (*way.pattern)
            way.values = values_fitting(axis, way.pattern, values);
        const bool is_plainer = chosen.values.count == 0 && at[-1] == ' ' && chosen.pattern &&
                                *chosen.pattern && !strstr(way.pattern, " =");
        if (!chosen.pattern || way.values.count > 0 || is_plainer)
            chosen = way;
    }
    return chosen.pattern ? chosen : (figures_renaming){"", .text = ""};
}

static tb_status check_name(const figures_recipe *recipe, const char *key, const char *text) {
    return report_check_markup(text, recipe->chart.x != NULL) == TB_OK
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "%s: %s", key, tb_reason());
}

static tb_status rename_values(const figures_recipe *recipe, const char *rule, results_cases cases,
                               report_names *names) {
    const char *axis = figures_subject_of(rule);
    figures_renaming renaming = figures_read_renaming(rule, report_levels_of(cases, axis).values);
    const tb_value stand_in = tb_text_value(report_as_plain(renaming.text));
    TB_TRY(check_name(recipe, "rename", renaming.text));
    TB_EACH (c, cases)
        if (!*renaming.pattern && !tb_is_present(results_column(c, axis)))
            tb_put(c->axes, axis, stand_in);
    if (!*renaming.pattern)
        TB_PUSH(&renaming.values, stand_in);
    TB_EACH (value, renaming.values)
        TB_PUSH(&names->values, {axis, value, report_with_tex_signs(renaming.text)});
    return TB_OK;
}

// A value of an x such as "impl+path" is named by its parts, unless a rule names the whole.
static void name_joined_values(const char *x, results_cases cases, report_names *names) {
    const tb_texts axes = tb_split(x, "+");
    TB_EACH (c, cases) {
        tb_texts parts = {0};
        bool has_name = false;
        TB_EACH (axis, axes) {
            const tb_value value = results_column(c, axis);
            const char *name = report_given_value_name(names, axis, value);
            TB_PUSH(&parts, name ? name : report_literal(tb_show_value(value)));
            has_name |= name != NULL;
        }
        if (has_name && !report_given_value_name(names, x, results_column(c, x)))
            TB_PUSH(&names->values, {x, results_column(c, x), tb_join(parts, " ")});
    }
}

tb_status figures_name(const figures_recipe *recipe, results_cases cases, report_names *names) {
    *names = (report_names){0};
    TB_EACH (rule, recipe->names) {
        const char *column = figures_subject_of(rule),
                   *text = tb_trim(tb_sprintf("%s", strchr(rule, '=') + 1));
        const results_metric *metric = results_metric_named(column);
        if (strcmp(tb_trim(tb_before(rule, "=")), column) != 0)
            return TB_FAIL(TB_BAD_INPUT, "name: write COLUMN = TEXT; 'rename' names a value");
        TB_TRY(check_name(recipe, "name", text));
        tb_set_option(&names->columns, metric ? metric->name : column,
                      TB_TEXTS_OF(report_with_tex_signs(text)));
    }
    TB_EACH (rule, recipe->rename)
        TB_TRY(rename_values(recipe, rule, cases, names));
    if (recipe->chart.x && strchr(recipe->chart.x, '+'))
        name_joined_values(recipe->chart.x, cases, names);
    return TB_OK;
}
