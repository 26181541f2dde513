// The phylogenetic likelihood and its gradient on a GPU.
#pragma once

#include "core/phylo/job.h"

// Walks over classes of columns, with the derivatives fused in.
extern const phylo_backend phylo_gpu_backend;

// The design of Gangavarapu et al. (2024): a launch for each node.
extern const phylo_backend phylo_paper_backend;

// With an exponent for every state. It takes over from both.
extern const phylo_backend phylo_gpu_wide_backend;

// The paper pads the states to a power of two.
static inline int phylo_paper_padded_states(int states) {
    int padded = states <= 4 ? 4 : 16;
    while (padded < states)
        padded *= 2;
    return padded;
}

// With four states, each of its CBS rows of threads covers four columns.
static inline int phylo_paper_block_columns(int states, int cbs) {
    return states <= 4 ? 4 * cbs : cbs;
}
