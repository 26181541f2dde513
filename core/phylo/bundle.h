// Many partitions as one job, so that small ones fill a device together.
//
// A bundle's columns come in blocks, each of one partition, and a count of zero marks the padding.
// Every partition has as many categories as the one with the most that move. Those that it lacks
// repeat its last with a weight of zero.
#pragma once

#include "core/phylo/job.h"

// Sets the job's problem, categories and first categories. `first_columns` gets each partition's.
tb_status phylo_bundle(const phylo_problem *problem, int block_columns, tb_pool *pool,
                       phylo_job *job, int64_t *first_columns);
