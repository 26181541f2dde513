#include "harness/results/identity.h"

#include <string.h>

#include "core/base/json.h"

// Sums of these do not depend on the order.
static uint64_t hash_member(const char *name, tb_value value) {
    return tb_scramble(tb_hash_value(tb_hash_text(name), value));
}

static uint64_t hash_case(const results_case *c, const tb_values *axes, tb_texts ignored) {
    uint64_t hash = tb_hash_value(tb_hash_text(c->benchmark), tb_text_value(c->impl));
    TB_EACH (axis, axes->members)
        hash += tb_contains(ignored, axis.name) ? 0 : hash_member(axis.name, axis.value);
    return hash;
}

uint64_t results_identity(const results_case *c) {
    uint64_t hash = hash_case(c, c->axes, (tb_texts){0});
    TB_EACH (input, c->inputs)
        hash += tb_hash_value(hash_member(input.name, tb_text_value(input.path)),
                              tb_text_value(input.sha256));
    return hash;
}

static uint64_t identity_of(const results_case *c, const void *unused) {
    return results_identity(c);
}

results_groups results_by_identity(results_cases cases) {
    return results_group(cases, identity_of, NULL);
}

// A path may be only a part of its axis's text, as in "dayhoff.dat+G4".
uint64_t results_portable_identity(const results_case *c, tb_texts ignored) {
    tb_values *axes = c->inputs.count > 0 ? tb_copy_values(c->axes) : c->axes;
    TB_EACH (input, c->inputs) {
        const char *text = tb_string_of(tb_get(axes, input.name)), *path = strstr(text, input.path);
        tb_put(axes, input.name,
               tb_text_value(tb_sprintf("%.*s<%s>%s", path ? (int)(path - text) : 0, text,
                                        input.sha256, path ? path + strlen(input.path) : text)));
    }
    return hash_case(c, axes, ignored);
}

uint64_t *results_portable_identities(results_cases cases) {
    uint64_t *identities = tb_alloc(cases.count, sizeof *identities);
    uint64_t *copies = tb_alloc(cases.count, sizeof *copies);
    tb_map firsts = {.in_arena = true};
    for (int i = 0; i < cases.count; i++) {
        const uint64_t identity = results_portable_identity(cases.items[i], (tb_texts){0});
        identities[i] = identity + copies[tb_map_intern(&firsts, identity, i)]++;
    }
    return identities;
}

// Cases of one kind are of one benchmark, have the same axes, and are all unconfirmed or not.
static uint64_t hash_kind(const results_case *c, const void *unused) {
    uint64_t hash = tb_hash_text(c->benchmark) + (c->status == RESULTS_UNCONFIRMED);
    TB_EACH (axis, c->axes->members)
        hash += hash_member(axis.name, (tb_value){0});
    return hash;
}

static void find_twins(results_cases cases, results_cases baselines, tb_texts free_axes) {
    const results_case *one = cases.items[0], *other = baselines.items[0];
    if (strcmp(one->benchmark, other->benchmark) != 0 ||
        (other->status == RESULTS_UNCONFIRMED && one->status != RESULTS_UNCONFIRMED))
        return;
    tb_texts all = TB_TEXTS_OF("run", "impl"), shared = {0};
    TB_EXTEND(&all, tb_names_of(one->axes));
    TB_EACH (axis, all)
        if (tb_is_present(results_axis(other, axis)) && !tb_contains(free_axes, axis))
            TB_PUSH(&shared, axis);
    TB_SORT(&baselines, results_fastest_first);
    tb_map fastest = {.in_arena = true};
    for (int i = 0; i < baselines.count; i++)
        tb_map_intern(&fastest, results_hash_axes(baselines.items[i], &shared), i);
    TB_EACH (c, cases) {
        const int64_t i = tb_map_get(&fastest, results_hash_axes(c, &shared));
        if (i >= 0 &&
            (!c->baseline || baselines.items[i]->seconds.median < c->baseline->seconds.median))
            c->baseline = baselines.items[i];
    }
}

void results_find_baselines(results_cases cases, results_cases baselines, tb_texts free_axes) {
    const results_groups kinds =
                             results_group(results_keep(cases, results_is_timed), hash_kind, NULL),
                         kinds_of_baseline = results_group(
                             results_keep(baselines, results_is_timed), hash_kind, NULL);
    TB_EACH (c, cases)
        c->baseline = NULL;
    TB_EACH (kind, kinds)
        TB_EACH (kind_of_baseline, kinds_of_baseline)
            find_twins(kind, kind_of_baseline, free_axes);
}

char *results_name_by(const results_case *c, tb_texts axes) {
    tb_texts words = TB_TEXTS_OF(c->benchmark, c->impl);
    TB_EACH (axis, axes)
        if (tb_is_present(results_axis(c, axis)))
            TB_PUSH(&words, tb_sprintf("%s=%s", axis, tb_show_value(results_axis(c, axis))));
    return tb_join(words, " ");
}

char *results_name(const results_case *c) {
    return results_name_by(c, tb_names_of(c->axes));
}

const char *results_changed_input(results_cases cases) {
    tb_map contents = {.in_arena = true};
    TB_EACH (c, cases)
        TB_EACH (input, c->inputs) {
            const int64_t content = (int64_t)(tb_hash_text(input.sha256) >> 1);
            if (tb_map_intern_text(&contents, input.path, content) != content)
                return input.path;
        }
    return NULL;
}
