#include "gpu/phylo/piece_tasks.h"

#include <stdlib.h>

enum { LANES = PHYLO_TASK_ITEMS };

// A task on the host, with the items that its lines are made from.
typedef struct {
    phylo_columns columns;
    const int32_t *starts, *members;
} task_source;

typedef struct {
    int count;
    int32_t lines;
    phylo_piece_task *task;
    task_source *source;
} task_list;

typedef struct {
    const phylo_pieces *pieces;
    const phylo_piece_walk *own;
    phylo_walk *walk;
    uint8_t allowed[PHYLO_MAX_SYMBOLS]; // A bit for each state.
    int32_t *classes, *keys;            // [piece][column]
    int32_t *class_rows;
    int32_t *tiles; // [piece]
    task_list contracting, expanding;
} builder;

// Where a piece's row of those arrays has the first of these columns.
static int64_t place_of(const builder *b, int k, const phylo_columns *columns) {
    return (int64_t)k * b->walk->columns + columns->first - b->walk->first;
}

// A key holds the symbols of four tips.
static void classify_by_own_tips(const builder *b, int k, const phylo_columns *columns) {
    const phylo_piece *piece = &b->pieces->piece[k];
    const int32_t *taxa = b->pieces->matrix_edges + piece->first_matrix;
    int32_t *keys = b->keys + place_of(b, k, columns);
    for (int t = 0; t < piece->tips; t++) {
        const uint8_t *symbols = phylo_symbols(columns, taxa[t]);
        for (int32_t c = 0; c < columns->count; c++)
            keys[c] = (int32_t)((uint32_t)keys[c] << 8 | symbols[c]);
        if (t % 4 == 3 || t == piece->tips - 1)
            phylo_refine(b->classes + place_of(b, k, columns), keys, columns->count);
    }
}

// With `lists_members`, a task gets as many further lines as its first item has members.
static void add_tasks(task_list *list, phylo_piece_task task, const phylo_columns *columns,
                      const phylo_items *items, int rows_of_item, bool lists_members) {
    for (int32_t first = 0; first < items->count; first += LANES) {
        const int32_t *starts = items->starts + first;
        task.items = items->count - first < LANES ? items->count - first : LANES;
        task.first_line = list->lines;
        task.lines = task.piece.steps + (lists_members ? starts[1] - starts[0] : 0);
        list->source[list->count] = (task_source){*columns, starts, items->members};
        list->task[list->count++] = task;
        list->lines += task.lines;
        task.first_row += LANES * rows_of_item;
        task.tile++;
    }
}

static phylo_piece_task first_task(const builder *b, int k, const phylo_columns *columns) {
    return (phylo_piece_task){b->pieces->piece[k], k, phylo_first_category(columns),
                              .first_row = b->walk->rows, .tile = b->tiles[k]};
}

static tb_status add_contraction(builder *b, int k, const phylo_columns *columns, tb_pool *pool) {
    const int rows = b->pieces->piece[k].inputs[0] < 0 ? 1 : b->own->padded_states;
    const int64_t place = place_of(b, k, columns);
    phylo_items items;
    TB_TRY(phylo_items_make(b->classes + place, columns->count, columns->count, pool, &items));
    add_tasks(&b->contracting, first_task(b, k, columns), columns, &items, rows, false);
    for (int32_t i = 0; i < items.count; i++, b->walk->rows += rows)
        for (int32_t m = items.starts[i]; m < items.starts[i + 1]; m++)
            b->class_rows[(place_of(b, 0, columns) + items.members[m]) * b->pieces->count + k] =
                b->walk->rows;
    return TB_OK;
}

// The classes of the piece's own tips become those of all the tips below it.
static tb_status add_expansion(builder *b, int k, const phylo_columns *columns, tb_pool *pool) {
    const int32_t *inputs = b->pieces->piece[k].inputs;
    int32_t *classes = b->classes + place_of(b, k, columns);
    for (int i = 0; i < 2 && inputs[i] >= 0; i++)
        phylo_refine(classes, b->classes + place_of(b, inputs[i], columns), columns->count);
    phylo_items items;
    TB_TRY(phylo_items_make(classes, columns->count, columns->max_members, pool, &items));
    add_tasks(&b->expanding, first_task(b, k, columns), columns, &items, 0, true);
    b->tiles[k] += (items.count + LANES - 1) / LANES;
    return TB_OK;
}

static tb_status add_partition(builder *b, const phylo_columns *columns, tb_pool *pool) {
#pragma omp parallel for schedule(dynamic) if (columns->count > 1000)
    for (int k = 0; k < b->pieces->count; k++)
        classify_by_own_tips(b, k, columns);
    for (int k = 0; k < b->pieces->count; k++) {
        TB_TRY(add_contraction(b, k, columns, pool));
        if (b->walk->gradient)
            TB_TRY(add_expansion(b, k, columns, pool));
    }
    return TB_OK;
}

static uint32_t code_of(const builder *b, const phylo_columns *columns, int child, int edge,
                        int32_t column, int lane) {
    const int n = b->own->padded_states, bytes = b->walk->single ? 4 : 8;
    const int states = columns->job->problem.states;
    if (child >= 0)
        return phylo_piece_place(n, bytes, child, lane);
    const int symbol = phylo_symbols(columns, edge)[column];
    if (symbol < states)
        return b->own->memory.matrices + (~child * n + symbol) * n * bytes;
    return b->allowed[symbol] == (1 << states) - 1 ? b->own->memory.ones
                                                   : 256U * b->allowed[symbol] + 2 * ~child + 1;
}

// A lane beyond the items walks the first again, for no members.
static void write_lane(const builder *b, const phylo_piece_task *task, const task_source *source,
                       int lane, phylo_line *lines) {
    const phylo_columns *columns = &source->columns;
    const int32_t *start = source->starts + (lane < task->items ? lane : 0);
    const int32_t *members = source->members + *start;
    const int count = lane < task->items ? start[1] - start[0] : 0, steps = task->piece.steps;
    for (int s = 0; s < steps; s++) {
        const phylo_piece_step step = b->pieces->step[task->piece.first_step + s];
        const uint32_t near = code_of(b, columns, step.near, step.near_edge, *members, lane);
        const uint32_t far = step.far_edge < 0
                                 ? b->own->memory.ones
                                 : code_of(b, columns, step.far, step.far_edge, *members, lane);
        lines[s].of[lane] = (int32_t)(near | far << 16);
    }
    for (int m = 0; m < task->lines - steps; m++)
        lines[steps + m].of[lane] = m < count ? (int32_t)place_of(b, 0, columns) + members[m] : -1;
}

static int longer_first(const void *first, const void *second) {
    const phylo_piece_task *a = first, *b = second;
    return a->piece.steps != b->piece.steps ? b->piece.steps - a->piece.steps
                                            : a->first_line - b->first_line;
}

static tb_status upload_tasks(const tb_context *context, const builder *b, const task_list *list,
                              tb_pool *scratch, phylo_piece_tasks *tasks) {
    phylo_line *lines = NULL;
    TB_TRY(tb_pool_take(scratch, list->lines, sizeof *lines, &lines));
#pragma omp parallel for schedule(dynamic, 16)
    for (int i = 0; i < list->count; i++)
        for (int lane = 0; lane < LANES; lane++)
            write_lane(b, &list->task[i], &list->source[i], lane, lines + list->task[i].first_line);
    qsort(list->task, (size_t)list->count, sizeof *list->task, longer_first);
    tasks->count = list->count;
    TB_TRY(tb_device_copy(context, list->task, list->count, sizeof *list->task, &tasks->task));
    return tb_device_copy(context, lines, list->lines, sizeof *lines, &tasks->line);
}

// As much as there would be without any repeats.
static tb_status take_room(const phylo_columns *columns, tb_pool *scratch, builder *b) {
    const int64_t pieces = b->pieces->count;
    int64_t tiles = columns->count / LANES;
    for (int32_t c = 0; c < columns->count; c += phylo_partition_from(columns, c).count)
        tiles++;
    for (int i = 0; i < 2; i++) {
        task_list *list = i ? &b->expanding : &b->contracting;
        TB_TRY(tb_pool_take(scratch, pieces * tiles, sizeof *list->task, &list->task));
        TB_TRY(tb_pool_take(scratch, pieces * tiles, sizeof *list->source, &list->source));
    }
    TB_TRY(tb_pool_take(scratch, pieces * columns->count, sizeof(int32_t), &b->classes));
    TB_TRY(tb_pool_take(scratch, pieces * columns->count, sizeof(int32_t), &b->keys));
    TB_TRY(tb_pool_take(scratch, pieces * columns->count, sizeof(int32_t), &b->class_rows));
    return tb_pool_take(scratch, pieces, sizeof(int32_t), &b->tiles);
}

static void count_partials(const builder *b, int32_t *counts) {
    for (int k = 0; k < b->pieces->count; k++) {
        const phylo_piece *piece = &b->pieces->piece[k];
        const int32_t *edges = b->pieces->matrix_edges + piece->first_matrix;
        for (int i = 0; i < piece->tips + piece->steps; i++)
            counts[edges[i]] = b->tiles[k] * b->walk->categories;
    }
}

tb_status phylo_piece_tasks_make(const tb_context *context, const phylo_pieces *pieces,
                                 const phylo_columns *columns, tb_pool *scratch,
                                 phylo_piece_walk *own, phylo_batch *batch) {
    const phylo_problem *problem = &columns->job->problem;
    builder b = {pieces, own, .walk = &batch->walk};
    for (int i = 0; i < problem->symbols * problem->states; i++)
        b.allowed[i / problem->states] |=
            (uint8_t)(problem->symbol_states[i] << i % problem->states);
    TB_TRY(take_room(columns, scratch, &b));
    for (int32_t c = 0; c < columns->count;) {
        const phylo_columns part = phylo_partition_from(columns, c);
        TB_TRY(add_partition(&b, &part, scratch));
        c += part.count;
    }
    if (batch->walk.gradient)
        count_partials(&b, batch->partial_counts);
    TB_TRY(upload_tasks(context, &b, &b.contracting, scratch, &own->contracting));
    TB_TRY(upload_tasks(context, &b, &b.expanding, scratch, &own->expanding));
    return tb_device_copy(context, b.class_rows, pieces->count, columns->count * sizeof(int32_t),
                          &own->class_rows);
}
