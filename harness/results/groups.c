#include "harness/results/groups.h"

#include <assert.h>

#include "core/base/json.h"

results_cases results_copy(results_cases cases) {
    results_cases copies = {0};
    TB_EACH (c, cases) {
        results_case *copy = TB_CLONE(c);
        copy->axes = tb_copy_values(c->axes);
        TB_PUSH(&copies, copy);
    }
    return copies;
}

results_cases results_keep(results_cases cases, bool (*wanted)(const results_case *c)) {
    results_cases kept = {0};
    TB_EACH (c, cases)
        if (wanted(c))
            TB_PUSH(&kept, c);
    return kept;
}

results_cases results_with_status(results_cases cases, results_status status) {
    results_cases kept = {0};
    TB_EACH (c, cases)
        if (c->status == status)
            TB_PUSH(&kept, c);
    return kept;
}

bool results_any_has(results_cases cases, const char *column) {
    TB_EACH (c, cases)
        if (tb_is_present(results_column(c, column)))
            return true;
    return false;
}

uint64_t results_hash_axes(const results_case *c, const void *names) {
    uint64_t hash = 0;
    TB_EACH (name, *(const tb_texts *)names)
        hash = tb_hash_value(hash, results_axis(c, name));
    return hash;
}

uint64_t results_hash_columns(const results_case *c, const void *names) {
    uint64_t hash = 0;
    TB_EACH (name, *(const tb_texts *)names)
        hash = tb_hash_value(hash, results_column(c, name));
    return hash;
}

results_groups results_group(results_cases cases, results_key *key, const void *context) {
    results_groups groups = {0};
    tb_map places = {.in_arena = true};
    TB_EACH (c, cases) {
        const int64_t place = tb_map_intern(&places, key(c, context), groups.count);
        assert(0 <= place && place <= groups.count);
        if (place == groups.count)
            TB_PUSH(&groups, {0});
        TB_PUSH(&groups.items[place], c);
    }
    return groups;
}

static uint64_t hash_benchmark(const results_case *c, const void *unused) {
    return tb_hash_text(c->benchmark);
}

results_groups results_by_benchmark(results_cases cases) {
    return results_group(cases, hash_benchmark, NULL);
}

int results_count_groups(results_cases cases, results_key *key, const void *context) {
    tb_map seen = {0};
    TB_EACH (c, cases)
        tb_map_add(&seen, key(c, context));
    const int count = (int)seen.count;
    tb_map_release(&seen);
    return count;
}

int results_fastest_first(const void *first, const void *second) {
    const results_case *const *a = first, *const *b = second;
    return tb_order((*a)->seconds.median, (*b)->seconds.median);
}
