#include "core/markov/numbering.h"

#include "core/markov/operations.h"

// NOLINTBEGIN(misc-no-recursion): each call goes one bit down.

int32_t markov_count_under(markov_counter *counter, dd set, int bit) {
    const dd_forest *forest = counter->forest;
    if (dd_is_leaf(forest, set))
        return set == DD_ZERO ? 0 : INT32_C(1) << (forest->bits - bit);
    const dd_node *node = &forest->nodes[set];
    const int own = (int)(node->variable / 2);
    int64_t count = tb_map_get(&counter->counts, set);
    if (count < 0) {
        count = markov_count_under(counter, node->children[0], own + 1);
        count += markov_count_under(counter, node->children[1], own + 1);
        tb_map_intern(&counter->counts, set, count);
    }
    return (int32_t)(count << (own - bit));
}

typedef struct {
    markov_counter counter;
    tb_map classes; // Of leaves.
    tb_map *places; // For each bit, where a pair of nodes was first written out.
    markov_table *table;
} tabulator;

static uint32_t class_of(tabulator *t, dd leaf) {
    const int64_t class = tb_map_intern(&t->classes, leaf, t->table->count);
    if (class == t->table->count) {
        t->table->values = tb_grow(t->table->values, t->table->count++, sizeof(double));
        t->table->values[class] = dd_value(t->counter.forest, leaf);
    }
    return (uint32_t) class;
}

// Returns the number of the state after those that it wrote.
static int64_t tabulate(tabulator *t, dd vector, dd set, int bit, int64_t first) {
    enum { FEWEST_TO_COPY = 8 };
    const dd_forest *forest = t->counter.forest;
    const int64_t count = markov_count_under(&t->counter, set, bit);
    uint32_t *classes = t->table->classes;
    if (count == 0 || dd_is_leaf(forest, vector)) {
        const uint32_t class = count ? class_of(t, vector) : 0;
        for (int64_t i = first; i < first + count; i++)
            classes[i] = class;
        return first + count;
    }
    const int64_t earlier =
        count < FEWEST_TO_COPY
            ? first
            : tb_map_intern(&t->places[bit], (uint64_t)vector << 32 | set, first);
    if (earlier != first) {
        memcpy(classes + first, classes + earlier, (size_t)count * sizeof *classes);
        return first + count;
    }
    const uint32_t variable = 2 * (uint32_t)bit;
    for (int i = 0; i < 2; i++)
        first = tabulate(t, dd_given(forest, vector, variable, i),
                         dd_given(forest, set, variable, i), bit + 1, first);
    return first;
}

tb_status markov_tabulate(const dd_forest *forest, dd vector, dd set, tb_pool *pool,
                          markov_table *table) {
    tabulator t = {.counter.forest = forest, .table = table};
    TB_TRY(dd_status(forest));
    *table = (markov_table){.length = (int64_t)dd_count_states(forest, set)};
    TB_TRY(tb_pool_take(pool, table->length, sizeof *table->classes, &table->classes));
    TB_TRY(tb_pool_take(pool, forest->bits, sizeof *t.places, &t.places));
    tabulate(&t, vector, set, 0, 0);
    tb_pool_own(pool, table->values);
    for (int bit = 0; bit < forest->bits; bit++)
        tb_map_release(&t.places[bit]);
    tb_map_release(&t.classes);
    tb_map_release(&t.counter.counts);
    return TB_OK;
}

tb_status markov_spell_out(const dd_forest *forest, dd vector, dd set, tb_pool *pool,
                           double **entries) {
    tb_pool scratch = {0};
    markov_table table;
    tb_status status = markov_tabulate(forest, vector, set, &scratch, &table);
    if (status == TB_OK)
        status = tb_pool_take(pool, table.length, sizeof **entries, entries);
    for (int64_t i = 0; status == TB_OK && i < table.length; i++)
        (*entries)[i] = table.values[table.classes[i]];
    tb_pool_release(&scratch);
    return status;
}

static void select_from(markov_counter *counter, dd part, dd set, int bit, int32_t first,
                        markov_selection *selection) {
    const dd_forest *forest = counter->forest;
    if (part == set) {
        const int32_t count = markov_count_under(counter, set, bit);
        for (int32_t i = 0; i < count; i++)
            selection->numbers[selection->count++] = first + i;
    }
    for (int i = 0; i < 2 && part != set && part != DD_ZERO; i++) {
        const dd half = dd_given(forest, set, 2 * (uint32_t)bit, i);
        select_from(counter, dd_given(forest, part, 2 * (uint32_t)bit, i), half, bit + 1, first,
                    selection);
        first += markov_count_under(counter, half, bit + 1);
    }
}

tb_status markov_select(dd_forest *forest, dd part, dd set, tb_pool *pool,
                        markov_selection *selection) {
    markov_counter counter = {.forest = forest};
    part = dd_and(forest, part, set);
    TB_TRY(dd_status(forest));
    *selection = (markov_selection){0};
    TB_TRY(tb_pool_take(pool, (int64_t)dd_count_states(forest, part), sizeof(int32_t),
                        &selection->numbers));
    select_from(&counter, part, set, 0, 0, selection);
    tb_map_release(&counter.counts);
    return TB_OK;
}

// NOLINTEND(misc-no-recursion)
