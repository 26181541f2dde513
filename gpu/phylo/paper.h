// The kernels of Gangavarapu et al. (2024). Vectors lie in global memory as
// [node][category][column][padded state], and matrices are stored column by column.
//
// Each category of p has its own exponent, since one may fall far behind another and catch up. The
// same exponents rescale q, so that q.p stays the category's share of the likelihood.
#pragma once

#include "gpu/phylo/common_buffers.h"

TB_BEGIN_C

typedef struct {
    bool single;
    int taxa, edges, categories;
    int states, padded_states;
    int block_columns, staged_columns;
    const uint8_t *tips; // [taxon][padded pattern]
    int64_t patterns, padded_patterns;

    int64_t first, columns; // The batch, in whole blocks.
    int64_t capacity;       // The columns that the buffers below are made for.

    // [category][edge][column][row]. After the padded columns, one for each ambiguous symbol.
    const void *matrices;
    int matrix_entries;
    void *transposes;          // [category][edge][row][column]; unused with four states.
    const void *rate_matrices; // [category][row][column]
    const uint8_t *symbol_states;
    const double *frequencies, *rates, *weights, *counts;

    void *post;              // By step.
    void *pre;               // By edge, and last the root's.
    int32_t *exponents;      // [category][column]: the sum of what was taken out of p.
    int16_t *step_exponents; // [step][category][column]: its terms, for the gradient.
    double *derivatives;     // [edge][column]
    double *log_likelihoods; // [pattern]
    double *terms;           // As in phylo_backend.
} phylo_paper;

typedef enum {
    PHYLO_TRANSPOSE,
    PHYLO_POST_ORDER, // p of `node`, from its children `first` and `second`.
    PHYLO_RESCALE_POST,
    PHYLO_ROOT,      // ln L from the root's p, and the root's q.
    PHYLO_PRE_ORDER, // Algorithm 1: q of `node`, from its parent `first` and its sibling `second`.
    PHYLO_RESCALE_PRE,
    PHYLO_DERIVATIVES, // Algorithm 2, for all edges at once.
} phylo_paper_kernel;

typedef struct {
    phylo_paper_kernel kernel;
    int node, first, second; // Edges.
} phylo_paper_call;

tb_status phylo_paper_launch(const tb_context *context, const phylo_paper *paper,
                             phylo_paper_call call);

// Eq. 7, and lnL.
tb_status phylo_paper_reduce(const tb_context *context, const phylo_paper *paper,
                             const phylo_common_buffers *common);

TB_END_C
