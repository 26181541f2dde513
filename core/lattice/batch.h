// A batch is several sources that are solved together. Source k has part k of every field.
#pragma once

#include <stdint.h>

#include "core/base/status.h"

enum { LATTICE_MAX_BATCH = 32 };

// Some of a batch's sources, with bit k for source k.
typedef uint32_t lattice_sources;

static inline lattice_sources lattice_only(int source) {
    return UINT32_C(1) << source;
}

// The first `count` of them, but no more than `most`.
static inline lattice_sources lattice_first_sources(int count, int most) {
    return (lattice_sources)((UINT64_C(1) << (count < most ? count : most)) - 1);
}

static inline int lattice_source_count(lattice_sources sources) {
    return __builtin_popcount(sources);
}

// The next from `first` on, or LATTICE_MAX_BATCH.
static inline int lattice_source_from(lattice_sources sources, int first) {
    return first + __builtin_ctzll((sources | UINT64_C(1) << LATTICE_MAX_BATCH) >> first);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a name goes in.
#define LATTICE_EACH_SOURCE(k, sources)                                                            \
    for (int k = lattice_source_from(sources, 0); (k) < LATTICE_MAX_BATCH;                         \
         (k) = lattice_source_from(sources, (k) + 1))
// NOLINTEND(bugprone-macro-parentheses)
