#include "harness/compare/pairs.h"

#include <math.h>
#include <string.h>

#include "core/base/map.h"
#include "harness/results/identity.h"

// But for those that name input files.
static tb_texts axes_of(const results_file *side, const char *benchmark) {
    tb_texts axes = {0};
    TB_EACH (c, side->cases)
        TB_EACH (axis, c->axes->members)
            if (strcmp(c->benchmark, benchmark) == 0 && !TB_NAMED(c->inputs, axis.name))
                tb_add_text(&axes, axis.name);
    return axes;
}

// Whether all of a benchmark's cases leave an axis to `auto`, or whether none does.
static bool all_agree(const results_file *side, const char *benchmark, const char *axis,
                      bool is_automatic) {
    TB_EACH (c, side->cases)
        if (strcmp(c->benchmark, benchmark) == 0 && tb_is_present(tb_get(c->axes, axis)) &&
            results_is_automatic(c, axis) != is_automatic)
            return false;
    return true;
}

static void find_automatic_axes(compare_pairs *pairs, const char *benchmark, tb_texts shared) {
    tb_texts found = {0};
    TB_EACH (axis, shared)
        if (all_agree(&pairs->sides[COMPARE_OLD], benchmark, axis, false) &&
            all_agree(&pairs->sides[COMPARE_NEW], benchmark, axis, true))
            TB_PUSH(&found, axis);
    if (found.count > 0)
        tb_set_option(&pairs->automatic_axes, benchmark, found);
}

// Where each side has axes of its own, the problems are of different kinds.
static void find_loose_axes(compare_pairs *pairs) {
    const results_groups groups = results_by_benchmark(pairs->sides[COMPARE_OLD].cases);
    TB_EACH (group, groups) {
        const char *benchmark = group.items[0]->benchmark;
        const tb_texts old = axes_of(&pairs->sides[COMPARE_OLD], benchmark),
                       new = axes_of(&pairs->sides[COMPARE_NEW], benchmark),
                       lost = tb_without(old, new), gained = tb_without(new, old);
        if (new.count > 0 && (lost.count > 0) != (gained.count > 0))
            tb_set_option(&pairs->loose_axes, benchmark, lost.count > 0 ? lost : gained);
        find_automatic_axes(pairs, benchmark, tb_without(old, lost));
    }
}

static uint64_t *loose_identities(const compare_pairs *pairs, results_cases cases) {
    uint64_t *identities = tb_alloc(cases.count, sizeof *identities);
    for (int i = 0; i < cases.count; i++) {
        tb_texts ignored = TB_TEXTS_OF("threads");
        tb_add_texts(&ignored, tb_option_texts(pairs->loose_axes, cases.items[i]->benchmark));
        tb_add_texts(&ignored, tb_option_texts(pairs->automatic_axes, cases.items[i]->benchmark));
        identities[i] = results_portable_identity(cases.items[i], ignored);
    }
    return identities;
}

// Leads from each identity to its first place, and marks that as shared if it has others.
static tb_map index_of(const uint64_t *identities, int count, bool *is_shared) {
    tb_map places = {.in_arena = true};
    for (int i = 0; i < count; i++) {
        const int64_t first = tb_map_intern(&places, identities[i], i);
        is_shared[first] = is_shared[i] = first != i;
    }
    return places;
}

// Old cases get the new ones of their identity, where each side has only one. Returns how many
// have a partner by now.
static int find_partners(compare_pairs *pairs, const uint64_t *old, const uint64_t *new,
                         bool *taken) {
    const results_cases new_cases = pairs->sides[COMPARE_NEW].cases;
    bool *old_is_shared = tb_alloc(pairs->all.count, sizeof(bool)),
         *new_is_shared = tb_alloc(new_cases.count, sizeof(bool));
    index_of(old, pairs->all.count, old_is_shared);
    const tb_map new_places = index_of(new, new_cases.count, new_is_shared);
    int matched = 0;
    for (int i = 0; i < pairs->all.count; i++) {
        const int64_t partner = tb_map_get(&new_places, old[i]);
        if (partner >= 0 && !old_is_shared[i] && !new_is_shared[partner]) {
            pairs->all.items[i].cases[COMPARE_NEW] = new_cases.items[partner];
            taken[partner] = true;
        }
        matched += pairs->all.items[i].cases[COMPARE_NEW] != NULL;
    }
    return matched;
}

// Returns whether the inputs of some old case have changed.
static bool add_new_cases(compare_pairs *pairs, const bool *taken) {
    const results_cases new = pairs->sides[COMPARE_NEW].cases;
    tb_map names = {.in_arena = true};
    bool changed = false;
    for (int i = 0; i < new.count; i++)
        if (!taken[i]) {
            TB_PUSH(&pairs->all, {.cases = {NULL, new.items[i]}});
            tb_map_intern_text(&names, results_name(new.items[i]), 0);
        }
    TB_EACH_AT (pair, pairs->all) {
        pair->input_changed = !pair->cases[COMPARE_NEW] &&
                              tb_map_get_text(&names, results_name(pair->cases[COMPARE_OLD])) >= 0;
        changed |= pair->input_changed;
    }
    return changed;
}

tb_status compare_match(const results_file sides[2], compare_pairs *pairs) {
    const results_cases old = sides[COMPARE_OLD].cases, new = sides[COMPARE_NEW].cases;
    const char *mark = sides[COMPARE_OLD].runs.items->alternation;
    *pairs = (compare_pairs){
        .sides = sides,
        .alternated = *mark && strcmp(mark, sides[COMPARE_NEW].runs.items->alternation) == 0};
    TB_EACH (c, old)
        TB_PUSH(&pairs->all, {.cases = {c, NULL}});
    bool *taken = tb_alloc(new.count, sizeof *taken);
    int matched = find_partners(pairs, results_portable_identities(old),
                                results_portable_identities(new), taken);
    if (matched < old.count && matched < new.count) {
        find_loose_axes(pairs);
        matched =
            find_partners(pairs, loose_identities(pairs, old), loose_identities(pairs, new), taken);
    }
    const bool inputs_changed = add_new_cases(pairs, taken);
    if (matched > 0)
        return TB_OK;
    return TB_FAIL(TB_BAD_INPUT, "%s and %s have no case in common: %s", sides[COMPARE_OLD].name,
                   sides[COMPARE_NEW].name,
                   inputs_changed
                       ? "their input files differ"
                       : tb_sprintf("one has '%s', the other '%s'", results_name(old.items[0]),
                                    results_name(new.items[0])));
}

tb_reals compare_log_seconds(const results_case *c) {
    tb_reals values = {0};
    for (int i = 0; c && c->status != RESULTS_FAILED && i < c->rounds.count; i++)
        if (results_is_timed(c->rounds.items[i]))
            TB_PUSH(&values, log(c->rounds.items[i]->seconds.median));
    return values;
}

// Of the rounds that both sides have.
static tb_reals log_differences(results_cases old, results_cases new) {
    tb_reals values = {0};
    for (int i = 0; i < old.count && i < new.count; i++) {
        const results_case *before = old.items[i], *after = new.items[i];
        if (before->round == after->round && results_is_timed(before) && results_is_timed(after))
            TB_PUSH(&values, log(after->seconds.median) - log(before->seconds.median));
    }
    return values;
}

bool compare_is_timed(const compare_pair *pair) {
    return !isnan(pair->seconds[COMPARE_OLD] + pair->seconds[COMPARE_NEW]);
}

static double typical_seconds(tb_reals logarithms) {
    return logarithms.count > 0 ? exp(compare_centre_of(logarithms.items, logarithms.count).mean)
                                : NAN;
}

// The old side's rounds count even if a later one could not be run.
static void estimate(compare_pair *pair, bool alternated) {
    const results_case *before = pair->cases[COMPARE_OLD], *after = pair->cases[COMPARE_NEW];
    const tb_reals old = compare_log_seconds(before),
                   new = compare_log_seconds(results_has_answer(after) ? after : NULL);
    pair->seconds[COMPARE_OLD] = typical_seconds(old);
    pair->seconds[COMPARE_NEW] = typical_seconds(new);
    if (old.count == 0 || new.count == 0)
        return;
    const tb_reals paired =
        alternated ? log_differences(before->rounds, after->rounds) : (tb_reals){0};
    pair->estimate = paired.count > 0 ? compare_paired(paired.items, paired.count)
                                      : compare_apart(old.items, old.count, new.items, new.count);
}

static void share_variances(const compare_pairs *pairs, bool on_gpu) {
    TB_LIST(compare_estimate *) alike = {0};
    TB_EACH_AT (pair, pairs->all)
        if (compare_is_timed(pair) && pair->estimate.freedom > 0 &&
            results_on_gpu(pair->cases[COMPARE_NEW]) == on_gpu)
            TB_PUSH(&alike, &pair->estimate);
    compare_share_variances(alike.items, alike.count);
}

// Under alternation nothing is shared, so that a verdict stands once its own rounds have ended.
void compare_estimate_all(compare_pairs *pairs) {
    pairs->timed = 0;
    TB_EACH_AT (pair, pairs->all) {
        estimate(pair, pairs->alternated);
        pairs->timed += compare_is_timed(pair);
    }
    if (!pairs->alternated) {
        share_variances(pairs, false);
        share_variances(pairs, true);
    }
}
