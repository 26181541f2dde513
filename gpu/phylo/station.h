// What both GPU back ends need around their passes: lengths in, tables, and sums out.
#pragma once

#include "core/phylo/table.h"

TB_BEGIN_C

enum { PHYLO_MOST_TABLES = 2 };

typedef struct {
    const phylo_job *job;
    int table_count;
    phylo_table tables[PHYLO_MOST_TABLES];
    const double *bases[PHYLO_MOST_TABLES]; // The tables' bases, on the device.
    const phylo_category *categories;
    const double *rates, *weights, *counts;
    double *columns;        // [pattern]: ln L.
    double *totals;         // [edge + 1]: the sums over the batches so far.
    double *lengths, *sums; // Pinned, so that no copy need be queued.
} phylo_station;

// The caller has set `job` and `table_count`, and described the tables.
tb_status phylo_station_open(const tb_context *context, phylo_station *station);

// The columns of one batch: a multiple of `multiple`, and the batches about equal.
int64_t phylo_station_batch(const phylo_station *station, double bytes_per_column, int multiple);

// These two serve a back end whose engine starts with its station.
tb_status phylo_station_poison(const tb_context *context, void *station);
const double *phylo_station_columns(const void *station);

// Queues the making of the tables.
tb_status phylo_station_begin(const tb_context *context, const phylo_station *station,
                              const double *lengths);

// Waits for the sums.
tb_status phylo_station_end(const tb_context *context, const phylo_station *station, double *sums);

// In tables.cu.
tb_status phylo_launch_tables(const tb_context *context, const phylo_station *station);

TB_END_C
