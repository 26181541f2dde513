#include "harness/figures/membership.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "harness/figures/recipe.h"
#include "harness/results/axes.h"

static tb_words hash_of(const json_t *recipe) {
    char *sweeps = tb_json_key(json_object_get(recipe, "sweep"));
    const uint64_t hash = tb_hash_text(sweeps);
    free(sweeps);
    return tb_show("%08x", (unsigned)(hash >> 32));
}

void figures_claim(const json_t *recipe, int place, json_t *record) {
    json_object_set_new(tb_json_member(record, "figures", json_object),
                        tb_json_text_at(recipe, "name"),
                        json_pack("{ss si}", "sweeps", hash_of(recipe).text, "place", place));
    json_t *alone = json_pack("[O]", record);
    if (json_object_get(recipe, "unconfirmed") &&
        results_filter(alone, tb_json_text_at(recipe, "unconfirmed")) == TB_OK)
        json_object_set_new(record, "may_be_unconfirmed", json_true());
    json_decref(alone);
}

// NaN if the case is not the figure's.
static double place_of(json_t *claims, const char *name, const char *hash) {
    const char *key = NULL;
    json_t *claim = NULL;
    json_object_foreach (claims, key, claim) {
        if (tb_json_is(claim, "sweeps", hash))
            return tb_json_number_at(claim, "place");
    }
    return tb_json_number_at(json_object_get(claims, name), "place");
}

typedef struct {
    double place;
    size_t index;
} claim_on_case;

static int by_place(const void *first, const void *second) {
    const claim_on_case *a = first, *b = second;
    return a->place != b->place ? (a->place > b->place) - (a->place < b->place)
                                : (a->index > b->index) - (a->index < b->index);
}

static void add_claimed(const json_t *recipe, const json_t *cases, json_t *chosen) {
    const tb_words hash = hash_of(recipe);
    claim_on_case *claims = tb_resize(NULL, json_array_size(cases) + 1, sizeof *claims);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const double place = place_of(json_object_get(json_array_get(cases, i), "figures"),
                                      tb_json_text_at(recipe, "name"), hash.text);
        if (!isnan(place))
            claims[count++] = (claim_on_case){place, i};
    }
    qsort(claims, count, sizeof *claims, by_place);
    for (size_t i = 0; i < count; i++)
        json_array_append(chosen, json_array_get(cases, claims[i].index));
    free(claims);
}

json_t *figures_cases_of(const json_t *recipe, const json_t *cases) {
    json_t *chosen = json_array(), *row = NULL;
    size_t i = 0;
    add_claimed(recipe, cases, chosen);
    if (json_array_size(chosen) > 0)
        return chosen;
    json_array_foreach (cases, i, row) {
        if (!json_object_get(row, "figures") &&
            figures_sweeps(recipe, tb_json_text_at(row, "benchmark")))
            json_array_append(chosen, row);
    }
    return chosen;
}
