#include "core/markov/labelled.h"

#include <stdlib.h>

#include "core/markov/numbering.h"
#include "core/markov/operations.h"

typedef struct {
    dd matrix, rows, columns;
    int32_t pair; // The number of the two sets.
} triple;

// What a pair of sets has in common with every matrix node that it meets.
typedef struct {
    int32_t low_rows, low_columns, rows;
    int32_t quarters[2][2]; // Its pairs at the next level, once they have been met, or -1.
} pair;

// The distinct triples of one level, and their distinct pairs of sets.
typedef struct {
    tb_map pair_numbers, numbers;
    triple *triples;
    pair *pairs;
} frontier;

static int32_t enter_pair(frontier *level, dd rows, dd columns) {
    const int64_t count = level->pair_numbers.count;
    const int64_t number =
        tb_map_intern(&level->pair_numbers, (uint64_t)rows << 32 | columns, count);
    if (number == count) {
        level->pairs = tb_grow(level->pairs, count, sizeof *level->pairs);
        memset(&level->pairs[count], 0xff, sizeof *level->pairs);
    }
    return (int32_t)number;
}

static int32_t enter(frontier *level, triple t) {
    const int64_t count = level->numbers.count;
    const int64_t number = tb_map_intern(&level->numbers, (uint64_t)t.pair << 32 | t.matrix, count);
    if (number == count) {
        level->triples = tb_grow(level->triples, count, sizeof t);
        level->triples[count] = t;
    }
    return (int32_t)number;
}

static void release(frontier *level) {
    tb_map_release(&level->pair_numbers);
    tb_map_release(&level->numbers);
    free(level->triples);
    free(level->pairs);
}

static markov_node split(markov_counter *counter, triple t, pair *sets, int bit, bool transposed,
                         frontier *next) {
    const dd_forest *forest = counter->forest;
    if (bit == forest->bits)
        return (markov_node){.rows = 1, .width = 1, .entries = 1};
    const uint32_t variable = 2 * (uint32_t)bit;
    if (sets->rows < 0) {
        sets->low_rows =
            markov_count_under(counter, dd_given(forest, t.rows, variable, 0), bit + 1);
        sets->low_columns =
            markov_count_under(counter, dd_given(forest, t.columns, variable, 0), bit + 1);
        sets->rows = markov_count_under(counter, t.rows, bit);
    }
    markov_node node = {
        .low_rows = sets->low_rows, .low_columns = sets->low_columns, .rows = sets->rows};
    for (int q = 0; q < 4; q++) {
        const int r = q / 2, c = q % 2;
        triple quarter = {dd_quarter(forest, t.matrix, bit, transposed ? c : r, transposed ? r : c),
                          dd_given(forest, t.rows, variable, r),
                          dd_given(forest, t.columns, variable, c), sets->quarters[r][c]};
        if (quarter.matrix != DD_ZERO && quarter.pair < 0)
            quarter.pair = sets->quarters[r][c] = enter_pair(next, quarter.rows, quarter.columns);
        node.quarters[r][c] = quarter.matrix == DD_ZERO ? -1 : enter(next, quarter);
    }
    return node;
}

static void count_paths(const markov_level *level, const markov_level *next) {
    for (const markov_node *node = level->nodes; node < level->nodes + level->count; node++)
        for (int q = 0; q < 4; q++)
            if (node->quarters[q / 2][q % 2] >= 0)
                next->nodes[node->quarters[q / 2][q % 2]].paths += node->paths;
}

static void count_entries(const markov_level *level, const markov_level *next) {
    for (markov_node *node = level->nodes; node < level->nodes + level->count; node++) {
        int32_t widths[2] = {0};
        for (int q = 0; q < 4; q++) {
            const int32_t quarter = node->quarters[q / 2][q % 2];
            node->entries += quarter < 0 ? 0 : next->nodes[quarter].entries;
            widths[q / 2] += quarter < 0 ? 0 : next->nodes[quarter].width;
        }
        node->width = widths[0] > widths[1] ? widths[0] : widths[1];
    }
}

static void count(markov_labelled *labelled) {
    const markov_level *levels = labelled->levels;
    if (levels[0].count == 0)
        return;
    levels[0].nodes->paths = 1;
    for (int bit = 0; bit < labelled->bits; bit++)
        count_paths(&levels[bit], &levels[bit + 1]);
    for (int bit = labelled->bits - 1; bit >= 0; bit--)
        count_entries(&levels[bit], &levels[bit + 1]);
    labelled->entries = levels[0].nodes->entries;
}

tb_status markov_label(dd_forest *forest, dd matrix, dd set, bool transposed, tb_pool *pool,
                       markov_labelled *labelled) {
    matrix = dd_within(forest, matrix, set);
    TB_TRY(dd_status(forest));
    *labelled =
        (markov_labelled){.bits = forest->bits, .rows = (int64_t)dd_count_states(forest, set)};
    TB_TRY(tb_pool_take(pool, forest->bits + 1, sizeof *labelled->levels, &labelled->levels));
    markov_counter counter = {.forest = forest};
    frontier current = {0};
    if (matrix != DD_ZERO)
        enter(&current, (triple){matrix, set, set, enter_pair(&current, set, set)});
    tb_status status = TB_OK;
    for (int bit = 0; bit <= forest->bits && status == TB_OK; bit++) {
        markov_level *level = &labelled->levels[bit];
        frontier next = {0};
        level->count = (int32_t)current.numbers.count;
        labelled->nodes += level->count;
        status = tb_pool_take(pool, level->count, sizeof *level->nodes, &level->nodes);
        if (status == TB_OK && bit == forest->bits)
            status = tb_pool_take(pool, level->count, sizeof(double), &labelled->values);
        for (int32_t i = 0; i < level->count && current.triples && status == TB_OK; i++) {
            const triple t = current.triples[i];
            level->nodes[i] = split(&counter, t, &current.pairs[t.pair], bit, transposed, &next);
            if (bit == forest->bits)
                labelled->values[i] = dd_value(forest, t.matrix);
        }
        release(&current);
        current = next;
    }
    release(&current);
    tb_map_release(&counter.counts);
    if (status == TB_OK)
        count(labelled);
    return status;
}
