// The tables that the walks read.
#pragma once

#include "core/phylo/table.h"

typedef struct {
    phylo_table tips, matrices, rate_matrices;
} phylo_walk_tables;

// All but their data, for states that are padded to four times `groups`.
phylo_walk_tables phylo_walk_tables_for(const phylo_job *job, int groups);
