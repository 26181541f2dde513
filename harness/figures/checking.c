#include "harness/figures/checking.h"

#include "core/base/json.h"
#include "harness/figures/naming.h"
#include "harness/figures/shaping.h"
#include "harness/report/labels.h"
#include "harness/results/filter.h"
#include "harness/results/spelling.h"

typedef struct {
    const figures_recipe *recipe;
    results_cases known;
    tb_texts *notes;
    bool is_plan;
} checker;

static tb_value_list with_possible(const checker *k, const char *axis, tb_value_list values) {
    const tb_texts possible = tb_option_texts(k->recipe->possible, axis);
    TB_EACH (text, possible)
        TB_PUSH(&values, tb_text_value(text));
    return values;
}

// The values of an axis that the recipe makes up depend on the cases that it is left with.
static bool is_made_up(const figures_recipe *recipe, const char *axis) {
    const char *x = recipe->chart.x ? figures_x_of(recipe) : "";
    return strcmp(axis, x) == 0 && (x != recipe->chart.x || strchr(x, '+'));
}

static bool can_be_checked(const checker *k, const char *axis) {
    return !k->recipe->is_built_in &&
           (!k->is_plan || (TB_NAMED(k->recipe->possible, axis) && !is_made_up(k->recipe, axis)));
}

// The reason has been set.
static tb_status judge(const checker *k, const char *key, bool is_possible) {
    const char *text = tb_sprintf("%s: %s", key, tb_reason());
    if (is_possible)
        tb_add_text(k->notes, text);
    return is_possible ? TB_OK : TB_FAIL(TB_BAD_INPUT, "%s", text);
}

static tb_status check_condition(const checker *k, const char *key, const char *condition) {
    const char *axis = figures_subject_of(condition);
    if (!can_be_checked(k, axis) || results_check_condition(k->known, condition) == TB_OK)
        return TB_OK;
    const tb_value_list values = with_possible(k, axis, results_axis_values(k->known, axis));
    return judge(k, key, !results_meaning_of(axis, strchr(condition, '=') + 1, values).stray);
}

static tb_status check_renaming(const checker *k, const char *rule) {
    const char *axis = figures_subject_of(rule);
    const tb_value_list values = report_levels_of(k->known, axis).values;
    const figures_renaming renaming = figures_read_renaming(rule, values);
    if (!can_be_checked(k, axis) || renaming.values.count > 0)
        return TB_OK;
    if (!results_any_has(k->known, axis) && results_check_column(k->known, axis) != TB_OK)
        return judge(k, "rename", TB_NAMED(k->recipe->possible, axis));
    if (!*renaming.pattern && results_has_value(values, (tb_value){0}))
        return TB_OK;
    if (!*renaming.pattern) {
        tb_set_reason("no case lacks %s; 'name' names the axis itself", axis);
        return judge(k, "rename", k->recipe->text && !tb_listed("precision,impl", axis));
    }
    const bool is_possible =
        figures_read_renaming(rule, with_possible(k, axis, values)).values.count > 0;
    results_refuse_value(axis, renaming.pattern, values);
    return judge(k, "rename", is_possible || is_made_up(k->recipe, axis));
}

static tb_status check_conditions(const checker *k) {
    const figures_recipe *recipe = k->recipe;
    TB_EACH (condition, recipe->over)
        TB_TRY(check_condition(k, "over", condition));
    TB_EACH (condition, recipe->where)
        TB_TRY(check_condition(k, "where", condition));
    return recipe->chart.look.mark ? check_condition(k, "mark", recipe->chart.look.mark) : TB_OK;
}

static tb_status check_values(const checker *k) {
    TB_TRY(check_conditions(k));
    TB_EACH (rule, k->recipe->rename)
        TB_TRY(check_renaming(k, rule));
    return TB_OK;
}

tb_status figures_check_conditions(const figures_recipe *recipe, results_cases known,
                                   tb_texts *notes) {
    return check_conditions(&(checker){recipe, known, notes, false});
}

tb_status figures_check_values(const figures_recipe *recipe, results_cases known, tb_texts *notes) {
    return check_values(&(checker){recipe, known, notes, false});
}

tb_status figures_check_plan(const figures_recipe *recipe, results_cases planned) {
    return check_values(&(checker){recipe, planned, &(tb_texts){0}, true});
}

static tb_status check_names(const checker *k, const char *key, const char *list, bool may_lack) {
    const tb_texts names = tb_split(list ? list : "", ",+");
    TB_EACH (name, names)
        if (!TB_NAMED(k->recipe->possible, name) && results_check_column(k->known, name) != TB_OK) {
            tb_set_reason("%s",
                          report_shorten(tb_sprintf("%s", tb_reason()), may_lack ? 120 : 4000));
            TB_TRY(judge(k, key, may_lack));
        }
    return TB_OK;
}

tb_status figures_check_columns(const figures_recipe *recipe, results_cases known,
                                tb_texts *notes) {
    const checker k = {recipe, known, notes, false};
    const report_chart_request *chart = &recipe->chart;
    const char *const lists[][2] = {{"by", chart->by},
                                    {"along", chart->along},
                                    {"panels", chart->look.panels},
                                    {"across", recipe->table.across},
                                    {"rows", recipe->table.rows},
                                    {"values", recipe->table.values}};
    tb_texts made_up = TB_TEXTS_OF("mark", "over", "part");
    bool is_series = false;
    if (recipe->is_built_in)
        return TB_OK;
    TB_EACH (c, known)
        is_series |= chart->y && TB_NAMED(c->series, chart->y);
    if (is_series)
        TB_EXTEND(&made_up, TB_TEXTS_OF(chart->y, chart->x));
    TB_TRY(
        check_names(&k, "x", is_series || !chart->x ? NULL : figures_x_of(recipe), recipe->text));
    TB_TRY(check_names(&k, "y", is_series ? NULL : chart->y, recipe->text));
    for (int i = 0; i < TB_COUNT(lists); i++)
        TB_TRY(check_names(&k, lists[i][0], lists[i][1], false));
    TB_EACH (rule, recipe->names)
        if (!tb_contains(made_up, figures_subject_of(rule)))
            TB_TRY(check_names(&k, "name", figures_subject_of(rule), false));
    return TB_OK;
}
