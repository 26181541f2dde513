#include "gpu/phylo/station.h"

#include <string.h>

#include "gpu/runtime/device.h"

tb_status phylo_station_open(const tb_context *context, phylo_station *station) {
    const phylo_problem *problem = &station->job->problem;
    const phylo_series *series = &station->job->series;
    const int edges = station->job->plan.edges;
    for (int i = 0; i < station->table_count; i++) {
        phylo_table *table = &station->tables[i];
        TB_TRY(phylo_table_prepare(station->job, context->host, table));
        TB_TRY(tb_device_copy(context, table->basis, (int64_t)series->matrices * series->terms,
                              table->entries * sizeof(double), &station->bases[i]));
    }
    const int count = series->categories;
    TB_TRY(tb_device_copy(context, series->category, count, sizeof(phylo_category),
                          &station->categories));
    TB_TRY(tb_device_copy(context, problem->rates, count, sizeof(double), &station->rates));
    TB_TRY(tb_device_copy(context, problem->weights, count, sizeof(double), &station->weights));
    TB_TRY(tb_device_copy(context, problem->counts, problem->patterns, sizeof(double),
                          &station->counts));
    TB_TRY(tb_pool_take(context->device, problem->patterns, sizeof(double), &station->columns));
    TB_TRY(tb_pool_take(context->device, edges + 1, sizeof(double), &station->totals));
    TB_TRY(gpu_take_pinned(context->host, edges, sizeof(double), &station->lengths));
    return gpu_take_pinned(context->host, edges + 1, sizeof(double), &station->sums);
}

int64_t phylo_station_batch(const phylo_station *station, double bytes_per_column, int multiple) {
    const double asked = station->job->settings.workspace_bytes;
    const double bytes = asked > 0 ? asked : gpu_opened()->memory_bytes / 4;
    const int64_t patterns = station->job->problem.patterns;
    const int64_t most = multiple * (int64_t)fmax(1, bytes / bytes_per_column / multiple);
    const int64_t batches = (patterns + most - 1) / most;
    return tb_round_up((patterns + batches - 1) / batches, multiple);
}

tb_status phylo_station_poison(const tb_context *context, void *station) {
    const phylo_station *s = station;
    const size_t sum_bytes = (size_t)(s->job->plan.edges + 1) * sizeof(double);
    memset(s->sums, 0xff, sum_bytes);
    TB_TRY(tb_poison(context, s->totals, sum_bytes));
    return tb_poison(context, s->columns, (size_t)s->job->problem.patterns * sizeof(double));
}

const double *phylo_station_columns(const void *station) {
    return ((const phylo_station *)station)->columns;
}

tb_status phylo_station_begin(const tb_context *context, const phylo_station *station,
                              const double *lengths) {
    tb_mark(context, "matrices");
    memcpy(station->lengths, lengths, (size_t)station->job->plan.edges * sizeof *lengths);
    TB_TRY(phylo_launch_tables(context, station));
    for (int i = 0; i < station->table_count; i++)
        TB_TRY(phylo_table_patch(context, station->job, &station->tables[i], lengths));
    return TB_OK;
}

tb_status phylo_station_end(const tb_context *context, const phylo_station *station, double *sums) {
    tb_mark(context, NULL);
    TB_TRY(gpu_wait());
    memcpy(sums, station->sums, (size_t)(station->job->plan.edges + 1) * sizeof *sums);
    return TB_OK;
}
