// Vectors of 16 columns spread over a warp, and their products on the FP64 tensor cores.
//
// Lane 4 g + t holds columns 2 g and 2 g + 1, and of each the states t, t + 4, t + 8 and so on: one
// from each group of four. The matrices are stored so that a product's output has that order again,
// and no number ever changes lanes. tensor_tables.c lays them out.
#pragma once

#include <type_traits>

#include "gpu/phylo/walk.cuh"

namespace phylo {

// A vector of GROUPS groups, all in one warp's registers.
template <int GROUPS>
struct Shape {
    // Products make so many pairs of groups at once, for independent chains of instructions.
    static constexpr int pairs_at_once = GROUPS <= 5 ? 1 : 2;
    static constexpr int pairs = (GROUPS + 1) / 2;
    static constexpr int matrix_entries = pairs * GROUPS * gpu::warp_lanes;
    static constexpr int vector_entries = GROUPS * 4 * PHYLO_TENSOR_TILE;

    // With an odd number of groups, the last pair is only half there.
    __device__ static bool is_whole(int pair) {
        return GROUPS % 2 == 0 || pair < GROUPS / 2;
    }
};

// A lane's numbers of two groups, as a product leaves them: [column][group].
struct Pair {
    double at[4];

    __device__ Pair operator*(const Pair &b) const {
        return {{at[0] * b.at[0], at[1] * b.at[1], at[2] * b.at[2], at[3] * b.at[3]}};
    }
};

// A lane's share of a sum over the states, for its two columns.
struct Dots {
    double of[2] = {0, 0};

    __device__ void add(const Pair &a, const Pair &b, bool whole) {
        UNROLL
        for (int i = 0; i < 4; i++)
            if (whole || i % 2 == 0)
                of[i / 2] += a.at[i] * b.at[i];
    }

    __device__ double total(int column) const {
        const double half = of[column] + __shfl_xor_sync(~0u, of[column], 1);
        return half + __shfl_xor_sync(~0u, half, 2);
    }
};

// From the leading bits of each of its four lanes.
__device__ inline Scale<double> scale_of_column(int top) {
    top = max(top, __shfl_xor_sync(~0u, top, 1));
    return Scale<double>(max(top, __shfl_xor_sync(~0u, top, 2)));
}

template <int GROUPS>
struct Vector {
    Pair pair[Shape<GROUPS>::pairs];

    // Adds the exponents that it took out of the two columns.
    __device__ void rescale(int (&exponents)[2]) {
        UNROLL
        for (int column = 0; column < 2; column++) {
            int top = 0;
            UNROLL
            for (int n = 0; n < Shape<GROUPS>::pairs; n++)
                top =
                    max(max(top, leading_bits(pair[n].at[2 * column])),
                        Shape<GROUPS>::is_whole(n) ? leading_bits(pair[n].at[2 * column + 1]) : 0);
            const Scale<double> scale = scale_of_column(top);
            exponents[column] += scale.exponent;
            UNROLL
            for (int n = 0; n < Shape<GROUPS>::pairs; n++) {
                pair[n].at[2 * column] *= scale.factor;
                pair[n].at[2 * column + 1] *= scale.factor;
            }
        }
    }
};

// Hands `consume` each pair of the product, with its number. It calls `load` with that number
// before it starts on the pair, so that the loads spread over the product and hide behind it.
template <int GROUPS, class Loader, class Consumer>
__device__ __forceinline__ void multiply(const double *matrix, const Vector<GROUPS> &in,
                                         Loader load, Consumer consume) {
    constexpr int at_once = Shape<GROUPS>::pairs_at_once;

    const int lane = threadIdx.x % gpu::warp_lanes;
    UNROLL
    for (int first = 0; first < Shape<GROUPS>::pairs; first += at_once) {
        Pair out[at_once] = {};
        UNROLL
        for (int n = 0; n < at_once; n++)
            load(first + n);
        UNROLL
        for (int k = 0; k < Shape<GROUPS>::pairs; k++) {
            const double(&a)[4] = in.pair[k].at;
            UNROLL
            for (int n = 0; n < at_once; n++) {
                const double *b = matrix + ((first + n) * GROUPS + 2 * k) * gpu::warp_lanes;
                if (Shape<GROUPS>::is_whole(k))
                    gpu::mma_16x8x8(out[n].at, a[0], a[2], a[1], a[3],
                                    reinterpret_cast<const double2 *>(b)[lane]);
                else
                    gpu::mma_16x8x4(out[n].at, a[0], a[2], b[lane]);
            }
        }
        UNROLL
        for (int n = 0; n < at_once; n++)
            consume(first + n, out[n]);
    }
}

// A vector in global memory, in the case's precision. A tip's is two rows of its table, each
// [pair][t][group]. Any other is [pair][column][lane][group], and bypasses L1.
template <class Stored, bool TIP>
struct Place {
    using Two = std::conditional_t<sizeof(Stored) == 8, double2, float2>;
    static constexpr int lanes = TIP ? 4 : gpu::warp_lanes, stride = TIP ? 8 : 4 * lanes;
    Stored *columns[2]; // This lane's first pair of each.

    __device__ static int lane_offset() {
        return 2 * (threadIdx.x % lanes);
    }

    __device__ Stored *address(int n, int column, bool whole) const {
        return columns[column] + n * stride -
               (whole ? 0 : lane_offset() / 2 + (TIP ? 0 : column * lanes));
    }

    template <class Word>
    __device__ static Word read(const Word *from) {
        return TIP ? __ldg(from) : __ldcg(from);
    }

    __device__ Pair load(int n, bool whole) const {
        Pair pair;
        UNROLL
        for (int column = 0; column < 2; column++) {
            const Stored *from = address(n, column, whole);
            const Two two = whole ? read(reinterpret_cast<const Two *>(from)) : Two{read(from), 0};
            pair.at[2 * column] = two.x;
            pair.at[2 * column + 1] = two.y;
        }
        return pair;
    }

    __device__ void store(int n, bool whole, const Pair &pair) const {
        UNROLL
        for (int column = 0; column < 2; column++) {
            const Two two{Stored(pair.at[2 * column]), Stored(pair.at[2 * column + 1])};
            if (whole)
                __stcg(reinterpret_cast<Two *>(address(n, column, whole)), two);
            else
                __stcg(address(n, column, whole), two.x);
        }
    }

    template <int GROUPS>
    __device__ void load(Vector<GROUPS> &vector) const {
        UNROLL
        for (int n = 0; n < Shape<GROUPS>::pairs; n++)
            vector.pair[n] = load(n, Shape<GROUPS>::is_whole(n));
    }
};

} // namespace phylo
