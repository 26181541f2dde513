// What all GPU back ends need around their passes: lengths in, tables, and sums out.
#pragma once

#include "core/phylo/mixture.h"
#include "core/phylo/table.h"

TB_BEGIN_C

enum { PHYLO_MAX_TABLES = 2 };

typedef struct {
    const phylo_job *job;
    int table_count;
    phylo_table tables[PHYLO_MAX_TABLES];
    const double *bases[PHYLO_MAX_TABLES]; // The tables' bases, on the device.
    const phylo_category *categories;
    const double *rates, *weights, *counts;
    double *columns;        // [pattern]: ln L.
    double *totals;         // [edge + 1]: the sums over the batches so far.
    double *lengths, *sums; // Pinned, so that no copy need be queued.
} phylo_common_buffers;

// The caller has set `job` and `table_count`, and described the tables.
tb_status phylo_common_open(const tb_context *context, phylo_common_buffers *common);

// The job's categories and constants, on the device.
tb_status phylo_common_mixture(const tb_context *context, const phylo_common_buffers *common,
                               phylo_mixture *mixture);

// The columns of one batch: a multiple of `multiple`, and the batches about equal.
int64_t phylo_common_batch(const phylo_common_buffers *common, double bytes_per_column,
                           int multiple);

// These two serve a back end whose engine starts with its common buffers.
tb_status phylo_common_poison(const tb_context *context, void *common);
const double *phylo_common_columns(const void *common);

// Queues the making of the tables.
tb_status phylo_common_begin(const tb_context *context, const phylo_common_buffers *common,
                             const double *lengths);

// Waits for the sums.
tb_status phylo_common_end(const tb_context *context, const phylo_common_buffers *common,
                           double *sums);

// In tables.cu.
tb_status phylo_launch_tables(const tb_context *context, const phylo_common_buffers *common);

TB_END_C
