// Files that give each set of an alignment's columns a model: NEXUS, and RAxML's.
#pragma once

#include "core/base/list.h"
#include "datasets/phylo/scanner.h"

// A list of ranges and of the names of such sets. It stays in the file until the columns are known.
typedef struct {
    const char *name;
    const char *list, *end;
} phylo_column_set;

typedef struct {
    phylo_column_set columns;
    const char *model;
    double rate; // 0 unless the file gives one beside the model.
} phylo_partition_entry;

typedef struct {
    tb_source source;
    TB_LIST(phylo_partition_entry) entries;
    TB_LIST(phylo_column_set) charsets;
    bool takes_fallback; // For some partition's model.
    tb_texts warnings;
} phylo_partition_file;

// `fallback` is the model of the partitions that have none, or NULL.
tb_status phylo_partition_file_read(const char *path, const char *fallback, tb_pool *pool,
                                    phylo_partition_file *file);

// Adds the place and the name of a partition to the reason for bad input, and returns the status.
tb_status phylo_blame_partition(const phylo_partition_file *file, int partition, tb_status status);
