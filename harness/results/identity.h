// When two records are the same case. An identity is a hash of 64 bits.
#pragma once

#include "harness/results/groups.h"

// Within a file: benchmark, implementation, axes in any order, and input files.
uint64_t results_identity(const results_case *c);
results_groups results_by_identity(results_cases cases);

// Across files: the same, but with input files known by their contents, wherever they lie, and
// without the axes that are `ignored`.
uint64_t results_portable_identity(const results_case *c, tb_texts ignored);

// That of each case, with none ignored. Two copies of one input make two cases, which are told
// apart by their order.
uint64_t *results_portable_identities(results_cases cases);

// Gives each timed case its `baseline`: the fastest of the `baselines` that is its twin, or NULL.
// Twins are of one run and benchmark. They agree in all that both have, but for the `free_axes`,
// which may include "impl". A case that passed is never held against an unconfirmed one.
void results_find_baselines(results_cases cases, results_cases baselines, tb_texts free_axes);

// Such as "lattice/dslash cpu gauge=random volume=8x8x8x8", with those of the axes that it has.
char *results_name_by(const results_case *c, tb_texts axes);
char *results_name(const results_case *c);

// The path of a file that has two hashes among the cases, or NULL.
const char *results_changed_input(results_cases cases);

// Whether the case leaves that axis to the implementation.
static inline bool results_is_automatic(const results_case *c, const char *axis) {
    return strcmp(tb_string_of(tb_get(c->axes, axis)), "auto") == 0;
}
