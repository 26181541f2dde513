#include "harness/compare/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"

// A new object from each benchmark to an object of its axes, but for those that name input files.
static json_t *axes_of(const compare_side *side) {
    json_t *axes = json_object(), *value = NULL;
    const char *name = NULL;
    for (const compare_case *c = side->cases; c < side->cases + side->count; c++) {
        json_t *own = tb_json_member(axes, tb_json_text_at(c->row, "benchmark"), json_object);
        json_object_foreach (json_object_get(c->row, "axes"), name, value) {
            if (!json_object_get(json_object_get(c->row, "inputs"), name))
                json_object_set(own, name, value);
        }
    }
    return axes;
}

// A new list of the keys that `other` lacks, or NULL.
static char *keys_beyond(json_t *own, const json_t *other) {
    char *list = NULL;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (own, name, value) {
        if (!json_object_get(other, name))
            tb_list_add(&list, name);
    }
    return list;
}

// Where each side has axes of its own, the problems are of different kinds.
static void find_loose_axes(compare_pairs *pairs) {
    json_t *old = axes_of(pairs->sides[COMPARE_OLD]), *new = axes_of(pairs->sides[COMPARE_NEW]),
           *axes = NULL;
    const char *benchmark = NULL;
    json_object_foreach (old, benchmark, axes) {
        json_t *others = json_object_get(new, benchmark);
        char *lost = keys_beyond(axes, others), *gained = keys_beyond(others, axes);
        if (others && !lost != !gained)
            json_object_set_new(pairs->loose_axes, benchmark, json_string(lost ? lost : gained));
        free(gained);
        free(lost);
    }
    json_decref(new);
    json_decref(old);
}

static char *loose_identity(const json_t *row, const json_t *loose_axes) {
    char *left_out = tb_format("threads,%s",
                               tb_json_text_at(loose_axes, tb_json_text_at(row, "benchmark"))),
         *identity = compare_identity(row, left_out);
    free(left_out);
    return identity;
}

// A new object from each case's identity to its number. With `loose_axes`, those and the thread
// count are left out, and cases that are then alike lead to null.
static json_t *index_of(const compare_side *side, const json_t *loose_axes) {
    json_t *index = json_object();
    for (int i = 0; i < side->count; i++) {
        char *loose = loose_axes ? loose_identity(side->cases[i].row, loose_axes) : NULL;
        const char *key = loose ? loose : side->cases[i].identity;
        json_object_set_new_nocheck(index, key,
                                    json_object_get(index, key) ? json_null() : json_integer(i));
        free(loose);
    }
    return index;
}

// Pairs that have the old side's cases, in order, get the new ones that are like them.
static void find_partners(compare_pairs *pairs, const json_t *loose_axes, bool *taken) {
    json_t *old = index_of(pairs->sides[COMPARE_OLD], loose_axes),
           *new = index_of(pairs->sides[COMPARE_NEW], loose_axes), *number = NULL;
    const char *key = NULL;
    json_object_foreach (old, key, number) {
        const json_t *partner = json_object_get(new, key);
        if (!json_is_integer(number) || !json_is_integer(partner))
            continue;
        pairs->items[json_integer_value(number)].cases[COMPARE_NEW] =
            &pairs->sides[COMPARE_NEW]->cases[json_integer_value(partner)];
        taken[json_integer_value(partner)] = true;
    }
    json_decref(new);
    json_decref(old);
}

static int count_matched(const compare_pairs *pairs) {
    int matched = 0;
    for (int i = 0; i < pairs->count; i++)
        matched += pairs->items[i].cases[COMPARE_OLD] && pairs->items[i].cases[COMPARE_NEW];
    return matched;
}

// Returns how many of the old cases' inputs have changed.
static int add_new_cases(compare_pairs *pairs, const bool *taken) {
    const compare_side *new = pairs->sides[COMPARE_NEW];
    json_t *names = json_object();
    for (int i = 0; i < new->count; i++) {
        if (taken[i])
            continue;
        pairs->items[pairs->count++] = (compare_pair){.cases = {NULL, &new->cases[i]}};
        char *name = results_case_name(new->cases[i].row);
        json_object_set_new(names, name, json_true());
        free(name);
    }
    int changed = 0;
    for (compare_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (pair->cases[COMPARE_NEW])
            continue;
        char *name = results_case_name(pair->cases[COMPARE_OLD]->row);
        changed += pair->input_changed = json_object_get(names, name);
        free(name);
    }
    json_decref(names);
    return changed;
}

static tb_status refuse_strangers(const compare_side *old, const compare_side *new,
                                  bool inputs_changed) {
    char *one = results_case_name(old->cases->row), *other = results_case_name(new->cases->row);
    char *cause = inputs_changed ? tb_format("their input files differ")
                                 : tb_format("one has '%s', the other '%s'", one, other);
    tb_set_reason("%s and %s have no case in common: %s", old->name, new->name, cause);
    free(cause);
    free(other);
    free(one);
    return TB_BAD_INPUT;
}

tb_status compare_match(const compare_side *old, const compare_side *new, compare_pairs *pairs) {
    *pairs = (compare_pairs){
        .sides = {old, new},
        .alternated = json_equal(json_object_get(old->run, "alternation"),
                                 json_object_get(new->run, "alternation")),
        .items = tb_resize(NULL, (size_t)old->count + (size_t) new->count, sizeof *pairs->items),
        .count = old->count,
        .loose_axes = json_object()};
    for (int i = 0; i < old->count; i++)
        pairs->items[i] = (compare_pair){.cases = {&old->cases[i], NULL}};
    bool *taken = tb_resize(NULL, (size_t) new->count, sizeof *taken);
    for (int i = 0; i < new->count; i++)
        taken[i] = false;
    find_partners(pairs, NULL, taken);
    if (count_matched(pairs) < old->count && count_matched(pairs) < new->count) {
        find_loose_axes(pairs);
        find_partners(pairs, pairs->loose_axes, taken);
    }
    const int changed = add_new_cases(pairs, taken);
    free(taken);
    return count_matched(pairs) > 0 ? TB_OK : refuse_strangers(old, new, changed > 0);
}

// Returns the count of the rounds that both sides have.
static int log_differences(const compare_case *old, const compare_case *new, double *values) {
    int count = 0;
    for (int i = 0; i < old->round_count && i < new->round_count; i++) {
        const double difference = new->rounds[i].log_seconds - old->rounds[i].log_seconds;
        if (old->rounds[i].number == new->rounds[i].number && isfinite(difference))
            values[count++] = difference;
    }
    return count;
}

bool compare_is_timed(const compare_pair *pair) {
    return !isnan(pair->seconds[COMPARE_OLD] + pair->seconds[COMPARE_NEW]);
}

// The old side's rounds count even if a later one could not be run.
static void estimate(compare_pair *pair, bool alternated) {
    double *values[2];
    int counts[2];
    for (int side = 0; side < 2; side++) {
        const bool is_sound = side == COMPARE_OLD || compare_has_answer(pair->cases[side]);
        values[side] = compare_log_seconds(is_sound ? pair->cases[side] : NULL, &counts[side]);
        pair->seconds[side] =
            counts[side] ? exp(compare_centre_of(values[side], counts[side]).mean) : NAN;
    }
    if (compare_is_timed(pair)) {
        pair->estimate = compare_apart(values[0], counts[0], values[1], counts[1]);
        const int together =
            alternated ? log_differences(pair->cases[0], pair->cases[1], values[0]) : 0;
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
            tb_json_is(pair->cases[COMPARE_NEW]->row, "device", "gpu") == on_gpu)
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
    json_decref(pairs->loose_axes);
}
