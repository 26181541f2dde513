// The tables that the walks on the tensor cores read.
#pragma once

#include "core/phylo/table.h"

typedef struct {
    phylo_table tips, matrices, rate_matrices;
} phylo_tensor_tables;

// All but their data, for states that are padded to four times `groups`.
phylo_tensor_tables phylo_tensor_tables_for(const phylo_job *job, int groups);
