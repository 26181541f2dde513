#include "harness/figures/membership.h"

#include <string.h>

#include "core/base/json.h"
#include "harness/results/filter.h"
#include "harness/results/spelling.h"

static tb_value words_if_any(tb_texts words) {
    return words.count > 0 ? tb_texts_value(words) : (tb_value){0};
}

// Stored results hold this, so it must stay as it is.
static const char *hash_of(const figures_recipe *recipe) {
    tb_value_list sweeps = {0};
    TB_EACH (sweep, recipe->sweeps)
        TB_PUSH(&sweeps, TB_OBJECT({"sweep", words_if_any(sweep.common)},
                                   {"quick", words_if_any(sweep.quick)},
                                   {"full", words_if_any(sweep.full)}));
    return tb_sprintf(
        "%08x", (unsigned)(tb_hash_text(tb_json(tb_list_value(sweeps), TB_JSON_SORTED)) >> 32));
}

// A figure claims its cases before the next one does, and its last claim on a case counts.
void figures_claim(const figures_recipe *recipe, int place, results_case *c) {
    if (c->figures.count > 0 &&
        strcmp(c->figures.items[c->figures.count - 1].name, recipe->name) == 0)
        c->figures.count--;
    TB_PUSH(&c->figures, {recipe->name, hash_of(recipe), place, NULL});
    if (recipe->unconfirmed &&
        results_meeting((results_cases){&c, 1, 0}, recipe->unconfirmed).count)
        c->may_be_unconfirmed = true;
}

// -1 if the case is not the figure's.
static int place_of(const results_case *c, const char *name, const char *hash) {
    int by_name = -1;
    TB_EACH (claim, c->figures) {
        if (strcmp(claim.sweeps, hash) == 0)
            return claim.place;
        by_name = strcmp(claim.name, name) == 0 ? claim.place : by_name;
    }
    return by_name;
}

typedef struct {
    int place, index;
} claimed_case;

static int by_place(const void *first, const void *second) {
    const claimed_case *a = first, *b = second;
    return a->place != b->place ? a->place - b->place : a->index - b->index;
}

// Each --AXIS VALUES and --AXIS=VALUES of a sweep, but for `--threads all`.
static tb_options axes_of(tb_texts words) {
    tb_options axes = {0};
    for (int i = 0; i < words.count; i++) {
        const char *word = words.items[i], *equals = strchr(word, '=');
        if (strncmp(word, "--", 2) != 0 || (!equals && i + 1 == words.count))
            continue;
        const char *values = equals ? equals + 1 : words.items[++i];
        if (strcmp(values, "all") != 0)
            tb_add_to_option(&axes, tb_before(word + 2, "="), values);
    }
    return axes;
}

static results_cases keep_values(results_cases cases, tb_option axis) {
    const tb_value_list known = results_axis_values(cases, axis.name);
    tb_value_list wanted = {0};
    results_cases kept = {0};
    TB_EACH (text, axis.texts)
        TB_EXTEND(&wanted, results_meaning_of(axis.name, text, known).values);
    TB_EACH (c, cases) {
        const tb_value value = results_axis(c, axis.name);
        if (!tb_is_present(value) || results_has_value(wanted, value))
            TB_PUSH(&kept, c);
    }
    return kept;
}

// The cases that have the values which one of the sweeps names, whatever they were run for.
static results_cases fitting_sweeps(const figures_recipe *recipe, results_cases cases) {
    tb_map taken = {.in_arena = true};
    results_cases chosen = {0};
    TB_EACH_AT (sweep, recipe->sweeps) {
        const tb_options axes = axes_of(sweep->common);
        results_cases fitting = {0};
        TB_EACH (c, cases)
            if (figures_sweep_has(sweep, c->benchmark))
                TB_PUSH(&fitting, c);
        TB_EACH (axis, axes)
            fitting = keep_values(fitting, axis);
        TB_EACH (c, fitting)
            if (tb_map_add(&taken, (uintptr_t)c))
                TB_PUSH(&chosen, c);
    }
    return chosen;
}

results_cases figures_cases_of(const figures_recipe *recipe, results_cases cases) {
    const char *hash = hash_of(recipe);
    TB_LIST(claimed_case) claimed = {0};
    results_cases chosen = {0};
    for (int i = 0; i < cases.count; i++)
        if (place_of(cases.items[i], recipe->name, hash) >= 0)
            TB_PUSH(&claimed, {place_of(cases.items[i], recipe->name, hash), i});
    TB_SORT(&claimed, by_place);
    TB_EACH (each, claimed)
        TB_PUSH(&chosen, cases.items[each.index]);
    TB_EACH (c, cases)
        if (claimed.count == 0 && c->figures.count == 0 && figures_sweeps(recipe, c->benchmark))
            TB_PUSH(&chosen, c);
    return chosen.count > 0 || recipe->is_built_in ? chosen : fitting_sweeps(recipe, cases);
}
