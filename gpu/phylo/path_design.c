// The host's side of the walk over paths.
#include <stdlib.h>

#include "gpu/phylo/path_walk.h"
#include "gpu/phylo/walk_design.h"
#include "gpu/runtime/device.h"

enum { TIPS, MATRICES };

// Of an item. A warp adds them up before it can start on its path.
enum { MAX_MEMBERS = 8 };

typedef struct {
    phylo_path_walk walk;
    int stages;
    phylo_stage *stage;
} path_batch;

// The table's width is its groups.
static phylo_entry both_ways(const phylo_table *table, const phylo_job *job, int index) {
    enum { GROUP = PHYLO_GROUP_STATES };
    const int groups = table->width, block = index / (GROUP * GROUP);
    const int out = block / groups % groups * GROUP + index / GROUP % GROUP;
    const int in = block % groups * GROUP + index % GROUP;
    return block < groups * groups ? (phylo_entry){PHYLO_MATRIX, out, in}
                                   : (phylo_entry){PHYLO_MATRIX, in, out};
}

static phylo_entry downwards(const phylo_table *table, const phylo_job *job, int index) {
    return both_ways(table, job, table->entries + index);
}

static tb_status prepare_tables(const tb_context *context, phylo_walk_engine *e,
                                phylo_path_walk *own) {
    const phylo_job *job = e->common.job;
    const int copies = job->settings.gradient ? 2 : 1, padded = own->groups * PHYLO_GROUP_STATES;
    phylo_table *tips = &e->common.tables[TIPS], *matrices = &e->common.tables[MATRICES];
    phylo_table rates = {.entries = padded * padded,
                         .width = own->groups,
                         .layout = downwards,
                         .precision = TB_DOUBLE};
    e->common.table_count = 2;
    *matrices = (phylo_table){.first_edge = job->plan.taxa,
                              .edges = job->plan.steps - 1,
                              .entries = copies * padded * padded,
                              .width = own->groups,
                              .layout = both_ways,
                              .precision = TB_DOUBLE};
    *tips = (phylo_table){.edges = job->plan.taxa,
                          .entries = copies * job->problem.symbols * own->row_states,
                          .width = own->row_states,
                          .layout = phylo_tips_by_symbol,
                          .precision = job->settings.precision};
    own->tip_entries = tips->entries;
    own->tip_stride = tips->category_stride = (int64_t)tips->edges * tips->entries;
    TB_TRY(tb_pool_take(context->device, tips->category_stride * job->series.categories,
                        tb_precision_bytes(tips->precision), &tips->data));
    own->tips = tips->data;
    return phylo_take_matrices(context, e, matrices, &rates);
}

// The fewest that a kernel is compiled for and that hold the states.
static int groups_for(int states) {
    if (states <= 32)
        return states <= 8 ? 1 : (int)fmax(3, ceil(states / 8.0));
    return states <= 64 ? 8 : (int)tb_round_up(states, 16) / PHYLO_GROUP_STATES;
}

static tb_status prepare(const tb_context *context, phylo_walk_engine *e) {
    const phylo_job *job = e->common.job;
    const int states = job->problem.states;
    phylo_path_walk *own = NULL;
    TB_TRY(tb_pool_take(context->host, 1, sizeof *own, &own));
    own->groups = groups_for(states);
    own->slices = own->groups < 8 ? 1 : own->groups / 2;
    const int padded = own->groups * PHYLO_GROUP_STATES;
    own->row_states = own->slices == 1 && states <= padded - 4 ? padded - 4 : padded;
    e->own = own;
    e->row_bytes = own->row_states * (int)tb_precision_bytes(job->settings.precision);
    e->row_exponents = 2;
    e->max_column_rows = (int64_t)job->plan.steps * (job->settings.gradient ? 2 : 1);
    e->max_members = MAX_MEMBERS;
    return prepare_tables(context, e, own);
}

static int by_stage_and_longer_first(const void *first, const void *second) {
    const phylo_path *a = first, *b = second;
    if (a->stage != b->stage)
        return a->stage - b->stage;
    return a->steps != b->steps ? b->steps - a->steps : a->first_row - b->first_row;
}

// Returns their number. `tasks` may be NULL.
static int list_tasks(const phylo_path *paths, int count, int items, phylo_path_task *tasks) {
    int listed = 0;
    for (const phylo_path *path = paths; path < paths + count; path++)
        for (int32_t first = 0; first < path->items; first += items, listed++)
            if (tasks)
                tasks[listed] = (phylo_path_task){*path, first};
    return listed;
}

// Sliced, a step takes less time but more work, which pays while the card has room to spare.
static bool is_sliced(const phylo_path_walk *own, const phylo_path *paths, int count,
                      int categories) {
    double steps = 0;
    for (int i = 0; i < count; i++)
        steps += (double)paths[i].steps * paths[i].items * categories;
    return own->groups > 8 || (own->groups == 8 && steps < 350.0 * gpu_opened()->multiprocessors);
}

static tb_status plan_stage(const tb_context *context, int categories, const phylo_path_walk *own,
                            const phylo_path *paths, int count, tb_pool *scratch,
                            phylo_stage *stage) {
    stage->is_sliced = is_sliced(own, paths, count, categories);
    const int items = PHYLO_PATH_TILE * (stage->is_sliced ? 1 : PHYLO_BLOCK_TILES);
    phylo_path_task *tasks = NULL;
    stage->tasks = list_tasks(paths, count, items, NULL);
    TB_TRY(tb_pool_take(scratch, stage->tasks, sizeof *tasks, &tasks));
    list_tasks(paths, count, items, tasks);
    return tb_device_copy(context, tasks, stage->tasks, sizeof *tasks, &stage->task);
}

static tb_status plan_stages(const tb_context *context, int categories, const phylo_paths *all,
                             tb_pool *scratch, path_batch *own) {
    qsort(all->path, (size_t)all->count, sizeof *all->path, by_stage_and_longer_first);
    own->stages = all->path[all->count - 1].stage + 1;
    TB_TRY(tb_pool_take(context->host, own->stages, sizeof *own->stage, &own->stage));
    for (int stage = 0, first = 0, end = 0; stage < own->stages; stage++, first = end) {
        while (end < all->count && all->path[end].stage == stage)
            end++;
        TB_TRY(plan_stage(context, categories, &own->walk, all->path + first, end - first, scratch,
                          &own->stage[stage]));
    }
    return TB_OK;
}

static tb_status plan(const tb_context *context, const phylo_walk_engine *e,
                      const phylo_columns *columns, tb_pool *scratch, phylo_batch *batch) {
    phylo_walk *walk = &batch->walk;
    path_batch *own = NULL;
    phylo_paths all;
    TB_TRY(phylo_paths_make(columns, scratch, &all));
    TB_TRY(tb_pool_take(context->host, 1, sizeof *own, &own));
    own->walk = *(const phylo_path_walk *)e->own;
    batch->own = own;
    walk->rows = all.rows;
    const int last = phylo_last_sum(walk);
    for (int edge = 0; edge < last; edge++)
        batch->partial_counts[edge] = all.tiles[edge] * own->walk.slices * walk->categories;
    batch->partial_counts[last] = (columns->count + PHYLO_MIXED_COLUMNS - 1) / PHYLO_MIXED_COLUMNS;
    TB_TRY(tb_device_copy(context, all.step, all.steps, sizeof *all.step, &own->walk.steps));
    TB_TRY(tb_device_copy(context, all.side, all.sides, sizeof *all.side, &own->walk.sides));
    TB_TRY(tb_device_copy(context, all.start, all.starts, sizeof *all.start, &own->walk.starts));
    TB_TRY(tb_pool_take(context->device, columns->count, walk->categories * sizeof(int32_t),
                        &own->walk.root_exponents));
    return plan_stages(context, walk->categories, &all, scratch, own);
}

static tb_status queue(const tb_context *context, const phylo_batch *batch) {
    const path_batch *own = batch->own;
    tb_mark(context, "post_order");
    for (int i = 0; i < own->stages; i++)
        TB_TRY(phylo_launch_stage_up(context, &batch->walk, &own->walk, &own->stage[i]));
    tb_mark(context, "root");
    TB_TRY(phylo_launch_mixture(context, &batch->walk, &own->walk));
    if (!batch->walk.gradient)
        return TB_OK;
    tb_mark(context, "pre_order");
    for (int i = own->stages - 1; i >= 0; i--)
        TB_TRY(phylo_launch_stage_down(context, &batch->walk, &own->walk, &own->stage[i]));
    return TB_OK;
}

const phylo_design phylo_path_design = {prepare, plan, queue};
