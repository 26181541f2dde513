// What all GPU back ends need around their passes: lengths in, tables, and sums out.
#pragma once

#include "core/phylo/mixture.h"
#include "core/phylo/table.h"

TB_BEGIN_C

enum { PHYLO_MAX_TABLES = 2 };

// What the edges that are too long for the series are made from, on the device.
typedef struct {
    const double *powers, *rate_matrices;
    const uint8_t *symbol_states;
    const int32_t *sources[PHYLO_MAX_TABLES];
    int blocks;
    int64_t scratch_doubles;
    double *scratch; // [block]
} phylo_long_edges;

typedef struct {
    const phylo_job *job;
    const int32_t *edge_order; // Optional: the edge at each place of the tables.
    int table_count;
    phylo_table tables[PHYLO_MAX_TABLES];
    const double *bases[PHYLO_MAX_TABLES]; // On the device, and divided by the factorials.
    const phylo_category *categories;
    phylo_long_edges long_edges;
    const double *rates, *weights, *counts;
    double *columns;        // [pattern]: ln L.
    double *totals;         // [edge + 1]: the sums over the batches so far.
    double *lengths, *sums; // Pinned, so that no copy need be queued.
    double *device_lengths; // For kernels that read them often.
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

// In long_edges.cu. It writes over what that has made of the long edges.
tb_status phylo_launch_long_edges(const tb_context *context, const phylo_common_buffers *common);

TB_END_C
