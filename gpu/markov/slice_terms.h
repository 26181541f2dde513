// Splits one slice of a submatrix into terms.
#pragma once

#include "gpu/markov/terms.h"

// Both arrays are from malloc. The terms' units count within `words`, and they have no instance.
typedef struct {
    int32_t count, units;
    markov_term *terms;
    unsigned char *words;
} markov_slice_terms;

markov_slice_terms markov_split_slice(const markov_entry_slice *slice, int value_bits);

static inline int markov_units_of(markov_term_kind kind) {
    return kind == MARKOV_RUN ? 0 : kind == MARKOV_NARROW ? 1 : kind == MARKOV_PACKED ? 2 : 4;
}
