// Lists of cases: picking from them, counting and grouping them.
#pragma once

#include "harness/results/metrics.h"

// Copies, whose axes can be changed.
results_cases results_copy(results_cases cases);

results_cases results_keep(results_cases cases, bool (*wanted)(const results_case *c));
results_cases results_with_status(results_cases cases, results_status status);

static inline int results_count(results_cases cases, results_status status) {
    return results_with_status(cases, status).count;
}

// Whether any case has a value in that column.
bool results_any_has(results_cases cases, const char *column);

// Groups are never empty, and stand in the order of their first cases.
typedef TB_LIST(results_cases) results_groups;

typedef uint64_t results_key(const results_case *c, const void *context);

// These take the address of a tb_texts, with the names of axes or of columns.
results_key results_hash_axes, results_hash_columns;

results_groups results_group(results_cases cases, results_key *key, const void *context);
results_groups results_by_benchmark(results_cases cases);

// The number of groups that there would be.
int results_count_groups(results_cases cases, results_key *key, const void *context);

// For TB_SORT.
int results_fastest_first(const void *first, const void *second);
