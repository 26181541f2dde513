#include "gpu/phylo/common_buffers.h"

#include <string.h>

#include "gpu/runtime/device.h"

tb_status phylo_common_open(const tb_context *context, phylo_common_buffers *common) {
    const phylo_problem *problem = &common->job->problem;
    const phylo_series *series = &common->job->series;
    const int edges = common->job->plan.edges;
    for (int i = 0; i < common->table_count; i++) {
        phylo_table *table = &common->tables[i];
        TB_TRY(phylo_table_prepare(common->job, context->host, table));
        TB_TRY(tb_device_copy(context, table->basis, (int64_t)series->matrices * series->terms,
                              table->entries * sizeof(double), &common->bases[i]));
    }
    const int count = series->categories;
    TB_TRY(tb_device_copy(context, series->category, count, sizeof(phylo_category),
                          &common->categories));
    TB_TRY(tb_device_copy(context, problem->rates, count, sizeof(double), &common->rates));
    TB_TRY(tb_device_copy(context, problem->weights, count, sizeof(double), &common->weights));
    TB_TRY(tb_device_copy(context, problem->counts, problem->patterns, sizeof(double),
                          &common->counts));
    TB_TRY(tb_pool_take(context->device, problem->patterns, sizeof(double), &common->columns));
    TB_TRY(tb_pool_take(context->device, edges + 1, sizeof(double), &common->totals));
    TB_TRY(gpu_take_pinned(context->host, edges, sizeof(double), &common->lengths));
    return gpu_take_pinned(context->host, edges + 1, sizeof(double), &common->sums);
}

tb_status phylo_common_mixture(const tb_context *context, const phylo_common_buffers *common,
                               phylo_mixture *mixture) {
    const phylo_job *job = common->job;
    *mixture = (phylo_mixture){job->series.categories, common->rates, common->weights,
                               common->counts, NULL};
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
    tb_mark(context, "matrices");
    memcpy(common->lengths, lengths, (size_t)common->job->plan.edges * sizeof *lengths);
    TB_TRY(phylo_launch_tables(context, common));
    for (int i = 0; i < common->table_count; i++)
        TB_TRY(phylo_table_patch(context, common->job, &common->tables[i], lengths));
    return TB_OK;
}

tb_status phylo_common_end(const tb_context *context, const phylo_common_buffers *common,
                           double *sums) {
    tb_mark(context, NULL);
    TB_TRY(gpu_wait());
    memcpy(sums, common->sums, (size_t)(common->job->plan.edges + 1) * sizeof *sums);
    return TB_OK;
}
