#include "harness/compare/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"

// A new object from the cases' identities without "threads" to arrays of their whole identities.
static json_t *by_all_but_threads(const compare_side *side) {
    json_t *groups = json_object(), *rounds = NULL;
    const char *identity = NULL;
    json_object_foreach (side->cases, identity, rounds) {
        char *loose = compare_identity(compare_any_round(rounds), "threads");
        json_array_append_new(tb_json_member(groups, loose, json_array), json_string(identity));
        free(loose);
    }
    return groups;
}

// A new object from old cases' identities to those of new ones that differ in "threads" at most.
static json_t *partners_across_threads(const compare_pairs *pairs) {
    json_t *old = by_all_but_threads(pairs->sides[COMPARE_OLD]),
           *new = by_all_but_threads(pairs->sides[COMPARE_NEW]), *partners = json_object(),
           *group = NULL;
    const char *loose = NULL;
    json_object_foreach (old, loose, group) {
        if (json_array_size(group) == 1 && json_array_size(json_object_get(new, loose)) == 1)
            json_object_set(partners, json_string_value(json_array_get(group, 0)),
                            json_array_get(json_object_get(new, loose), 0));
    }
    json_decref(new);
    json_decref(old);
    return partners;
}

// Removes the matched cases from `unmatched`, a copy of the new side's. Returns their number.
static int match_old_cases(compare_pairs *pairs, json_t *unmatched) {
    json_t *partners = NULL, *rounds = NULL;
    const char *identity = NULL;
    int matched = 0;
    json_object_foreach (pairs->sides[COMPARE_OLD]->cases, identity, rounds) {
        const char *partner = identity;
        if (!json_object_get(unmatched, partner)) {
            partners = partners ? partners : partners_across_threads(pairs);
            partner = tb_json_text_at(partners, identity);
        }
        pairs->items[pairs->count++] =
            (compare_pair){.rounds = {rounds, json_object_get(unmatched, partner)}};
        matched += json_object_del(unmatched, partner) == 0;
    }
    json_decref(partners);
    return matched;
}

static char *name_of(json_t *rounds) {
    return results_case_name(compare_any_round(rounds));
}

// Returns how many of the old cases' inputs have changed.
static int add_new_cases(compare_pairs *pairs, json_t *unmatched) {
    json_t *names = json_object(), *rounds = NULL;
    const char *identity = NULL;
    json_object_foreach (unmatched, identity, rounds) {
        pairs->items[pairs->count++] = (compare_pair){.rounds = {NULL, rounds}};
        char *name = name_of(rounds);
        json_object_set_new(names, name, json_true());
        free(name);
    }
    int changed = 0;
    for (compare_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (pair->rounds[COMPARE_NEW])
            continue;
        char *name = name_of(pair->rounds[COMPARE_OLD]);
        changed += pair->input_changed = json_object_get(names, name);
        free(name);
    }
    json_decref(names);
    return changed;
}

static tb_status refuse_strangers(const compare_pairs *pairs, bool inputs_changed) {
    char *old = name_of(pairs->items[0].rounds[COMPARE_OLD]),
         *new = name_of(pairs->items[pairs->count - 1].rounds[COMPARE_NEW]);
    char *example = inputs_changed ? tb_format("their input files differ")
                                   : tb_format("one has '%s', the other '%s'", old, new);
    tb_set_reason("%s and %s have no case in common: %s", pairs->sides[COMPARE_OLD]->name,
                  pairs->sides[COMPARE_NEW]->name, example);
    free(example);
    free(new);
    free(old);
    return TB_BAD_INPUT;
}

static bool are_rivals(const json_t *old, const json_t *new) {
    return json_equal(json_object_get(old, "alternation"), json_object_get(new, "alternation"));
}

tb_status compare_match(const compare_side *old, const compare_side *new, compare_pairs *pairs) {
    *pairs = (compare_pairs){
        .sides = {old, new},
        .alternated = are_rivals(old->run, new->run),
        .items = tb_resize(NULL, json_object_size(old->cases) + json_object_size(new->cases),
                           sizeof *pairs->items)};
    json_t *unmatched = json_copy(new->cases);
    const int matched = match_old_cases(pairs, unmatched),
              changed = add_new_cases(pairs, unmatched);
    json_decref(unmatched);
    return matched > 0 ? TB_OK : refuse_strangers(pairs, changed > 0);
}

// Returns the count of the rounds that both sides have.
static int log_differences(const compare_pair *pair, double *values) {
    int count = 0;
    const char *number = NULL;
    json_t *row = NULL;
    json_object_foreach (pair->rounds[COMPARE_OLD], number, row) {
        values[count] = log(results_seconds(json_object_get(pair->rounds[COMPARE_NEW], number)) /
                            results_seconds(row));
        count += isfinite(values[count]) != 0;
    }
    return count;
}

bool compare_is_timed(const compare_pair *pair) {
    return !isnan(pair->seconds[COMPARE_OLD] + pair->seconds[COMPARE_NEW]);
}

static void estimate(compare_pair *pair, bool alternated) {
    double *values[2];
    int counts[2];
    for (int side = 0; side < 2; side++) {
        values[side] = tb_resize(NULL, json_object_size(pair->rounds[side]) + 1, sizeof(double));
        counts[side] = compare_log_seconds(pair->rounds[side], values[side]);
        pair->seconds[side] =
            counts[side] ? exp(compare_centre_of(values[side], counts[side]).mean) : NAN;
    }
    if (compare_is_timed(pair)) {
        pair->estimate = compare_apart(values[0], counts[0], values[1], counts[1]);
        const int together = alternated ? log_differences(pair, values[0]) : 0;
        if (together > 0)
            pair->estimate = compare_paired(values[0], together);
    }
    free(values[0]);
    free(values[1]);
}

static void share_variances(compare_pairs *pairs, bool on_gpu) {
    compare_estimate **alike = tb_resize(NULL, (size_t)pairs->count, sizeof(compare_estimate *));
    int count = 0;
    for (compare_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if (compare_is_timed(pair) && pair->estimate.freedom > 0 &&
            tb_json_is(compare_any_round(pair->rounds[COMPARE_NEW]), "device", "gpu") == on_gpu)
            alike[count++] = &pair->estimate;
    compare_share_variances(alike, count);
    free(alike);
}

// Under alternation nothing is shared, so that a verdict stands once its own rounds have ended.
void compare_estimate_all(compare_pairs *pairs) {
    pairs->timed = 0;
    for (compare_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        estimate(pair, pairs->alternated);
        pairs->timed += compare_is_timed(pair);
    }
    if (!pairs->alternated) {
        share_variances(pairs, false);
        share_variances(pairs, true);
    }
}

void compare_pairs_release(compare_pairs *pairs) {
    free(pairs->items);
}
