// What the GPU's two walks share. With the message m_i = P_i p_i of each edge:
//
//   up     p_k = m_i * m_j, rescaled by a power of two;   m_k = P_k p_k
//   down   q_k = P_k' u_k, rescaled alike;   u_i = q_k * m_j
//   and the derivative is u_i.(Q m_i) / u_i.m_i
//
// Categories meet only at the root, where each gets its weight in the gradient. Both walks take one
// item for each class of columns (core/phylo/classes.h), and leave partial sums for every edge.
#pragma once

#include "core/phylo/mixture.h"
#include "gpu/phylo/common_buffers.h"

TB_BEGIN_C

// One batch of columns.
typedef struct {
    bool gradient, single;
    int taxa, edges, categories;
    int64_t patterns;
    const int32_t *first_categories; // [pattern], or NULL for no partitions.
    phylo_mixture mixture;
    double *log_likelihoods; // [pattern]

    const void *matrices, *rate_matrices;
    int64_t matrix_stride; // From one category to the next.

    int64_t first;
    int32_t columns;

    int32_t rows; // Every category has so many vectors and exponents, in the design's own order.
    void *vectors;
    int32_t *exponents;
    double *weights; // [column][category]: what phylo_mix leaves.

    // There is a row for each edge if the gradient is wanted, and then one for lnL.
    double *partials;
    const int32_t *partial_counts;
    int32_t max_partials; // In a row.
    double *terms;        // As in phylo_backend.
} phylo_walk;

TB_SHARED int phylo_last_sum(const phylo_walk *walk) {
    return walk->gradient ? walk->edges : 0;
}

// Adds up the partial sums in a fixed order, so that the bits repeat.
tb_status phylo_launch_sums(const tb_context *context, const phylo_walk *walk,
                            const phylo_common_buffers *common);

TB_END_C
