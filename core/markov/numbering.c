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

static bool has_overflowed(const markov_table *table) {
    return table->count > INT64_C(1) << 8 * table->class_bytes;
}

static void fill_classes(const markov_table *table, int64_t first, int64_t count, uint32_t class) {
    if (table->class_bytes == 1)
        memset((uint8_t *)table->classes + first, (int)class, (size_t)count);
    for (int64_t i = first; i < first + count && table->class_bytes == 2; i++)
        ((uint16_t *)table->classes)[i] = (uint16_t) class;
    for (int64_t i = first; i < first + count && table->class_bytes == 4; i++)
        ((uint32_t *)table->classes)[i] = class;
}

// Returns the number of the state after those that it wrote.
static int64_t tabulate(tabulator *t, dd vector, dd set, int bit, int64_t first) {
    enum { FEWEST_TO_COPY = 8 };
    const dd_forest *forest = t->counter.forest;
    const int64_t count = markov_count_under(&t->counter, set, bit);
    const int64_t bytes = t->table->class_bytes;
    char *classes = t->table->classes;
    if (count == 0 || has_overflowed(t->table))
        return first + count;
    if (dd_is_leaf(forest, vector)) {
        fill_classes(t->table, first, count, class_of(t, vector));
        return first + count;
    }
    const int64_t earlier =
        count < FEWEST_TO_COPY
            ? first
            : tb_map_intern(&t->places[bit], (uint64_t)vector << 32 | set, first);
    if (earlier != first) {
        memcpy(classes + first * bytes, classes + earlier * bytes, (size_t)(count * bytes));
        return first + count;
    }
    const uint32_t variable = 2 * (uint32_t)bit;
    for (int i = 0; i < 2; i++)
        first = tabulate(t, dd_given(forest, vector, variable, i),
                         dd_given(forest, set, variable, i), bit + 1, first);
    return first;
}

static tb_status tabulate_in(const dd_forest *forest, dd vector, dd set, int class_bytes,
                             tb_pool *pool, markov_table *table) {
    tabulator t = {.counter.forest = forest, .table = table};
    *table = (markov_table){(int64_t)dd_count_states(forest, set), .class_bytes = class_bytes};
    TB_TRY(tb_pool_take(pool, table->length, (size_t)class_bytes, &table->classes));
    TB_TRY(tb_pool_take(pool, forest->bits, sizeof *t.places, &t.places));
    tabulate(&t, vector, set, 0, 0);
    tb_pool_own(pool, table->values);
    for (int bit = 0; bit < forest->bits; bit++)
        tb_map_release(&t.places[bit]);
    tb_map_release(&t.classes);
    tb_map_release(&t.counter.counts);
    return TB_OK;
}

// A try with too few bytes ends at the first class that they cannot hold.
tb_status markov_tabulate(const dd_forest *forest, dd vector, dd set, tb_pool *pool,
                          markov_table *table) {
    TB_TRY(dd_status(forest));
    for (int bytes = 1; bytes == 1 || has_overflowed(table); bytes *= 2)
        TB_TRY(tabulate_in(forest, vector, set, bytes, pool, table));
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
        (*entries)[i] = table.values[markov_class_at(&table, i)];
    tb_pool_release(&scratch);
    return status;
}

static dd subset(dd_forest *forest, markov_counter *counter, dd set, int bit,
                 const double *entries) {
    const int32_t count = markov_count_under(counter, set, bit);
    int32_t alike = 0;
    while (alike < count && (entries[alike] != 0) == (entries[0] != 0))
        alike++;
    if (alike == count)
        return count > 0 && entries[0] != 0 ? set : DD_ZERO;
    const uint32_t variable = 2 * (uint32_t)bit;
    const dd first = dd_given(forest, set, variable, 0);
    const dd low = subset(forest, counter, first, bit + 1, entries);
    const dd high = subset(forest, counter, dd_given(forest, set, variable, 1), bit + 1,
                           entries + markov_count_under(counter, first, bit + 1));
    return dd_branch(forest, variable, low, high);
}

dd markov_subset(dd_forest *forest, dd set, const double *entries) {
    markov_counter counter = {.forest = forest};
    const dd found = subset(forest, &counter, set, 0, entries);
    tb_map_release(&counter.counts);
    return found;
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
