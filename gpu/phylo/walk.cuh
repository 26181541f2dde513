// What the kernels of the walks share.
#pragma once

#include "gpu/phylo/walk.h"
#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/scale.cuh"

namespace phylo {

using gpu::leading_bits;
using gpu::Scale;

// What turns u.(Q m) into a term of the gradient. `overlap` is u.m, which vanishes only in a
// category that counts for nothing.
__device__ inline double term_factor(double weight, double overlap) {
    return overlap > 1e-280 ? weight * gpu::reciprocal(overlap) : 0;
}

__device__ inline phylo_step load_step(const phylo_walk &walk, int s) {
    const int4 words = __ldg(reinterpret_cast<const int4 *>(walk.step + s));
    return {words.x, words.y, words.z, words.w};
}

// The steps that this block walks.
struct Segment {
    int first, end;

    __device__ explicit Segment(const phylo_walk &walk)
        : first(walk.segments.starts[walk.first_segment + blockIdx.z]),
          end(walk.segments.starts[walk.first_segment + blockIdx.z + 1]) {}
};

// The category among the tables' that this block walks, given one of its columns.
__device__ inline int table_category(const phylo_walk &walk, int64_t column) {
    const int64_t block = (walk.first + column) / PHYLO_BLOCK_COLUMNS;
    return blockIdx.y + (walk.first_categories ? __ldg(walk.first_categories + block) : 0);
}

__device__ inline bool walks_classes(const phylo_walk &walk) {
    return walk.repeats.classes && walk.first_segment == 0;
}

__device__ inline bool is_beyond_classes(const phylo_walk &walk, int64_t column) {
    return walks_classes(walk) && column >= walk.repeats.columns[blockIdx.z];
}

// Of this block's category, by column or by class.
__device__ inline const double *weights_of(const phylo_walk &walk) {
    if (walks_classes(walk))
        return walk.repeats.weights + (blockIdx.z * walk.categories + blockIdx.y) * walk.capacity;
    return walk.roots + blockIdx.y * walk.capacity;
}

// Only if the edge is a copy of a hand-over.
__device__ inline void keep_factor(const phylo_walk &walk, int edge, int64_t column,
                                   double factor) {
    const int64_t handover = edge - walk.taxa - walk.steps;
    if (handover >= 0)
        walk.repeats.factors[(handover * walk.categories + blockIdx.y) * walk.capacity + column] =
            factor;
}

// The end of a column's way up. The trunk adds the side segments' exponents to its own.
__device__ inline void leave_root(const phylo_walk &walk, int64_t column, double value,
                                  int exponent) {
    const int64_t at = blockIdx.y * walk.capacity + column, plane = walk.categories * walk.capacity;
    if (walk.first_segment < walk.segments.count - 1) {
        walk.exponents[at + (blockIdx.z + 1) * plane] = exponent;
        return;
    }
    const int32_t *classes = walk.repeats.classes;
    for (int side = 0; side < walk.segments.count - 1; side++) {
        const int64_t own = classes ? classes[side * walk.capacity + column] : column;
        exponent += walk.exponents[at - column + own + (side + 1) * plane];
    }
    walk.roots[at] = value;
    walk.exponents[at] = exponent;
}

__device__ inline void keep_term(const phylo_walk &walk, int edge, int64_t column, double term) {
    const int64_t pattern = walk.first + column, edges = walk.taxa + walk.steps - 1;
    if (pattern < walk.patterns)
        walk.terms[(blockIdx.y * edges + edge) * walk.patterns + pattern] = term;
}

// Where a warp leaves its sum for each edge.
struct Partials {
    double *first;
    unsigned stride;

    __device__ Partials(const phylo_walk &walk, int tile, int tile_columns) {
        const int64_t tiles = walk.columns / tile_columns;
        first = walk.partials + blockIdx.y * tiles + tile;
        stride = walk.categories * tiles;
    }

    __device__ double &of(int edge) const {
        return first[uint64_t{stride} * unsigned(edge)];
    }

    __device__ void put(int edge, double term) const {
        const double sum = gpu::warp_sum(term);
        if (threadIdx.x % gpu::warp_lanes == 0)
            of(edge) = sum;
    }

    // Two sums for the shuffles of one: even lanes add up the first, and odd ones the second.
    __device__ void put(int edge_a, double a, int edge_b, double b) const {
        const bool odd = threadIdx.x % 2;
        const double sum = gpu::warp_sum((odd ? b : a) + __shfl_xor_sync(~0u, odd ? a : b, 1), 2);
        if (threadIdx.x % gpu::warp_lanes < 2)
            of(odd ? edge_b : edge_a) = sum;
    }
};

} // namespace phylo
