#include "core/phylo/paths.h"

#include <string.h>

// The arrays are by edge, and the columns those of one partition.
typedef struct {
    const phylo_plan *plan;
    phylo_columns columns;
    int32_t first_column; // Of those, in the batch.
    int32_t *sizes;       // The steps below it.
    int32_t *counts;      // Of its classes.
    int32_t *classes;     // [step][column], and room for two tips' symbols.
    phylo_paths *paths;
} builder;

static int32_t *classes_at(const builder *b, int edge) {
    return b->classes + (int64_t)(edge - b->plan->taxa) * b->columns.count;
}

// A tip's are its symbols, which go to one of the two spare rows.
static const int32_t *classes_of_child(const builder *b, int edge, int spare) {
    if (edge >= b->plan->taxa)
        return classes_at(b, edge);
    const uint8_t *symbols = phylo_symbols(&b->columns, edge);
    int32_t *classes = classes_at(b, b->plan->edges + 1 + spare);
    for (int32_t c = 0; c < b->columns.count; c++)
        classes[c] = symbols[c];
    return classes;
}

static void find_classes(const builder *b) {
    const int32_t columns = b->columns.count;
    for (int edge = b->plan->taxa; edge <= b->plan->edges; edge++) {
        const phylo_step step = b->plan->step[edge - b->plan->taxa];
        int32_t *own = classes_at(b, edge);
        memcpy(own, classes_of_child(b, step.near, 0), (size_t)columns * sizeof *own);
        b->counts[edge] = b->counts[step.near] == columns
                              ? columns
                              : phylo_refine(own, classes_of_child(b, step.far, 1), columns);
        b->sizes[edge] = b->sizes[step.near] + b->sizes[step.far] + 1;
    }
}

static int32_t tiles_for(int32_t items) {
    return (items + PHYLO_PATH_TILE - 1) / PHYLO_PATH_TILE;
}

// A new path saves items, but its vectors pass through memory, and it may add a stage. By
// measurement, it must save 40% and a tile.
static bool path_goes_on(const builder *b, int edge, int32_t items) {
    const int32_t own = (int32_t)fmax(b->counts[edge], (double)items / b->columns.max_members);
    return edge >= b->plan->taxa && tiles_for(own) + 1 >= 0.6 * tiles_for(items);
}

static int32_t take(int32_t *used, int32_t count) {
    *used += count;
    return *used - count;
}

static void add_step(const builder *b, int edge, int side, int32_t items) {
    phylo_paths *all = b->paths;
    all->step[all->steps++] =
        (phylo_path_step){edge, side, edge < 0 ? 0 : take(&all->tiles[edge], tiles_for(items)),
                          side < b->plan->taxa ? take(&all->tiles[side], tiles_for(items)) : 0};
}

static void list_steps(const builder *b, int edge, phylo_path *path) {
    path->first_step = b->paths->steps;
    do {
        const phylo_step step = b->plan->step[edge - b->plan->taxa];
        const int larger = b->sizes[step.near] >= b->sizes[step.far] ? step.near : step.far;
        add_step(b, edge, step.near + step.far - larger, path->items);
        path->steps++;
        edge = larger;
    } while (path_goes_on(b, edge, path->items));
    add_step(b, -1, edge, path->items);
}

// NOLINTBEGIN(misc-no-recursion): a side has at most half the steps, or far fewer items.
static tb_status add_path(const builder *b, int top, const int32_t *columns, phylo_path *path);

// The parent's items are the members of this path's.
static tb_status add_side_path(const builder *b, int top, const int32_t *columns, tb_pool *scratch,
                               phylo_path *parent, phylo_side_rows *sides) {
    phylo_paths *all = b->paths;
    phylo_items items;
    int32_t *classes = NULL, *own_columns = NULL;
    TB_TRY(tb_pool_take(scratch, parent->items, sizeof *classes, &classes));
    for (int32_t i = 0; i < parent->items; i++)
        classes[i] = classes_at(b, top)[columns[i]];
    TB_TRY(phylo_items_make(classes, parent->items, b->columns.max_members, scratch, &items));
    TB_TRY(tb_pool_take(scratch, items.count, sizeof *own_columns, &own_columns));
    for (int32_t k = 0; k < items.count; k++)
        own_columns[k] = columns[items.members[items.starts[k]]];

    const int32_t first_above =
        take(&all->rows, b->columns.job->settings.gradient ? parent->items : 0);
    phylo_path path = {.items = items.count, .first_start = take(&all->starts, items.count + 1)};
    TB_TRY(add_path(b, top, own_columns, &path));
    for (int32_t k = 0; k <= items.count; k++)
        all->start[path.first_start + k] = first_above + items.starts[k];
    for (int32_t k = 0; k < items.count; k++)
        for (int32_t m = items.starts[k]; m < items.starts[k + 1]; m++)
            sides[items.members[m]] = (phylo_side_rows){path.first_row + k, first_above + m};
    parent->stage = path.stage < parent->stage ? parent->stage : path.stage + 1;
    return TB_OK;
}

static tb_status add_side(const builder *b, int i, const int32_t *columns, phylo_path *path) {
    const int edge = b->paths->step[path->first_step + i].side_edge;
    phylo_side_rows *sides = b->paths->side + path->first_side + i * path->items;
    if (edge < b->plan->taxa) {
        for (int32_t k = 0; k < path->items; k++)
            sides[k].message = phylo_symbols(&b->columns, edge)[columns[k]];
        return TB_OK;
    }
    tb_pool scratch = {0};
    const tb_status status = add_side_path(b, edge, columns, &scratch, path, sides);
    tb_pool_release(&scratch);
    return status;
}

// `columns` has one for each item.
static tb_status add_path(const builder *b, int top, const int32_t *columns, phylo_path *path) {
    phylo_paths *all = b->paths;
    list_steps(b, top, path);
    const int kept = b->columns.job->settings.gradient ? path->steps : 1;
    path->first_category = phylo_first_category(&b->columns);
    path->first_column = b->first_column;
    path->first_row = take(&all->rows, kept * path->items);
    path->first_side = take(&all->sides, (path->steps + 1) * path->items);
    for (int i = 0; i <= path->steps; i++)
        TB_TRY(add_side(b, i, columns, path));
    all->path[all->count++] = *path;
    return TB_OK;
}
// NOLINTEND(misc-no-recursion)

// As much as there would be without any repeats.
static tb_status take_room(const phylo_columns *columns, tb_pool *pool, phylo_paths *all) {
    const phylo_plan *plan = &columns->job->plan;
    int64_t partitions = 0;
    for (int32_t c = 0; c < columns->count; c += phylo_partition_from(columns, c).count)
        partitions++;
    TB_TRY(tb_pool_take(pool, partitions * plan->steps, sizeof *all->path, &all->path));
    TB_TRY(tb_pool_take(pool, partitions * plan->edges, sizeof *all->step, &all->step));
    TB_TRY(tb_pool_take(pool, columns->count, plan->edges * sizeof *all->side, &all->side));
    TB_TRY(tb_pool_take(pool, columns->count + partitions, plan->steps * sizeof *all->start,
                        &all->start));
    return tb_pool_take(pool, plan->edges + 1, sizeof *all->tiles, &all->tiles);
}

static tb_status build(const phylo_columns *columns, tb_pool *scratch, phylo_paths *paths) {
    builder b = {&columns->job->plan, .paths = paths};
    int32_t *every_column = NULL;
    TB_TRY(tb_pool_take(scratch, b.plan->edges + 1, sizeof *b.sizes, &b.sizes));
    TB_TRY(tb_pool_take(scratch, b.plan->edges + 1, sizeof *b.counts, &b.counts));
    TB_TRY(tb_pool_take(scratch, b.plan->steps + 2, columns->count * sizeof(int32_t), &b.classes));
    TB_TRY(tb_pool_take(scratch, columns->count, sizeof *every_column, &every_column));
    for (int32_t c = 0; c < columns->count; c++)
        every_column[c] = c;
    for (; b.first_column < columns->count; b.first_column += b.columns.count) {
        b.columns = phylo_partition_from(columns, b.first_column);
        find_classes(&b);
        TB_TRY(add_path(&b, b.plan->edges, every_column, &(phylo_path){.items = b.columns.count}));
    }
    return TB_OK;
}

tb_status phylo_paths_make(const phylo_columns *columns, tb_pool *pool, phylo_paths *paths) {
    *paths = (phylo_paths){0};
    TB_TRY(take_room(columns, pool, paths));
    tb_pool scratch = {0};
    const tb_status status = build(columns, &scratch, paths);
    tb_pool_release(&scratch);
    return status;
}
