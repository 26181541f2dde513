#include "harness/figures/shaping.h"

#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/results/checks.h"
#include "harness/results/filter.h"
#include "harness/results/identity.h"

// If there are none, a note says why.
static results_cases cases_where(results_cases cases, const char *condition, tb_texts *notes) {
    const results_cases met = results_meeting(cases, condition);
    if (cases.count > 0 && met.count == 0 && results_check_condition(cases, condition) != TB_OK)
        TB_PUSH(notes, tb_sprintf("%s", tb_reason()));
    return met;
}

// Another implementation may have other threads. A baseline itself is a point only where x runs
// through it.
static void add_speedups(results_cases cases, const char *condition, const char *x,
                         results_cases *shaped, tb_texts *notes) {
    const char *axis = tb_trim(tb_before(condition, "="));
    const results_cases copies = results_copy(cases);
    results_find_baselines(copies, cases_where(copies, condition, notes),
                           TB_TEXTS_OF(axis, strcmp(axis, "impl") == 0 ? "threads" : NULL));
    TB_EACH (c, copies) {
        if (!c->baseline ||
            (tb_same_value(results_axis(c, axis), results_axis(c->baseline, axis)) &&
             strcmp(x, axis) != 0))
            continue;
        c->has_speedup_interval = c->baseline != c;
        tb_put(c->axes, "over",
               tb_text_value(tb_trim(tb_sprintf("%s", strchr(condition, '=') + 1))));
        TB_PUSH(shaped, c);
    }
}

tb_value figures_part_of(const char *column) {
    return tb_text_value(tb_replace(tb_sprintf("%s", column), '_', ' '));
}

results_cases figures_split_parts(const figures_recipe *recipe, results_cases cases) {
    const tb_texts columns = tb_split(recipe->chart.y, ",");
    results_cases parts = {0};
    if (columns.count == 1)
        return cases;
    TB_EACH (column, columns) {
        const results_cases copies = results_copy(cases);
        TB_EACH (c, copies) {
            c->y = column;
            tb_put(c->axes, "part", figures_part_of(column));
        }
        TB_EXTEND(&parts, copies);
    }
    return parts;
}

const char *figures_x_of(const figures_recipe *recipe) {
    static const char prefix[] = "answer.";
    const char *x = recipe->chart.x;
    return x + (strncmp(x, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
}

// An answer, or the axes "a+b" as far as the case has them, become an axis.
static void set_x(const figures_recipe *recipe, const results_case *c) {
    const char *x = figures_x_of(recipe);
    const tb_texts axes = tb_split(x, "+");
    tb_texts values = {0};
    TB_EACH (axis, axes)
        TB_PUSH(&values, tb_show_value(results_column(c, axis)));
    if (x != recipe->chart.x && tb_is_present(tb_get(c->answer, x)))
        tb_put(c->axes, x, tb_get(c->answer, x));
    else if (strchr(x, '+'))
        tb_put(c->axes, x, tb_text_value(tb_join(values, " ")));
}

tb_status figures_shape(const figures_recipe *recipe, results_cases known, results_cases *cases,
                        tb_texts *notes) {
    const char *mark = recipe->chart.look.mark;
    results_cases speedups = {0};
    *cases = results_copy(*cases);
    if (recipe->check)
        TB_TRY(results_choose_check(*cases, recipe->check));
    TB_EACH (condition, recipe->over)
        add_speedups(*cases, condition, recipe->chart.x ? figures_x_of(recipe) : "", &speedups,
                     notes);
    *cases = recipe->over.count > 0 ? speedups : *cases;
    TB_EXTEND(&known, speedups);
    TB_EACH (condition, recipe->where)
        *cases = results_narrow(*cases, known, condition);
    const results_cases marked = mark ? cases_where(*cases, mark, notes) : (results_cases){0};
    TB_EACH (c, marked)
        c->is_marked = true;
    TB_EACH (c, *cases)
        if (recipe->chart.x)
            set_x(recipe, c);
    return TB_OK;
}
