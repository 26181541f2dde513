// The wide walks of core/phylo/wide_walk.h, with a thread for each column and category.
#pragma once

#include "core/phylo/wide_walk.h"
#include "gpu/phylo/common_buffers.h"

TB_BEGIN_C

typedef struct {
    phylo_wide_walk walk;
    const uint8_t *tips; // [pattern][taxon]
    int64_t patterns;

    int64_t first, columns; // The batch.
    int64_t capacity;       // The columns that the buffers below are made for.

    // The last indices of each are [category][column].
    phylo_wide *vectors; // [vector][state]
    double *scaled;      // [state]
    phylo_wide *roots;
    double *derivatives; // [edge]

    double *terms; // As in phylo_backend.
} phylo_wide_batch;

// Both passes, and the sums.
tb_status phylo_launch_wide(const tb_context *context, const phylo_wide_batch *batch,
                            const phylo_common_buffers *common);

TB_END_C
