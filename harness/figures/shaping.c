#include "harness/figures/shaping.h"

#include <fnmatch.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/report/labels.h"
#include "harness/results/axes.h"
#include "harness/results/identity.h"

// If there are none, a note says why.
static results_cases cases_where(results_cases cases, const char *condition, tb_texts *notes) {
    if (cases.count > 0 && results_filter(&cases, condition) != TB_OK)
        TB_PUSH(notes, tb_sprintf("%s", tb_reason()));
    return cases;
}

// Another implementation may have other threads. A baseline itself is a point only where x runs
// through it.
static void add_speedups(results_cases cases, const char *condition, const char *x,
                         results_cases *shaped, tb_texts *notes) {
    const char *axis = tb_before(condition, "=");
    const results_cases copies = results_copy(cases);
    results_find_baselines(copies, cases_where(copies, condition, notes),
                           TB_TEXTS_OF(axis, strcmp(axis, "impl") == 0 ? "threads" : NULL));
    TB_EACH (c, copies) {
        if (!c->baseline ||
            (tb_same_value(results_axis(c, axis), results_axis(c->baseline, axis)) &&
             strcmp(x, axis) != 0))
            continue;
        c->has_speedup_interval = c->baseline != c;
        tb_put(c->axes, "over", tb_text_value(strchr(condition, '=') + 1));
        TB_PUSH(shaped, c);
    }
}

static results_cases split_parts(results_cases cases, tb_texts columns) {
    results_cases parts = {0};
    TB_EACH (column, columns) {
        const results_cases copies = results_copy(cases);
        TB_EACH (c, copies) {
            c->y = column;
            tb_put(c->axes, "part", tb_text_value(tb_replace(tb_sprintf("%s", column), '_', ' ')));
        }
        TB_EXTEND(&parts, copies);
    }
    return parts;
}

const char *figures_x_of(const figures_recipe *recipe) {
    static const char prefix[] = "answer.";
    return recipe->x + (strncmp(recipe->x, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0);
}

// An answer, or the axes "a+b" as far as the case has them, become an axis.
static void set_x(const figures_recipe *recipe, const results_case *c) {
    const char *x = figures_x_of(recipe);
    const tb_texts axes = tb_split(x, "+");
    tb_texts values = {0};
    TB_EACH (axis, axes)
        TB_PUSH(&values, tb_show_value(results_column(c, axis)));
    if (x != recipe->x && tb_is_present(tb_get(c->answer, x)))
        tb_put(c->axes, x, tb_get(c->answer, x));
    else if (strchr(x, '+'))
        tb_put(c->axes, x, tb_text_value(tb_join(values, " ")));
}

// `rule` is "AXIS GLOB = TEXT". A glob that fits several values is ignored, lest they be confused.
static void rename_values(results_cases cases, const char *rule) {
    const char *equals = strrchr(rule, '=');
    char *rest = tb_substring(rule, (size_t)(equals - rule));
    const char *axis = strsep(&rest, " "), *glob = rest ? tb_trim(rest) : "";
    results_cases named = {0};
    TB_EACH (c, cases) {
        const char *shown = tb_show_value(results_axis(c, axis));
        if (strcmp(glob, shown) == 0 || (*shown && fnmatch(glob, shown, 0) == 0))
            TB_PUSH(&named, c);
    }
    if (results_axis_values(named, axis).count <= 1)
        TB_EACH (c, named)
            tb_put(c->axes, axis, tb_text_value(tb_trim(tb_sprintf("%s", equals + 1))));
}

results_cases figures_shape(const figures_recipe *recipe, results_cases cases, tb_texts *notes) {
    results_cases speedups = {0};
    cases = report_without_folders(cases);
    TB_EACH (condition, recipe->over)
        add_speedups(cases, condition, figures_x_of(recipe), &speedups, notes);
    cases = recipe->over.count > 0 ? speedups : cases;
    TB_EACH (condition, recipe->where)
        cases = cases_where(cases, condition, notes);
    const results_cases marked =
        recipe->look.mark ? cases_where(cases, recipe->look.mark, notes) : (results_cases){0};
    TB_EACH (c, marked)
        c->is_marked = true;
    if (strchr(recipe->y, ','))
        cases = split_parts(cases, tb_split(recipe->y, ","));
    TB_EACH (c, cases)
        set_x(recipe, c);
    TB_EACH (rule, recipe->rename)
        rename_values(cases, rule);
    return cases;
}
