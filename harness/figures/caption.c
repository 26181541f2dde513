#include "harness/figures/caption.h"

#include <string.h>

#include "core/base/json.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"
#include "harness/results/axes.h"

static void add_options(tb_texts words, tb_texts *axes) {
    TB_EACH (word, words)
        if (strncmp(word, "--", 2) == 0)
            tb_add_text(axes, tb_before(word + 2, "="));
}

// The axes whose values the recipe chose, or the command that ran it.
static tb_texts chosen_axes(const figures_recipe *recipe, const results_run *run) {
    tb_texts axes = TB_TEXTS_OF("impl", "threads");
    TB_EACH (sweep, recipe->sweeps) {
        add_options(sweep.common, &axes);
        add_options(sweep.quick, &axes);
        add_options(sweep.full, &axes);
    }
    add_options(run->command, &axes);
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
static const char *settings_of(const figures_recipe *recipe, const report_chart *chart) {
    const results_cases cases = chart->cases;
    const bool is_mixed = results_by_benchmark(cases).count > 1;
    const tb_texts chosen = chosen_axes(recipe, cases.items[0]->run);
    tb_texts shown = chart->panel_axes;
    TB_EXTEND(&shown, chart->by);
    if (chart->kind == REPORT_BARS)
        TB_PUSH(&shown, chart->request.x);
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

const char *figures_caption(const results_set *set, const figures_recipe *recipe,
                            const report_chart *chart) {
    const char *settings = settings_of(recipe, chart);
    return tb_sprintf("%s %sMeasured on %s.", recipe->caption,
                      *settings ? tb_sprintf("Settings: %s. ", settings) : "",
                      report_machines(set));
}
