#include "harness/report/layout.h"

#include "core/base/json.h"
#include "harness/report/names.h"
#include "harness/results/axes.h"

// Beyond so many pairs of rows, none is compared with the others.
enum { MAX_PAIRS = 4000000 };

report_layout report_lay_out_flat(results_cases cases, tb_texts labels) {
    return (report_layout){labels, cases, {cases.items, 1, 0}, cases.items};
}

bool report_varies_problem(tb_texts axes, tb_texts problem_axes) {
    return tb_without(axes, problem_axes).count < axes.count;
}

static bool tells_more(results_cases cases, tb_texts labels, tb_texts others, const char *axis) {
    TB_EXTEND(&labels, others);
    const int before = results_count_groups(cases, results_hash_columns, &labels);
    TB_PUSH(&labels, axis);
    return results_count_groups(cases, results_hash_columns, &labels) > before;
}

static tb_texts complete(results_cases cases, tb_texts labels, tb_texts across,
                         tb_texts problem_axes) {
    const bool is_by_problem = report_varies_problem(across, problem_axes);
    tb_texts axes = TB_TEXTS_OF("run", "benchmark");
    tb_add_texts(&axes, problem_axes);
    tb_add_texts(&axes, results_axis_names(cases));
    labels = tb_without(labels, across);
    TB_EACH (axis, axes) {
        const bool must_show = tb_contains(problem_axes, axis) && !is_by_problem;
        if (tells_more(cases, labels, must_show ? (tb_texts){0} : across, axis))
            TB_PUSH(&labels, axis);
    }
    return labels;
}

typedef struct {
    results_case *c;
    tb_reals ranks;
    int index;
} ranked_case;

static int by_ranks(const void *first, const void *second) {
    const ranked_case *a = first, *b = second;
    for (int i = 0; i < a->ranks.count; i++)
        if (a->ranks.items[i] != b->ranks.items[i])
            return tb_order(a->ranks.items[i], b->ranks.items[i]);
    return a->index - b->index;
}

// Whether they are numbers that are better put in rising order, than left as they came.
static bool are_shuffled_numbers(tb_value_list values) {
    bool descends = true;
    for (int i = 0; i < values.count; i++) {
        if (!tb_is_number(values.items[i]))
            return false;
        descends &= i == 0 || tb_number(values.items[i]) < tb_number(values.items[i - 1]);
    }
    return !descends;
}

// By each column in turn. Names keep the order in which they first came.
static results_cases sorted_by(results_cases cases, tb_texts columns) {
    TB_LIST(ranked_case) ranked = {0};
    results_cases sorted = {0};
    for (int i = 0; i < cases.count; i++)
        TB_PUSH(&ranked, {cases.items[i], .index = i});
    TB_EACH (column, columns) {
        const report_levels levels = report_levels_of(cases, column);
        const bool is_by_number = are_shuffled_numbers(levels.values);
        TB_EACH_AT (each, ranked) {
            const tb_value value = results_column(each->c, column);
            TB_PUSH(&each->ranks,
                    is_by_number ? tb_number(value) : report_place_of(&levels, value));
        }
    }
    TB_SORT(&ranked, by_ranks);
    TB_EACH (each, ranked)
        TB_PUSH(&sorted, each.c);
    return sorted;
}

static bool agrees_with(tb_value_list values, tb_value_list fuller) {
    bool lacks_some = false;
    for (int i = 0; i < values.count; i++) {
        if (tb_is_present(values.items[i]) && !tb_same_value(values.items[i], fuller.items[i]))
            return false;
        lacks_some |= tb_is_present(fuller.items[i]) && !tb_is_present(values.items[i]);
    }
    return lacks_some;
}

// Copies a row's cases into another, if that has room for them all.
static bool lend_row(results_case *const *from, results_case **to, int width) {
    for (int i = 0; i < width; i++)
        if (from[i] && to[i])
            return false;
    for (int i = 0; i < width; i++)
        to[i] = from[i] ? from[i] : to[i];
    return true;
}

static void share_rows(report_layout *layout) {
    const int count = layout->rows.count, width = layout->across.count;
    tb_value_list *values = tb_alloc(count, sizeof *values);
    bool *is_lent = tb_alloc(count, sizeof *is_lent);
    for (int i = 0; i < count; i++)
        values[i] = results_columns(layout->rows.items[i], layout->labels);
    for (int from = 0; from < count; from++)
        for (int to = 0; to < count; to++)
            if (!is_lent[to] && agrees_with(values[from], values[to]))
                is_lent[from] |=
                    lend_row(&layout->cells[from * width], &layout->cells[to * width], width);
    layout->rows.count = 0;
    for (int i = 0; i < count; i++)
        if (!is_lent[i]) {
            for (int k = 0; k < width; k++)
                layout->cells[layout->rows.count * width + k] = layout->cells[i * width + k];
            layout->rows.items[layout->rows.count++] = layout->rows.items[i];
        }
}

// Cases that nothing tells apart get a row each.
report_layout report_lay_out(results_cases cases, tb_texts labels, tb_texts across,
                             tb_texts problem_axes) {
    report_layout layout = {.labels = complete(cases, labels, across, problem_axes)};
    const results_cases by_column = sorted_by(cases, across),
                        by_row = sorted_by(cases, layout.labels);
    tb_map columns = {.in_arena = true}, rows = {.in_arena = true}, filled = {.in_arena = true};
    int64_t *places = tb_alloc(cases.count, sizeof *places);
    TB_EACH (c, by_column)
        if (tb_map_intern(&columns, results_hash_columns(c, &across), layout.across.count) ==
            layout.across.count)
            TB_PUSH(&layout.across, c);
    for (int i = 0; i < by_row.count; i++) {
        const uint64_t column = results_hash_columns(by_row.items[i], &across);
        uint64_t row = results_hash_columns(by_row.items[i], &layout.labels);
        while (!tb_map_add(&filled, tb_scramble(row) + column))
            row++;
        const int64_t place = tb_map_intern(&rows, row, layout.rows.count);
        if (place == layout.rows.count)
            TB_PUSH(&layout.rows, by_row.items[i]);
        places[i] = place * layout.across.count + tb_map_get(&columns, column);
    }
    layout.cells = tb_alloc((int64_t)layout.rows.count * layout.across.count, sizeof(void *));
    for (int i = 0; i < by_row.count; i++)
        layout.cells[places[i]] = by_row.items[i];
    if (layout.across.count > 1 && (int64_t)layout.rows.count * layout.rows.count <= MAX_PAIRS)
        share_rows(&layout);
    return layout;
}
