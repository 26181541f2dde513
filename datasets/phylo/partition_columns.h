// Which partition each column of an alignment is in.
#pragma once

#include "datasets/phylo/alignment.h"
#include "datasets/phylo/partition_file.h"

// `owners` gets the partition of each site, of `width` columns. Every column that the alignment
// does not exclude must be in just one partition, along with the rest of its site.
tb_status phylo_assign_columns(const phylo_partition_file *file, const phylo_alignment *alignment,
                               int width, tb_pool *pool, int32_t **owners);
