// The host's side of the whole-tree walks: the buffers, and the launches for a batch of columns.
#include "core/phylo/codes.h"
#include "gpu/phylo/backend.h"
#include "gpu/phylo/walk.h"
#include "gpu/phylo/walk_tables.h"
#include "gpu/runtime/device.h"

typedef struct {
    phylo_common_buffers common;
    phylo_walk walk;
    phylo_mixture mixture;
} engine;

enum { TIPS, MATRICES };

// Enough to fill the card three times, which evens out their lengths. Where the columns half fill
// it already, the trunk of a small tree costs more than the side segments save.
static int count_ways(const phylo_problem *problem, int categories) {
    const int groups = phylo_groups_for(problem->states);
    const int resident =
        groups == 1 ? phylo_resident_thread_columns() : phylo_resident_tensor_columns(groups);
    const double room = (double)gpu_opened()->multiprocessors * resident /
                        (double)(tb_round_up(problem->patterns, PHYLO_BLOCK_COLUMNS) * categories);
    return room < 2 && problem->taxa < 256 ? 1 : (int)(3 * room);
}

// `classes` is filled in for the walk of four states, and otherwise NULL.
static tb_status upload_codes(const tb_context *context, engine *e, tb_pool *scratch,
                              int32_t *classes) {
    phylo_walk *walk = &e->walk;
    uint8_t *codes = NULL;
    TB_TRY(tb_pool_take(scratch, walk->steps * walk->padded_patterns, 2, &codes));
    phylo_tips_by_step(e->common.job, walk->padded_patterns, codes);
    if (classes)
        phylo_add_classes(e->common.job, walk->padded_patterns, codes, classes);
    return tb_device_copy(context, codes, walk->steps * walk->padded_patterns, 2, &walk->codes);
}

// Settles the batch, given the vectors that each column and category needs.
static tb_status take_batch(const tb_context *context, engine *e, int64_t vectors, int tile) {
    phylo_walk *walk = &e->walk;
    const int64_t sums = walk->gradient ? walk->taxa + walk->steps : 1;
    const double vector_bytes = 4.0 * walk->groups * (walk->single ? 4 : 8);
    const double bytes =
        (double)vectors * vector_bytes + 8.0 * (double)sums / tile + 8 + 4 * walk->segments.count;
    walk->capacity = phylo_common_batch(&e->common, bytes * walk->categories, tile);
    const int64_t max_capacity = (INT64_C(1) << 30) / (vectors + 8) / tile * tile;
    if (walk->groups == 1 && walk->capacity > max_capacity)
        walk->capacity = max_capacity;
    const int64_t threads = walk->capacity * walk->categories;
    TB_TRY(tb_pool_take(context->device, threads, sizeof(double), &walk->roots));
    TB_TRY(tb_pool_take(context->device, threads * walk->segments.count, sizeof(int32_t),
                        &walk->exponents));
    return tb_pool_take(context->device, sums * threads / tile, sizeof(double), &walk->partials);
}

// A category's vectors are the tips' tables, the tables of classes, and then whole messages in the
// order in which the upward pass writes them. Returns their number.
static int64_t find_places(const engine *e, const int32_t *classes, int64_t class_rows,
                           phylo_places *places) {
    const phylo_job *job = e->common.job;
    const int symbols = job->problem.symbols;
    int64_t next_row = (int64_t)job->plan.taxa * symbols;
    int64_t next_whole = tb_round_up(next_row + class_rows, PHYLO_THREAD_TILE);
    for (int s = 0; s < job->plan.steps; s++) {
        places[s].far_slot = job->plan.step[s].far_slot;
        places[s].own_slot = job->plan.step[s].own_slot;
        for (int side = 0; side < 2; side++) {
            const int edge = side ? job->plan.step[s].far : job->plan.step[s].near;
            int32_t *place = side ? &places[s].far : &places[s].near;
            if (edge < job->plan.taxa) {
                *place = PHYLO_TABLE + edge * symbols;
            } else if (job->settings.gradient) {
                *place = (int32_t)(classes[edge] ? PHYLO_TABLE + next_row : next_whole);
                next_row += classes[edge];
                next_whole += classes[edge] ? 0 : e->walk.capacity;
            }
        }
    }
    return next_whole;
}

static tb_status prepare_threads(const tb_context *context, engine *e, tb_pool *scratch) {
    const phylo_plan *plan = &e->common.job->plan;
    phylo_table *tips = &e->common.tables[TIPS];
    int32_t *classes = NULL;
    phylo_places *places = NULL;
    TB_TRY(tb_pool_take(scratch, plan->edges, sizeof *classes, &classes));
    TB_TRY(tb_pool_take(scratch, plan->steps, sizeof *places, &places));
    TB_TRY(upload_codes(context, e, scratch, e->walk.gradient ? classes : NULL));
    int64_t class_rows = 0, whole = 0;
    for (int edge = plan->taxa; edge < plan->edges && e->walk.gradient; edge++) {
        class_rows += classes[edge];
        whole += classes[edge] == 0;
    }
    TB_TRY(take_batch(context, e, whole + plan->handovers, PHYLO_THREAD_TILE));
    TB_TRY(tb_device_copy(context, plan->step, plan->steps, sizeof *plan->step, &e->walk.step));
    TB_TRY(tb_pool_take(context->device, plan->handovers * e->walk.capacity * e->walk.categories,
                        4 * tb_precision_bytes(tips->precision), &e->walk.stack));
    tips->category_stride = 4 * find_places(e, classes, class_rows, places);
    TB_TRY(tb_pool_take(context->device, tips->category_stride * e->walk.categories,
                        tb_precision_bytes(tips->precision), &tips->data));
    e->walk.messages = tips->data;
    return tb_device_copy(context, places, plan->steps, sizeof *places, &e->walk.places);
}

// The hand-overs come first, and then each segment's stack.
static int32_t slot_among_all(const phylo_plan *plan, int segment, int32_t slot) {
    if (slot < 0)
        return slot;
    return slot < plan->slots ? plan->handovers + segment * plan->slots + slot : slot - plan->slots;
}

static tb_status upload_tensor_steps(const tb_context *context, engine *e, tb_pool *scratch) {
    const phylo_plan *plan = &e->common.job->plan;
    phylo_step *steps = NULL;
    TB_TRY(tb_pool_take(scratch, plan->steps, sizeof *steps, &steps));
    for (int s = 0, segment = 0; s < plan->steps; s++) {
        const phylo_step old = plan->step[s];
        segment += s == plan->segments.starts[segment + 1];
        steps[s] = (phylo_step){old.near, old.far, slot_among_all(plan, segment, old.far_slot),
                                slot_among_all(plan, segment, old.own_slot)};
        if (old.near < plan->taxa)
            steps[s].far_slot = s > 0 ? steps[s - 1].own_slot : 0;
    }
    return tb_device_copy(context, steps, plan->steps, sizeof *steps, &e->walk.step);
}

static tb_status prepare_tensors(const tb_context *context, engine *e, tb_pool *scratch) {
    phylo_walk *walk = &e->walk;
    phylo_table *tips = &e->common.tables[TIPS];
    const size_t bytes = tb_precision_bytes(tips->precision);
    const int64_t messages = walk->gradient ? walk->steps : 0;
    TB_TRY(upload_codes(context, e, scratch, NULL));
    TB_TRY(upload_tensor_steps(context, e, scratch));
    // The last step down reads a slot that it does not use.
    const int64_t slots =
        walk->slots > 0 ? e->common.job->plan.handovers + walk->segments.count * walk->slots : 1;
    TB_TRY(take_batch(context, e, messages + slots, PHYLO_TENSOR_TILE));
    const int64_t reals = walk->capacity * walk->categories * 4 * walk->groups;
    TB_TRY(tb_pool_take(context->device, messages * reals, bytes, &walk->messages));
    TB_TRY(tb_pool_take(context->device, slots * reals, bytes, &walk->stack));
    tips->category_stride = (int64_t)tips->edges * tips->entries;
    return tb_pool_take(context->device, tips->category_stride * walk->categories, bytes,
                        &tips->data);
}

static tb_status prepare_matrices(const tb_context *context, engine *e, phylo_table *rates) {
    phylo_table *matrices = &e->common.tables[MATRICES];
    matrices->category_stride = (int64_t)e->walk.steps * matrices->entries;
    TB_TRY(tb_pool_take(context->device, matrices->category_stride * e->walk.categories,
                        tb_precision_bytes(matrices->precision), &matrices->data));
    TB_TRY(phylo_table_add_root(context, e->common.job, matrices));
    TB_TRY(phylo_table_of_rates(context, e->common.job, rates));
    e->walk.matrices = matrices->data;
    e->walk.matrix_entries = matrices->entries;
    e->walk.matrix_stride = matrices->category_stride;
    e->walk.rate_matrices = rates->data;
    return TB_OK;
}

static tb_status prepare(const tb_context *context, const phylo_job *job, void *state) {
    engine *e = state;
    const int groups = phylo_groups_for(job->problem.states);
    phylo_walk_tables tables = phylo_walk_tables_for(job, groups);
    e->common = (phylo_common_buffers){
        .job = job, .table_count = 2, .tables = {tables.tips, tables.matrices}};
    e->walk = (phylo_walk){
        .gradient = job->settings.gradient,
        .single = job->settings.precision == TB_SINGLE,
        .taxa = job->plan.taxa,
        .steps = job->plan.steps,
        .slots = job->plan.slots,
        .segments = job->plan.segments,
        .categories = job->series.categories,
        .patterns = job->problem.patterns,
        .padded_patterns =
            tb_round_up(job->problem.patterns, groups == 1 ? PHYLO_THREAD_TILE : PHYLO_TENSOR_TILE),
        .groups = groups,
    };
    TB_TRY(phylo_common_open(context, &e->common));
    TB_TRY(phylo_common_mixture(context, &e->common, &e->mixture));
    TB_TRY(prepare_matrices(context, e, &tables.rate_matrices));
    tb_pool scratch = {0};
    const tb_status status =
        (groups == 1 ? prepare_threads : prepare_tensors)(context, e, &scratch);
    tb_pool_release(&scratch);
    e->walk.tips = e->common.tables[TIPS].data;
    e->walk.tip_entries = e->common.tables[TIPS].entries;
    e->walk.tip_stride = e->common.tables[TIPS].category_stride;
    return status;
}

static tb_status queue_segments(const tb_context *context, phylo_walk walk, int first, int count,
                                bool downward) {
    walk.first_segment = first;
    walk.launched_segments = count;
    if (count == 0)
        return TB_OK;
    return (walk.groups == 1 ? phylo_launch_threads : phylo_launch_tensors)(context, &walk,
                                                                            downward);
}

static tb_status queue_batch(const tb_context *context, const engine *e, const phylo_walk *walk) {
    const int trunk = walk->segments.count - 1;
    tb_mark(context, "post_order");
    TB_TRY(queue_segments(context, *walk, 0, trunk, false));
    TB_TRY(queue_segments(context, *walk, trunk, 1, false));
    tb_mark(context, "root");
    TB_TRY(phylo_launch_mixture(context, walk, &e->mixture, e->common.columns));
    if (walk->gradient) {
        tb_mark(context, "pre_order");
        TB_TRY(queue_segments(context, *walk, trunk, 1, true));
        TB_TRY(queue_segments(context, *walk, 0, trunk, true));
    }
    tb_mark(context, "reduction");
    return phylo_launch_sums(context, walk, &e->common);
}

static tb_status evaluate(const tb_context *context, void *state, const double *lengths,
                          double *sums, double *terms) {
    const engine *e = state;
    phylo_walk walk = e->walk;
    walk.terms = terms;
    TB_TRY(phylo_common_begin(context, &e->common, lengths));
    for (; walk.first < walk.patterns; walk.first += walk.capacity) {
        const int64_t left = walk.padded_patterns - walk.first;
        walk.columns = left < walk.capacity ? left : walk.capacity;
        TB_TRY(queue_batch(context, e, &walk));
    }
    return phylo_common_end(context, &e->common, sums);
}

const phylo_backend phylo_gpu_backend = {
    .engine_bytes = sizeof(engine),
    .wide = &phylo_gpu_wide_backend,
    .ways = count_ways,
    .prepare = prepare,
    .poison = phylo_common_poison,
    .evaluate = evaluate,
    .columns = phylo_common_columns,
};
