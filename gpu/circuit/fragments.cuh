// A warp's part of a matrix product on the tensor cores. Lane 4 g + t, place t of group g, has the
// columns 4 g to 4 g + 3 of a band of the result, and of 16 terms of the sum those from 4 t on.
#pragma once

#include "gpu/circuit/packed.cuh"
#include "gpu/runtime/tensor.cuh"

namespace circuit {

constexpr int fragment_terms = 16;

__device__ inline int lane_group() {
    return threadIdx.x % gpu::warp_lanes / 4;
}

__device__ inline int lane_place() {
    return threadIdx.x % 4;
}

// A thread's four terms for each of its four columns.
struct Fragment {
    Quad of[4];

    // From quads of columns, one for each term.
    __device__ __forceinline__ Fragment transposed() const {
        Fragment other;
        UNROLL
        for (int i = 0; i < 16; i++)
            other.of[i / 4].at[i % 4] = of[i % 4].at[i / 4];
        return other;
    }

    // To the tensor cores these are the same numbers. But they are in new registers, which are free
    // to lie as those want them; a load's would be moved anew for every instruction.
    __device__ __forceinline__ Fragment regrouped() const {
        Fragment other;
        UNROLL
        for (int i = 0; i < 16; i++)
            other.of[i / 4].at[i % 4] = __uint_as_float(__float_as_uint(of[i / 4].at[i % 4]) + 1);
        return other;
    }
};

// Eight rows of a band of the result. Group g gives the terms of row g, and place t gets the sums
// of the rows 2 t and 2 t + 1.
struct Eight {
    float sums[2][4] = {};

    // A product has four parts, each for two of the thread's columns and two of its terms.
    __device__ __forceinline__ void add(const Fragment &columns, const Quad &row, int part) {
        const int m = part % 2, k = part / 2 * 2;
        const Quad &even = columns.of[2 * m], &odd = columns.of[2 * m + 1];
        gpu::mma_tf32(sums[m], {even.at[k], odd.at[k], even.at[k + 1], odd.at[k + 1]},
                      {row.at[k], row.at[k + 1]});
    }

    __device__ __forceinline__ Quad quad(int row_of_two) const {
        const int r = row_of_two;
        return {{sums[0][r], sums[0][2 + r], sums[1][r], sums[1][2 + r]}};
    }
};

} // namespace circuit
