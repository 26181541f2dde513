// The host's side of the walks on the tensor cores.
#include "core/phylo/codes.h"
#include "core/phylo/repeats.h"
#include "gpu/phylo/tensor_tables.h"
#include "gpu/phylo/walk_design.h"
#include "gpu/runtime/device.h"

enum { TIPS, MATRICES };

// The most that one warp can hold.
enum { MAX_WARP_GROUPS = 16 };

// What differs between the walk by column and the one by class. The former stays beside the latter,
// for each column's terms.
typedef struct {
    phylo_step *step;
    int32_t *near_slots;
    uint16_t *codes;
} route;

typedef struct {
    route by_column, by_class; // On the device.
    phylo_repeat_walk repeats;
} routes;

// The fewest that a kernel is compiled for and that hold the states.
static int groups_for(int states) {
    if (states <= 8)
        return 2;
    if (states <= 32)
        return states <= 20 ? 5 : 8;
    return states <= 64 ? 16 : (int)tb_round_up(states, 16) / 4;
}

// Sliced, a step takes less time but more work, which pays while all blocks fit the card so often.
static bool slices_pay(int groups, int64_t columns, int categories, int turns) {
    const int64_t resident = (int64_t)gpu_opened()->multiprocessors * 3 * PHYLO_TENSOR_TILE;
    return groups > MAX_WARP_GROUPS ||
           (groups == MAX_WARP_GROUPS && columns * categories <= turns * resident);
}

// Blocks of many states run long, so even a few rounds of them are worth evening out.
static phylo_split split(const phylo_job *job) {
    const int groups = groups_for(job->problem.states);
    if (groups > MAX_WARP_GROUPS) {
        const double room = phylo_room_for(job, PHYLO_BLOCK_COLUMNS);
        return (phylo_split){room > 0.25 ? (int)fmax(7, 3 * room) : 1, .cuts_near = true};
    }
    return (phylo_split){
        phylo_ways_for(job, phylo_room_for(job, phylo_resident_tensor_columns(groups))),
        slices_pay(groups, tb_round_up(job->problem.patterns, PHYLO_BLOCK_COLUMNS), job->categories,
                   1)};
}

static tb_status prepare_tables(const tb_context *context, phylo_walk_engine *e) {
    const phylo_job *job = e->common.job;
    phylo_tensor_tables tables = phylo_tensor_tables_for(job, e->walk.groups);
    phylo_table *tips = &e->common.tables[TIPS];
    e->common.table_count = 2;
    e->common.tables[MATRICES] = tables.matrices;
    *tips = tables.tips;
    e->walk.tip_entries = tips->entries;
    e->walk.tip_stride = tips->category_stride = (int64_t)tips->edges * tips->entries;
    TB_TRY(tb_pool_take(context->device, tips->category_stride * job->series.categories,
                        tb_precision_bytes(tips->precision), &tips->data));
    e->walk.tips = tips->data;
    return phylo_take_matrices(context, e, &e->common.tables[MATRICES], &tables.rate_matrices);
}

// The hand-overs come first, and then each segment's stack.
static int32_t slot_among_all(const phylo_plan *plan, int segment, int32_t slot) {
    if (slot < 0)
        return slot;
    return slot < plan->slots ? plan->handovers + segment * plan->slots + slot : slot - plan->slots;
}

// The last step down reads a slot that it does not use.
static int count_slots(const phylo_plan *plan) {
    return plan->slots > 0 ? plan->handovers + plan->segments.count * plan->slots : 1;
}

static tb_status make_route(const phylo_walk_engine *e, tb_pool *pool, route *made) {
    const phylo_plan *plan = &e->common.job->plan;
    TB_TRY(tb_pool_take(pool, plan->steps, sizeof *made->step, &made->step));
    TB_TRY(tb_pool_take(pool, plan->steps, sizeof *made->near_slots, &made->near_slots));
    TB_TRY(tb_pool_take(pool, plan->steps * e->walk.padded_patterns, 2, &made->codes));
    phylo_tips_by_step(e->common.job, e->walk.padded_patterns, (uint8_t *)made->codes);
    phylo_step *steps = made->step;
    for (int s = 0, segment = 0; s < plan->steps; s++) {
        const phylo_step old = plan->step[s];
        segment += s == plan->segments.starts[segment + 1];
        steps[s] = (phylo_step){old.near, old.far, slot_among_all(plan, segment, old.far_slot),
                                slot_among_all(plan, segment, old.own_slot)};
        made->near_slots[s] = old.near < plan->taxa ? -1 : steps[old.near - plan->taxa].own_slot;
        if (old.near < plan->taxa)
            steps[s].far_slot = s > 0 ? steps[s - 1].own_slot : 0;
    }
    return TB_OK;
}

static tb_status upload_route(const tb_context *context, const phylo_walk *walk, const route *from,
                              route *to) {
    TB_TRY(tb_device_copy(context, from->step, walk->steps, sizeof *to->step, &to->step));
    TB_TRY(
        tb_device_copy(context, from->near_slots, walk->steps, sizeof(int32_t), &to->near_slots));
    return tb_device_copy(context, from->codes, walk->steps * walk->padded_patterns, 2, &to->codes);
}

// The hand-overs cost passes of their own, so the side segments must lose half of their work.
static bool repeats_pay(const phylo_plan *plan, const phylo_repeats *repeats, int64_t patterns) {
    const int32_t *starts = plan->segments.starts;
    int64_t saved = 0;
    for (int side = 0; side < plan->segments.count - 1; side++)
        saved += (starts[side + 1] - starts[side]) *
                 (patterns - 2 * tb_round_up(repeats->counts[side], PHYLO_BLOCK_COLUMNS));
    return saved > 0;
}

static void point_at_copy(const phylo_plan *plan, int32_t *edge, int32_t *slot) {
    if (*edge >= plan->taxa && *slot >= 0 && *slot < plan->handovers) {
        *edge = plan->taxa + plan->steps + *slot;
        *slot += count_slots(plan);
    }
}

// Also points the trunk's steps at the copies of the hand-overs.
static void list_handovers(const phylo_plan *plan, const route *way, phylo_handover *handovers) {
    for (int s = 0, segment = 0; s < plan->steps; s++) {
        const int own = plan->step[s].own_slot - plan->slots;
        segment += s == plan->segments.starts[segment + 1];
        if (own >= 0)
            handovers[own] =
                (phylo_handover){s, segment, s + 1 == plan->segments.starts[segment + 1]};
        point_at_copy(plan, &way->step[s].near, &way->near_slots[s]);
        point_at_copy(plan, &way->step[s].far, &way->step[s].far_slot);
    }
}

static tb_status upload_repeats(const tb_context *context, const phylo_walk *walk,
                                const phylo_repeats *repeats, phylo_repeat_walk *own) {
    const int64_t sides = walk->segments.count - 1, columns = walk->capacity;
    const size_t plane_bytes = walk->gradient ? columns * walk->categories * sizeof(double) : 0;
    for (int side = 0; side < sides; side++) {
        own->columns[side] = (int32_t)tb_round_up(repeats->counts[side], PHYLO_BLOCK_COLUMNS);
        own->max_columns = (int32_t)fmax(own->max_columns, own->columns[side]);
    }
    TB_TRY(
        tb_device_copy(context, repeats->classes, sides * columns, sizeof(int32_t), &own->classes));
    TB_TRY(
        tb_device_copy(context, repeats->members, sides * columns, sizeof(int32_t), &own->members));
    TB_TRY(tb_device_copy(context, repeats->starts, sides * (columns + 1), sizeof(int32_t),
                          &own->starts));
    TB_TRY(tb_pool_take(context->device, sides, plane_bytes, &own->weights));
    return tb_pool_take(context->device, own->handover_count, plane_bytes, &own->factors);
}

// Turns the walk by column into one by class, if that pays.
static tb_status prepare_classes(const tb_context *context, phylo_walk_engine *e, const route *way,
                                 tb_pool *scratch) {
    const phylo_plan *plan = &e->common.job->plan;
    const phylo_walk *walk = &e->walk;
    routes *own = e->own;
    phylo_repeats repeats;
    phylo_handover *handovers = NULL;
    if (plan->handovers == 0 || walk->first_categories || walk->capacity < walk->padded_patterns)
        return TB_OK;
    TB_TRY(phylo_repeats_find(plan, way->codes, walk->patterns, walk->capacity, scratch, &repeats));
    if (!repeats_pay(plan, &repeats, walk->padded_patterns))
        return TB_OK;
    TB_TRY(tb_pool_take(scratch, plan->handovers, sizeof *handovers, &handovers));
    list_handovers(plan, way, handovers);
    phylo_repeats_drop(plan, &repeats, walk->capacity, way->codes);
    own->repeats =
        (phylo_repeat_walk){.handover_count = plan->handovers, .first_slot = count_slots(plan)};
    TB_TRY(tb_device_copy(context, handovers, plan->handovers, sizeof *handovers,
                          &own->repeats.handovers));
    TB_TRY(upload_route(context, walk, way, &own->by_class));
    return upload_repeats(context, walk, &repeats, &own->repeats);
}

// `copies` counts the hand-overs that the trunk has copies of.
static tb_status take_vectors(const tb_context *context, phylo_walk_engine *e, int copies) {
    phylo_walk *walk = &e->walk;
    const int64_t bytes =
        walk->capacity * walk->categories * 4 * walk->groups * (walk->single ? 4 : 8);
    TB_TRY(tb_pool_take(context->device, walk->gradient ? walk->steps + copies : 0, bytes,
                        &walk->messages));
    return tb_pool_take(context->device, count_slots(&e->common.job->plan) + copies, bytes,
                        &walk->stack);
}

static tb_status prepare(const tb_context *context, phylo_walk_engine *e, tb_pool *scratch) {
    const phylo_plan *plan = &e->common.job->plan;
    phylo_walk *walk = &e->walk;
    route way;
    routes *own = NULL;
    walk->groups = groups_for(e->common.job->problem.states);
    TB_TRY(tb_pool_take(context->host, 1, sizeof *own, &own));
    e->own = own;
    TB_TRY(prepare_tables(context, e));
    TB_TRY(make_route(e, scratch, &way));
    TB_TRY(upload_route(context, walk, &way, &own->by_column));
    const double vectors =
        (walk->gradient ? walk->steps : 0) + count_slots(plan) + 2 * plan->handovers;
    TB_TRY(phylo_take_batch(context, e, vectors * 4 * walk->groups * (walk->single ? 4 : 8),
                            INT32_MAX));
    TB_TRY(prepare_classes(context, e, &way, scratch));
    return take_vectors(context, e, own->repeats.handover_count);
}

static tb_status queue_segments(const tb_context *context, const phylo_walk *batch, bool trunk,
                                bool downward) {
    const phylo_walk part = phylo_segments_of(batch, trunk);
    int64_t columns = 0;
    for (int i = 0; i < part.launched_segments; i++)
        columns += !trunk && part.repeats.classes ? part.repeats.columns[i] : part.columns;
    if (columns == 0)
        return TB_OK;
    return slices_pay(part.groups, columns, part.categories, trunk ? 1 : 2)
               ? phylo_launch_slices(context, &part, downward)
               : phylo_launch_tensors(context, &part, downward);
}

static tb_status queue_pass(const tb_context *context, const phylo_walk_engine *e,
                            const phylo_walk *batch, bool downward) {
    const routes *own = e->own;
    phylo_walk walk = *batch;
    if (!walk.terms)
        walk.repeats = own->repeats;
    const route *way = walk.repeats.classes ? &own->by_class : &own->by_column;
    walk.step = way->step;
    walk.near_slots = way->near_slots;
    walk.codes = (const uint8_t *)way->codes;
    TB_TRY(queue_segments(context, &walk, downward, downward));
    if (walk.repeats.classes)
        TB_TRY(phylo_launch_handovers(context, &walk, downward));
    return queue_segments(context, &walk, !downward, downward);
}

const phylo_design phylo_tensor_design = {PHYLO_TENSOR_TILE, split, prepare, queue_pass};
