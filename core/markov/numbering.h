// The states of a set, numbered in the order of their bits, and vectors over them as arrays.
#pragma once

#include "core/base/map.h"
#include "core/markov/forest.h"

// The set must have under 2^31 states. Release `counts` after use.
typedef struct {
    const dd_forest *forest;
    tb_map counts;
} markov_counter;

// The states under a node of a set's diagram, over the bits from `bit` on.
int32_t markov_count_under(markov_counter *counter, dd set, int bit);

// A vector whose entry i is values[classes[i]]. The classes take as few bytes as hold them.
typedef struct {
    int64_t length, count;
    int class_bytes; // 1, 2 or 4.
    void *classes;
    double *values;
} markov_table;

static inline uint32_t markov_class_at(const markov_table *table, int64_t i) {
    if (table->class_bytes == 1)
        return ((const uint8_t *)table->classes)[i];
    return table->class_bytes == 2 ? ((const uint16_t *)table->classes)[i]
                                   : ((const uint32_t *)table->classes)[i];
}

tb_status markov_tabulate(const dd_forest *forest, dd vector, dd set, tb_pool *pool,
                          markov_table *table);

// The same vector, entry by entry.
tb_status markov_spell_out(const dd_forest *forest, dd vector, dd set, tb_pool *pool,
                           double **entries);

// The way back: those states of the set whose entry is not 0.
dd markov_subset(dd_forest *forest, dd set, const double *entries);

// The numbers within `set` of those of its states that are in `part`.
typedef struct {
    int64_t count;
    int32_t *numbers;
} markov_selection;

tb_status markov_select(dd_forest *forest, dd part, dd set, tb_pool *pool,
                        markov_selection *selection);
