#include "gpu/phylo/common_buffers.h"

#include <string.h>

#include "gpu/runtime/device.h"

static tb_status open_long_edges(const tb_context *context, phylo_common_buffers *common) {
    const phylo_problem *problem = &common->job->problem;
    const phylo_series *series = &common->job->series;
    const size_t matrix_bytes = (size_t)series->states * series->states * sizeof(double);
    phylo_long_edges *own = &common->long_edges;
    TB_TRY(tb_device_copy(context, series->powers, (int64_t)series->matrices * series->terms,
                          matrix_bytes, &own->powers));
    TB_TRY(tb_device_copy(context, problem->rate_matrices, series->categories, matrix_bytes,
                          &own->rate_matrices));
    TB_TRY(tb_device_copy(context, problem->symbol_states, problem->symbols, problem->states,
                          &own->symbol_states));
    for (int i = 0; i < common->table_count; i++)
        TB_TRY(tb_device_copy(context, common->tables[i].sources, common->tables[i].entries,
                              sizeof(int32_t), &own->sources[i]));
    const int resident = gpu_opened()->multiprocessors * (series->states <= 8 ? 16 : 2);
    own->blocks = (int)fmin(resident, (double)series->categories * common->job->plan.edges);
    own->scratch_doubles = phylo_table_zero(problem->states, problem->symbols) + 1;
    return tb_pool_take(context->device, own->blocks * own->scratch_doubles, sizeof(double),
                        &own->scratch);
}

// Term k is divided by k!.
static tb_status upload_basis(const tb_context *context, const phylo_series *series,
                              const phylo_table *table, const double **uploaded) {
    const int64_t rows = (int64_t)series->matrices * series->terms;
    tb_pool scratch = {0};
    double *basis = NULL;
    TB_TRY(tb_pool_take(&scratch, rows, table->entries * sizeof *basis, &basis));
    long double factorial = 1;
    for (int64_t row = 0; row < rows; row++) {
        factorial = row % series->terms ? factorial * (row % series->terms) : 1;
        for (int64_t i = row * table->entries; i < (row + 1) * table->entries; i++)
            basis[i] = table->basis[i] / (double)factorial;
    }
    const tb_status status =
        tb_device_copy(context, basis, rows, table->entries * sizeof *basis, uploaded);
    tb_pool_release(&scratch);
    return status;
}

tb_status phylo_common_open(const tb_context *context, phylo_common_buffers *common) {
    const phylo_problem *problem = &common->job->problem;
    const phylo_series *series = &common->job->series;
    const int edges = common->job->plan.edges;
    for (int i = 0; i < common->table_count; i++) {
        phylo_table *table = &common->tables[i];
        TB_TRY(phylo_table_prepare(common->job, context->host, table));
        TB_TRY(upload_basis(context, series, table, &common->bases[i]));
    }
    TB_TRY(open_long_edges(context, common));
    const int count = series->categories;
    TB_TRY(tb_device_copy(context, series->category, count, sizeof(phylo_category),
                          &common->categories));
    TB_TRY(tb_device_copy(context, problem->rates, count, sizeof(double), &common->rates));
    TB_TRY(tb_device_copy(context, problem->weights, count, sizeof(double), &common->weights));
    TB_TRY(tb_device_copy(context, problem->counts, problem->patterns, sizeof(double),
                          &common->counts));
    TB_TRY(tb_pool_take(context->device, problem->patterns, sizeof(double), &common->columns));
    TB_TRY(tb_pool_take(context->device, edges + 1, sizeof(double), &common->totals));
    TB_TRY(tb_pool_take(context->device, edges, sizeof(double), &common->device_lengths));
    TB_TRY(gpu_take_pinned(context->host, edges, sizeof(double), &common->lengths));
    return gpu_take_pinned(context->host, edges + 1, sizeof(double), &common->sums);
}

tb_status phylo_common_mixture(const tb_context *context, const phylo_common_buffers *common,
                               phylo_mixture *mixture) {
    const phylo_job *job = common->job;
    *mixture =
        (phylo_mixture){job->categories, common->rates, common->weights, common->counts, NULL};
    return tb_device_copy(context, job->constants, job->problem.patterns, sizeof(double),
                          &mixture->constants);
}

int64_t phylo_common_batch(const phylo_common_buffers *common, double bytes_per_column,
                           int multiple) {
    const double asked = common->job->settings.workspace_bytes;
    const double bytes = asked > 0 ? asked : gpu_opened()->memory_bytes / 4;
    const int64_t patterns = common->job->problem.patterns;
    const int64_t most = multiple * (int64_t)fmax(1, bytes / bytes_per_column / multiple);
    const int64_t batches = (patterns + most - 1) / most;
    return tb_round_up((patterns + batches - 1) / batches, multiple);
}

tb_status phylo_common_poison(const tb_context *context, void *common) {
    const phylo_common_buffers *s = common;
    const size_t sum_bytes = (size_t)(s->job->plan.edges + 1) * sizeof(double);
    memset(s->sums, 0xff, sum_bytes);
    TB_TRY(tb_poison(context, s->totals, sum_bytes));
    return tb_poison(context, s->columns, (size_t)s->job->problem.patterns * sizeof(double));
}

const double *phylo_common_columns(const void *common) {
    return ((const phylo_common_buffers *)common)->columns;
}

tb_status phylo_common_begin(const tb_context *context, const phylo_common_buffers *common,
                             const double *lengths) {
    const int edges = common->job->plan.edges;
    tb_mark(context, "matrices");
    if (!common->edge_order)
        memcpy(common->lengths, lengths, (size_t)edges * sizeof *lengths);
    for (int i = 0; i < edges && common->edge_order; i++)
        common->lengths[i] = lengths[common->edge_order[i]];
    TB_TRY(phylo_launch_tables(context, common));
    return phylo_has_long_edges(&common->job->series, lengths, edges)
               ? phylo_launch_long_edges(context, common)
               : TB_OK;
}

tb_status phylo_common_end(const tb_context *context, const phylo_common_buffers *common,
                           double *sums) {
    tb_mark(context, NULL);
    TB_TRY(gpu_wait());
    memcpy(sums, common->sums, (size_t)(common->job->plan.edges + 1) * sizeof *sums);
    return TB_OK;
}
