// A model for each run of the patterns.
#pragma once

#include "datasets/phylo/categories.h"
#include "datasets/phylo/partition_file.h"

// Checks that every model can be read, and that all have the same states. `widest` gets the one
// with the most categories.
tb_status phylo_check_partition_models(const phylo_partition_file *file, const char *genetic_code,
                                       tb_pool *pool, phylo_model *widest);

// The categories of all the partitions, one after another.
typedef struct {
    phylo_categories categories;
    int count;
    phylo_partition *partition;
} phylo_partitioning;

// For patterns that are all of one model.
tb_status phylo_one_partition(const phylo_model *model, const phylo_patterns *patterns,
                              tb_pool *pool, phylo_partitioning *partitioning);

// For patterns that were read with the file's partitions.
tb_status phylo_file_partitions(const phylo_partition_file *file, const char *genetic_code,
                                const phylo_patterns *patterns, tb_pool *pool,
                                phylo_partitioning *partitioning);
