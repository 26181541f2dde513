#include "harness/figures/settings.h"

#include <string.h>

#include "core/base/json.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"
#include "harness/results/axes.h"
#include "harness/results/checks.h"

static void add_options(tb_texts words, tb_texts *axes) {
    TB_EACH (word, words)
        if (strncmp(word, "--", 2) == 0)
            tb_add_text(axes, tb_before(word + 2, "="));
}

// The axes whose values the recipe chose, or the command that ran it. Without sweeps, all are.
static tb_texts chosen_axes(const figures_recipe *recipe, results_cases cases) {
    tb_texts axes = TB_TEXTS_OF("impl", "threads");
    if (recipe->sweeps.count == 0)
        return tb_without(results_axis_names(cases), TB_TEXTS_OF("run"));
    TB_EACH (sweep, recipe->sweeps) {
        add_options(sweep.common, &axes);
        add_options(sweep.quick, &axes);
        add_options(sweep.full, &axes);
    }
    add_options(cases.items[0]->run->command, &axes);
    return axes;
}

// Those of the `wanted` axes that have one value, in the cases' own order.
static tb_texts fixed_axes(results_cases cases, tb_texts wanted) {
    const tb_texts all = results_axis_names(cases);
    tb_texts fixed = {0};
    TB_EACH (axis, all)
        if (tb_contains(wanted, axis) && results_axis_values(cases, axis).count == 1)
            TB_PUSH(&fixed, axis);
    return fixed;
}

// Such as "DNA: patterns 4000; codons: patterns 250", for the values of one axis.
static const char *tell_by(results_cases cases, const char *axis, tb_texts untold) {
    const results_groups groups =
        results_group(cases, results_hash_columns, &(tb_texts){&axis, 1, 0});
    tb_texts parts = {0};
    TB_EACH (group, groups) {
        const char *value = tb_show_value(results_column(group.items[0], axis)),
                   *settings = report_settings(group, fixed_axes(group, untold));
        if (*value && *settings)
            TB_PUSH(&parts, tb_sprintf("%s: %s", value, settings));
    }
    return tb_join(parts, "; ");
}

// Sizes often go with a model. Of the axes that are shown, the one that tells most is taken.
static const char *settings_of(const figures_recipe *recipe, results_cases cases, tb_texts shown) {
    const bool is_mixed = results_by_benchmark(cases).count > 1;
    const tb_texts chosen = chosen_axes(recipe, cases);
    const tb_texts common =
        fixed_axes(cases, tb_without(is_mixed ? TB_TEXTS_OF("threads") : chosen, shown));
    const tb_texts untold =
        tb_without(tb_without(tb_without(chosen, shown), common), TB_TEXTS_OF("impl"));
    const tb_texts candidates = is_mixed ? TB_TEXTS_OF("benchmark") : shown;
    const char *best = "";
    TB_EACH (axis, candidates) {
        const char *text = tell_by(cases, axis, untold);
        best = strlen(text) > strlen(best) ? text : best;
    }
    return tb_join(TB_TEXTS_OF(report_settings(cases, common), best), "; ");
}

tb_texts figures_settings(const results_set *set, const figures_recipe *recipe, results_cases cases,
                          tb_texts shown) {
    const char *settings = settings_of(recipe, cases, shown), *const lists[] = {
                                                                  recipe->chart.x, recipe->chart.y,
                                                                  recipe->table.values};
    tb_texts sentences = {0}, checks = {0};
    for (int i = 0; i < TB_COUNT(lists); i++) {
        const tb_texts columns = tb_split(lists[i] ? lists[i] : "", ",");
        TB_EACH (column, columns)
            tb_add_texts(&checks, results_checks_in(cases, column));
    }
    if (*settings)
        TB_PUSH(&sentences, tb_sprintf("Settings: %s.", settings));
    if (checks.count > 0)
        TB_PUSH(&sentences, tb_sprintf("Checks: %s.", tb_join(checks, "; ")));
    TB_PUSH(&sentences, tb_sprintf("Measured on %s.", report_machines(set)));
    return sentences;
}
