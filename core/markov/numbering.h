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

// A vector whose entry i is values[classes[i]].
typedef struct {
    int64_t length, count;
    uint32_t *classes;
    double *values;
} markov_table;

tb_status markov_tabulate(const dd_forest *forest, dd vector, dd set, tb_pool *pool,
                          markov_table *table);

// The same vector, entry by entry.
tb_status markov_spell_out(const dd_forest *forest, dd vector, dd set, tb_pool *pool,
                           double **entries);

// The numbers within `set` of those of its states that are in `part`.
typedef struct {
    int64_t count;
    int32_t *numbers;
} markov_selection;

tb_status markov_select(dd_forest *forest, dd part, dd set, tb_pool *pool,
                        markov_selection *selection);
