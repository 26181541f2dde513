// Chooses a design, and takes the columns through it batch by batch.
#include "gpu/phylo/backend.h"
#include "gpu/phylo/piece_walk.h"
#include "gpu/phylo/walk_design.h"
#include "gpu/runtime/device.h"

double phylo_room_for(const phylo_job *job, int resident_columns) {
    const int64_t columns = tb_round_up(job->problem.patterns, PHYLO_BLOCK_COLUMNS);
    return (double)gpu_opened()->multiprocessors * resident_columns /
           (double)(columns * job->categories);
}

// Enough to fill the card three times, which evens out their lengths. Where the columns half fill
// it already, the trunk of a small tree costs more than the side segments save.
int phylo_ways_for(const phylo_job *job, double room) {
    return room < 2 && job->problem.taxa < 256 ? 1 : (int)(3 * room);
}

// The one that walks whole segments. That of four states takes no bundles.
static const phylo_design *segment_design(const phylo_job *job) {
    if (job->problem.states > 4)
        return &phylo_tensor_design;
    return job->first_categories ? NULL : &phylo_thread_design;
}

static phylo_split choose_split(const phylo_job *job) {
    return segment_design(job) ? segment_design(job)->split(job) : (phylo_split){0};
}

// Pieces do more work than segments, but none of it waits. The costs are roughly an H200's, in
// microseconds: of a step that waits for the one before, and of a step of 32 columns on a full
// multiprocessor.
static bool pieces_pay(const phylo_job *job) {
    static const struct {
        double waiting, in_segment, in_piece;
    } costs[] = {{1.05, 0.09, 0.13}, {1.3, 0.22, 0.22}, {1.3, 0.22, 0.4}};
    const phylo_segments *segments = &job->plan.segments;
    const int kind = job->problem.states <= 4 ? 0 : (job->problem.states - 3) / 2;
    const int side_steps = segments->starts[segments->count - 1], steps = job->plan.steps;
    const double warps = 1 / phylo_room_for(job, PHYLO_THREAD_TILE);
    const double busy = warps * costs[kind].in_segment, waiting = costs[kind].waiting;
    const double further_launches = 6;
    double in_segments = (steps - side_steps) * fmax(waiting, busy);
    if (segments->count > 1)
        in_segments += further_launches + fmax(segments->starts[1] * waiting, side_steps * busy);
    return steps * warps * costs[kind].in_piece < in_segments;
}

static const phylo_design *design_for(const phylo_job *job) {
    const bool are_few = job->problem.states <= PHYLO_MAX_PIECE_STATES;
    return !segment_design(job) || (are_few && pieces_pay(job)) ? &phylo_piece_design
                                                                : segment_design(job);
}

static int64_t count_partials(const phylo_walk *walk) {
    const int64_t sums = walk->gradient ? walk->taxa + walk->steps : 1;
    return sums * walk->categories * (walk->capacity / walk->tile);
}

tb_status phylo_take_batch(const tb_context *context, phylo_walk_engine *e, double bytes,
                           int64_t max_capacity) {
    phylo_walk *walk = &e->walk;
    const double sums = walk->gradient ? walk->taxa + walk->steps : 1;
    bytes += 8 * sums / walk->tile + 8 + 4 * walk->segments.count;
    walk->capacity = phylo_common_batch(&e->common, bytes * walk->categories, PHYLO_BLOCK_COLUMNS);
    if (walk->capacity > max_capacity)
        walk->capacity = max_capacity / PHYLO_BLOCK_COLUMNS * PHYLO_BLOCK_COLUMNS;
    const int64_t threads = walk->capacity * walk->categories;
    TB_TRY(tb_pool_take(context->device, threads, sizeof(double), &walk->roots));
    TB_TRY(tb_pool_take(context->device, threads * walk->segments.count, sizeof(int32_t),
                        &walk->exponents));
    return tb_pool_take(context->device, count_partials(walk), sizeof(double), &walk->partials);
}

tb_status phylo_take_matrices(const tb_context *context, phylo_walk_engine *e,
                              phylo_table *matrices, phylo_table *rates) {
    const phylo_job *job = e->common.job;
    TB_TRY(phylo_common_open(context, &e->common));
    matrices->category_stride = (int64_t)(matrices->edges + 1) * matrices->entries;
    TB_TRY(tb_pool_take(context->device, matrices->category_stride * job->series.categories,
                        tb_precision_bytes(matrices->precision), &matrices->data));
    TB_TRY(phylo_table_add_root(context, job, matrices));
    TB_TRY(phylo_table_of_rates(context, job, rates));
    e->walk.matrices = matrices->data;
    e->walk.matrix_entries = matrices->entries;
    e->walk.matrix_stride = matrices->category_stride;
    e->walk.rate_matrices = rates->data;
    return TB_OK;
}

phylo_walk phylo_segments_of(const phylo_walk *batch, bool trunk) {
    phylo_walk part = *batch;
    part.first_segment = trunk ? batch->segments.count - 1 : 0;
    part.launched_segments = trunk ? 1 : batch->segments.count - 1;
    return part;
}

static tb_status prepare(const tb_context *context, const phylo_job *job, void *state) {
    phylo_walk_engine *e = state;
    e->common.job = job;
    e->design = design_for(job);
    e->walk = (phylo_walk){
        .gradient = job->settings.gradient,
        .single = job->settings.precision == TB_SINGLE,
        .taxa = job->plan.taxa,
        .steps = job->plan.steps,
        .slots = job->plan.slots,
        .categories = job->categories,
        .tile = e->design->tile,
        .segments = job->plan.segments,
        .patterns = job->problem.patterns,
        .padded_patterns = tb_round_up(job->problem.patterns, PHYLO_BLOCK_COLUMNS),
    };
    if (job->first_categories)
        TB_TRY(tb_device_copy(context, job->first_categories,
                              e->walk.patterns / PHYLO_BLOCK_COLUMNS, sizeof(int32_t),
                              &e->walk.first_categories));
    tb_pool scratch = {0};
    const tb_status status = e->design->prepare(context, e, &scratch);
    tb_pool_release(&scratch);
    return status == TB_OK ? phylo_common_mixture(context, &e->common, &e->mixture) : status;
}

static tb_status queue_batch(const tb_context *context, const phylo_walk_engine *e,
                             const phylo_walk *walk) {
    tb_mark(context, "post_order");
    TB_TRY(e->design->queue_pass(context, e, walk, false));
    tb_mark(context, "root");
    TB_TRY(phylo_launch_mixture(context, walk, &e->mixture, e->common.columns));
    if (walk->gradient) {
        tb_mark(context, "pre_order");
        TB_TRY(e->design->queue_pass(context, e, walk, true));
    }
    tb_mark(context, "reduction");
    return phylo_launch_sums(context, walk, &e->common);
}

// A walk by class writes fewer partial sums than one for the terms does, and needs the rest zero.
static tb_status evaluate(const tb_context *context, void *state, const double *lengths,
                          double *sums, double *terms) {
    const phylo_walk_engine *e = state;
    phylo_walk walk = e->walk;
    walk.terms = terms;
    TB_TRY(phylo_common_begin(context, &e->common, lengths));
    for (; walk.first < walk.patterns; walk.first += walk.capacity) {
        const int64_t left = walk.padded_patterns - walk.first;
        walk.columns = left < walk.capacity ? left : walk.capacity;
        TB_TRY(queue_batch(context, e, &walk));
    }
    TB_TRY(phylo_common_end(context, &e->common, sums));
    const size_t bytes = (size_t)count_partials(&walk) * sizeof(double);
    return terms ? tb_device_memory(context)->fill(walk.partials, 0, bytes) : TB_OK;
}

const phylo_backend phylo_gpu_backend = {
    .engine_bytes = sizeof(phylo_walk_engine),
    .wide = &phylo_gpu_wide_backend,
    .bundle_columns = PHYLO_BLOCK_COLUMNS,
    .split = choose_split,
    .prepare = prepare,
    .poison = phylo_common_poison,
    .evaluate = evaluate,
    .columns = phylo_common_columns,
};
