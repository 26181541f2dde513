// Chooses a design, and takes the columns through it batch by batch.
#include "gpu/phylo/backend.h"
#include "gpu/phylo/piece_walk.h"
#include "gpu/phylo/walk_design.h"
#include "gpu/runtime/replay.h"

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
    e->walk.matrix_stride = matrices->category_stride;
    e->walk.rate_matrices = rates->data;
    return TB_OK;
}

// A batch must fit the workspace even if no column repeats. A further limit keeps its counts within
// 32 bits, and the host's memory for planning it under 2 GB.
static int32_t batch_columns(const phylo_walk_engine *e) {
    const phylo_walk *walk = &e->walk;
    const double row_bytes = e->row_bytes + 4.0 * e->row_exponents;
    const double bytes = ((double)e->max_column_rows * row_bytes + walk->edges) * walk->categories +
                         (double)walk->edges * sizeof *walk->partials;
    const int64_t fitting = phylo_common_batch(&e->common, bytes, 32);
    const int64_t countable = (1 << 28) / (e->max_column_rows + walk->edges + walk->categories);
    return (int32_t)(fitting < countable ? fitting : countable);
}

static tb_status plan_batch(const tb_context *context, const phylo_walk_engine *e,
                            const phylo_columns *columns, tb_pool *scratch, phylo_batch *batch) {
    phylo_walk *walk = &batch->walk;
    *walk = e->walk;
    walk->first = columns->first;
    walk->columns = columns->count;
    const int sums = phylo_last_sum(walk) + 1;
    TB_TRY(tb_pool_take(scratch, sums, sizeof(int32_t), &batch->partial_counts));
    TB_TRY(e->design->plan(context, e, columns, scratch, batch));
    for (int i = 0; i < sums; i++)
        walk->max_partials = (int32_t)fmax(walk->max_partials, batch->partial_counts[i]);
    return tb_device_copy(context, batch->partial_counts, sums, sizeof(int32_t),
                          &walk->partial_counts);
}

static tb_status take_buffers(const tb_context *context, const phylo_walk_engine *e,
                              const phylo_schedule *schedule) {
    phylo_walk *first = &schedule->batch->walk;
    int64_t rows = 0, partials = 0;
    for (const phylo_batch *b = schedule->batch; b < schedule->batch + schedule->count; b++) {
        rows = b->walk.rows > rows ? b->walk.rows : rows;
        partials = b->walk.max_partials > partials ? b->walk.max_partials : partials;
    }
    const int64_t vectors = rows * first->categories;
    tb_pool *pool = context->device;
    TB_TRY(tb_pool_take(pool, vectors, (size_t)e->row_bytes, &first->vectors));
    TB_TRY(tb_pool_take(pool, vectors, e->row_exponents * sizeof(int32_t), &first->exponents));
    TB_TRY(tb_pool_take(pool, first->columns, first->categories * sizeof(double), &first->weights));
    TB_TRY(
        tb_pool_take(pool, phylo_last_sum(first) + 1, partials * sizeof(double), &first->partials));
    for (phylo_batch *b = schedule->batch; b < schedule->batch + schedule->count; b++) {
        b->walk.vectors = first->vectors;
        b->walk.exponents = first->exponents;
        b->walk.weights = first->weights;
        b->walk.partials = first->partials;
    }
    return TB_OK;
}

static tb_status plan_batches(const tb_context *context, const phylo_walk_engine *e,
                              phylo_columns columns, phylo_schedule *schedule) {
    const int64_t patterns = e->walk.patterns, each = batch_columns(e);
    schedule->count = (int)((patterns + each - 1) / each);
    TB_TRY(tb_pool_take(context->host, schedule->count, sizeof(phylo_batch), &schedule->batch));
    for (int i = 0; i < schedule->count; i++) {
        columns.first = i * each;
        columns.count = (int32_t)(i + 1 < schedule->count ? each : patterns - columns.first);
        tb_pool scratch = {0};
        const tb_status status = plan_batch(context, e, &columns, &scratch, &schedule->batch[i]);
        tb_pool_release(&scratch);
        TB_TRY(status);
    }
    return take_buffers(context, e, schedule);
}

static tb_status make_schedule(const tb_context *context, const phylo_walk_engine *e,
                               int max_members, phylo_schedule *schedule) {
    const phylo_job *job = e->common.job;
    tb_pool scratch = {0};
    uint8_t *tips = NULL;
    TB_TRY(tb_pool_take(&scratch, job->problem.patterns, (size_t)job->plan.taxa, &tips));
    phylo_tips_by_taxon(&job->problem, job->problem.patterns, tips);
    const tb_status status =
        plan_batches(context, e, (phylo_columns){job, tips, .max_members = max_members}, schedule);
    tb_pool_release(&scratch);
    return status;
}

// Paths wait for every level of the tree, and have larger tables. Pieces do more work for each
// column. The costs are roughly an H200's, in microseconds.
static const phylo_design *design_for(const phylo_job *job) {
    const int states = job->problem.states;
    if (states > PHYLO_MAX_PIECE_STATES || job->settings.walk == PHYLO_BY_PATHS)
        return &phylo_path_design;
    const double steps = (double)job->plan.steps * (double)job->problem.patterns * job->categories;
    const double tables = 1e-3 * job->series.categories * job->plan.edges;
    const double in_paths = 10 + 2.2 * job->plan.levels + tables;
    const double in_pieces = steps * (states <= 4 ? 1.6e-5 : 3e-6 * states * states);
    return in_pieces < in_paths || job->settings.walk == PHYLO_BY_PIECES ? &phylo_piece_design
                                                                         : &phylo_path_design;
}

static tb_status prepare(const tb_context *context, const phylo_job *job, void *state) {
    phylo_walk_engine *e = state;
    e->common.job = job;
    e->design = design_for(job);
    e->walk = (phylo_walk){.gradient = job->settings.gradient,
                           .single = job->settings.precision == TB_SINGLE,
                           .taxa = job->plan.taxa,
                           .edges = job->plan.edges,
                           .categories = job->categories,
                           .patterns = job->problem.patterns};
    if (job->first_categories)
        TB_TRY(tb_device_copy(context, job->first_categories, e->walk.patterns, sizeof(int32_t),
                              &e->walk.first_categories));
    TB_TRY(e->design->prepare(context, e));
    TB_TRY(phylo_common_mixture(context, &e->common, &e->walk.mixture));
    e->walk.log_likelihoods = e->common.columns;
    return make_schedule(context, e, e->max_members, &e->schedule);
}

static tb_status queue_batches(const tb_context *context, const void *engine) {
    const phylo_walk_engine *e = engine;
    for (const phylo_batch *b = e->schedule.batch; b < e->schedule.batch + e->schedule.count; b++) {
        TB_TRY(e->design->queue(context, b));
        tb_mark(context, "reduction");
        TB_TRY(phylo_launch_sums(context, &b->walk, &e->common));
    }
    return TB_OK;
}

// The host would launch short kernels more slowly than they run, so they are replayed unless their
// phases are watched.
static tb_status run(const tb_context *context, phylo_walk_engine *e, const double *lengths,
                     double *sums) {
    const bool replays = !e->walk.terms && !(context->observer && context->observer->mark);
    TB_TRY(phylo_common_begin(context, &e->common, lengths));
    TB_TRY(replays ? gpu_replay(context, &e->recording, queue_batches, e)
                   : queue_batches(context, e));
    return phylo_common_end(context, &e->common, sums);
}

// Each column's terms need a schedule in which no columns share an item.
static tb_status run_by_column(const tb_context *context, const phylo_walk_engine *e,
                               const double *lengths, double *sums, double *terms) {
    tb_pool host = {0}, device = {.memory = context->device->memory};
    const tb_context passing = {&host, &device, .stream = context->stream};
    phylo_walk_engine with_terms = *e;
    with_terms.walk.terms = terms;
    tb_status status = make_schedule(&passing, &with_terms, 1, &with_terms.schedule);
    if (status == TB_OK)
        status = run(context, &with_terms, lengths, sums);
    tb_pool_release(&device);
    tb_pool_release(&host);
    return status;
}

static tb_status evaluate(const tb_context *context, void *state, const double *lengths,
                          double *sums, double *terms) {
    phylo_walk_engine *e = state;
    return terms ? run_by_column(context, e, lengths, sums, terms) : run(context, e, lengths, sums);
}

const phylo_backend phylo_gpu_backend = {
    .engine_bytes = sizeof(phylo_walk_engine),
    .wide = &phylo_gpu_wide_backend,
    .bundle_columns = 1,
    .prepare = prepare,
    .poison = phylo_common_poison,
    .evaluate = evaluate,
    .columns = phylo_common_columns,
};
