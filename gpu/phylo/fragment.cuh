// A tile of 16 items by a group of 8 states, as a warp holds it for the FP64 tensor cores.
//
// Lane 4 g + t has the items g and g + 8, and of each the states 2 t and 2 t + 1. A product's
// output has that order again, so no number ever changes lanes.
#pragma once

#include "gpu/phylo/walk.cuh"

namespace phylo {

// A number for each of a lane's two items.
template <class T>
struct Both {
    T of[2];
};

template <class Real = double>
struct Fragment {
    Two<Real> of[2];

    __device__ Fragment<> widened() const {
        return {{{of[0].x, of[0].y}, {of[1].x, of[1].y}}};
    }

    template <class Other>
    __device__ Fragment<> operator*(const Fragment<Other> &other) const {
        const Fragment<> a = widened(), b = other.widened();
        return {{{a.of[0].x * b.of[0].x, a.of[0].y * b.of[0].y},
                 {a.of[1].x * b.of[1].x, a.of[1].y * b.of[1].y}}};
    }

    __device__ Fragment<> operator*(Both<double> factors) const {
        return *this * Fragment<>{{{factors.of[0], factors.of[0]}, {factors.of[1], factors.of[1]}}};
    }

    template <class Other>
    __device__ void add(const Fragment<Other> &other) {
        UNROLL
        for (int i = 0; i < 2; i++)
            of[i] = {of[i].x + other.of[i].x, of[i].y + other.of[i].y};
    }

    // Adds this lane's part of each item's sum over the states.
    template <class Other>
    __device__ void add_dots(const Fragment<Other> &other, Both<double> &sums) const {
        const Fragment<> b = other.widened();
        UNROLL
        for (int i = 0; i < 2; i++)
            sums.of[i] = fma(of[i].x, b.of[i].x, fma(of[i].y, b.of[i].y, sums.of[i]));
    }
};

// A fragment of a product, while it is added up.
struct Accumulator {
    double at[4] = {};

    // `block` is this lane's two numbers of 8 x 8 in the matrix.
    __device__ void add(const Fragment<> &in, double2 block) {
        gpu::mma_16x8x8(at, in.of[0].x, in.of[1].x, in.of[0].y, in.of[1].y, block);
    }

    __device__ Fragment<> fragment() const {
        return {{{at[0], at[1]}, {at[2], at[3]}}};
    }
};

// Joins the numbers of the four lanes that have the same items.
template <class T, class Join>
__device__ Both<T> over_lanes(Both<T> values, Join join) {
    UNROLL
    for (T &own : values.of) {
        own = join(own, __shfl_xor_sync(~0u, own, 1));
        own = join(own, __shfl_xor_sync(~0u, own, 2));
    }
    return values;
}

} // namespace phylo
