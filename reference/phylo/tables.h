// The tables that the CPU's walks read.
#pragma once

#include "reference/phylo/kernels.h"

// Gives the walk, which has its job and rows, all its tables.
tb_status phylo_cpu_tables_prepare(const tb_context *context, int lanes, phylo_cpu_walk *walk);

// The doubles that each thread needs to fill them.
int64_t phylo_cpu_tables_room(const phylo_cpu_walk *walk);

// All threads of a parallel region call this, and share the work. It ends with no barrier.
void phylo_cpu_table_fill(const phylo_job *job, const phylo_table *table, const double *lengths,
                          double *room);

// The same, after a barrier, for the edges that are too long for the series.
void phylo_cpu_table_fill_long(const phylo_job *job, const phylo_table *table,
                               const double *lengths, double *room);
