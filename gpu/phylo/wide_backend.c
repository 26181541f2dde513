// The host's side of the wide walks.
#include "gpu/phylo/backend.h"
#include "gpu/phylo/wide.h"

typedef struct {
    phylo_common_buffers common;
    phylo_wide_batch batch;
} engine;

static tb_status prepare_matrices(const tb_context *context, engine *e) {
    const phylo_job *job = e->common.job;
    phylo_wide_walk *walk = &e->batch.walk;
    phylo_table *table = &e->common.tables[0];
    walk->matrix_entries = (int)tb_round_up(walk->matrix_entries, 2); // They are made in pairs.
    *table = (phylo_table){.edges = job->plan.edges,
                           .entries = walk->matrix_entries,
                           .width = walk->states,
                           .layout = phylo_matrix_by_rows,
                           .precision = TB_DOUBLE,
                           .category_stride = (int64_t)job->plan.edges * walk->matrix_entries};
    TB_TRY(tb_pool_take(context->device, table->category_stride * job->series.categories,
                        sizeof(double), &table->data));
    TB_TRY(phylo_common_open(context, &e->common));
    walk->lengths = e->common.device_lengths;
    walk->matrices = table->data;
    walk->categories = e->common.categories;
    return tb_device_copy(context, table->basis, (int64_t)job->series.matrices * job->series.terms,
                          table->entries * sizeof(double), &walk->powers);
}

static tb_status upload_data(const tb_context *context, engine *e) {
    const phylo_job *job = e->common.job;
    const phylo_problem *problem = &job->problem;
    phylo_wide_walk *walk = &e->batch.walk;
    TB_TRY(phylo_common_mixture(context, &e->common, &walk->mixture));
    TB_TRY(tb_device_copy(context, job->plan.step, walk->steps, sizeof *walk->step, &walk->step));
    TB_TRY(tb_device_copy(context, problem->symbol_states, problem->symbols, problem->states,
                          &walk->symbol_states));
    TB_TRY(tb_device_copy(context, problem->frequencies, problem->categories,
                          problem->states * sizeof(double), &walk->frequencies));
    return tb_device_copy(context, problem->tips, problem->patterns, problem->taxa, &e->batch.tips);
}

static tb_status take_batch(const tb_context *context, engine *e) {
    phylo_wide_batch *batch = &e->batch;
    const int states = batch->walk.states, categories = batch->walk.mixture.categories;
    const size_t vector_bytes = phylo_wide_vectors(&batch->walk) * states * sizeof(phylo_wide);
    const int edges = batch->walk.gradient ? e->common.job->plan.edges : 0;
    const size_t bytes = vector_bytes + (states + edges) * sizeof(double) + sizeof(phylo_wide);
    batch->capacity = phylo_common_batch(&e->common, (double)bytes * categories, 1);
    const int64_t threads = batch->capacity * categories;
    TB_TRY(tb_pool_take(context->device, threads, vector_bytes, &batch->vectors));
    TB_TRY(tb_pool_take(context->device, threads * states, sizeof(double), &batch->scaled));
    TB_TRY(tb_pool_take(context->device, threads, sizeof(phylo_wide), &batch->roots));
    return tb_pool_take(context->device, threads * edges, sizeof(double), &batch->derivatives);
}

static tb_status prepare(const tb_context *context, const phylo_job *job, void *state) {
    engine *e = state;
    e->common = (phylo_common_buffers){.job = job, .table_count = 1};
    e->batch = (phylo_wide_batch){phylo_wide_walk_of(job), .patterns = job->problem.patterns};
    TB_TRY(prepare_matrices(context, e));
    TB_TRY(upload_data(context, e));
    return take_batch(context, e);
}

static tb_status evaluate(const tb_context *context, void *state, const double *lengths,
                          double *sums, double *terms) {
    const engine *e = state;
    phylo_wide_batch batch = e->batch;
    batch.terms = terms;
    TB_TRY(phylo_common_begin(context, &e->common, lengths));
    TB_TRY(tb_device_memory(context)->copy(e->common.device_lengths, lengths,
                                           (size_t)e->common.job->plan.edges * sizeof *lengths));
    for (; batch.first < batch.patterns; batch.first += batch.capacity) {
        const int64_t left = batch.patterns - batch.first;
        batch.columns = left < batch.capacity ? left : batch.capacity;
        TB_TRY(phylo_launch_wide(context, &batch, &e->common));
    }
    return phylo_common_end(context, &e->common, sums);
}

const phylo_backend phylo_gpu_wide_backend = {
    .engine_bytes = sizeof(engine),
    .prepare = prepare,
    .poison = phylo_common_poison,
    .evaluate = evaluate,
    .columns = phylo_common_columns,
};
