// What the kernels of the walks share.
#pragma once

#include <type_traits>

#include "gpu/phylo/walk.h"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/scale.cuh"

namespace phylo {

using gpu::leading_bits;
using gpu::Scale;

// Numbers move two at a time.
template <class Real>
using Two = std::conditional_t<sizeof(Real) == 8, double2, float2>;

// What brings an overlap u.m to the weight. It vanishes only in a category that counts for nothing.
__device__ inline double term_factor(double weight, double overlap) {
    return overlap > 1e-280 ? weight * gpu::reciprocal(overlap) : 0;
}

__device__ inline double &partial(const phylo_walk &walk, int sum, int place) {
    return walk.partials[int64_t{sum} * walk.max_partials + place];
}

__device__ inline double &term(const phylo_walk &walk, int category, int edge, int column) {
    return walk
        .terms[(int64_t{category} * walk.edges + edge) * walk.patterns + walk.first + column];
}

// Joins a column's categories, as phylo_mix does, and returns its part of lnL.
__device__ inline double mix_column(const phylo_walk &walk, int column, double *values,
                                    const int32_t *exponents) {
    const int64_t pattern = walk.first + column;
    const phylo_mixture own = phylo_mixture_from(
        walk.mixture, walk.first_categories ? walk.first_categories[pattern] : 0);
    const double count = own.counts[pattern];
    return count * (walk.log_likelihoods[pattern] = phylo_mix(&own, pattern, values, exponents, 1));
}

} // namespace phylo
