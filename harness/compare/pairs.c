#include "harness/compare/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"

// A new object from each case's identity, without an axis unless that is NULL, to its number.
// Where that leaves several cases alike, it leads to null.
static json_t *index_of(const compare_side *side, const char *left_out) {
    json_t *index = json_object();
    for (int i = 0; i < side->count; i++) {
        char *loose = left_out ? compare_identity(side->cases[i].row, left_out) : NULL;
        const char *key = loose ? loose : side->cases[i].identity;
        json_object_set_new_nocheck(index, key,
                                    json_object_get(index, key) ? json_null() : json_integer(i));
        free(loose);
    }
    return index;
}

// Pairs that have the old side's cases, in order, get the new ones that are like them.
static void find_partners(compare_pairs *pairs, const char *left_out, bool *taken) {
    json_t *old = index_of(pairs->sides[COMPARE_OLD], left_out),
           *new = index_of(pairs->sides[COMPARE_NEW], left_out), *number = NULL;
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
        .count = old->count};
    for (int i = 0; i < old->count; i++)
        pairs->items[i] = (compare_pair){.cases = {&old->cases[i], NULL}};
    bool *taken = tb_resize(NULL, (size_t) new->count, sizeof *taken);
    for (int i = 0; i < new->count; i++)
        taken[i] = false;
    find_partners(pairs, NULL, taken);
    if (count_matched(pairs) < old->count && count_matched(pairs) < new->count)
        find_partners(pairs, "threads", taken);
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

static void estimate(compare_pair *pair, bool alternated) {
    double *values[2];
    int counts[2];
    for (int side = 0; side < 2; side++) {
        values[side] = compare_log_seconds(pair->cases[side], &counts[side]);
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
}
