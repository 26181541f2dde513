// Products of a step's matrix and the vectors of a warp's items. The three multipliers differ in
// where the matrix waits, and in whether a warp has all the states. Each has
//
//   start(first, rates)   before the first step. Returns the rate matrix, as `times` wants it
//   advance(own, next)    at each step, where `next` may be null. Returns `own` likewise
//   over_states(x, join)  joins each item's number with those of all lanes that have the item
//   times(matrix, in, load, consume)
//                         hands `consume` each group of the product and of `in`. It calls `load`
//                         for the group before that, so that loads hide behind the product
#pragma once

#include "gpu/phylo/fragment.cuh"
#include "gpu/runtime/staging.cuh"

namespace phylo {

constexpr int lanes = gpu::warp_lanes;

// The warps of a block have items of their own, with all their states.
template <int GROUPS>
struct WholeVectors {
    static constexpr int groups = GROUPS;
    static constexpr bool is_sliced = false;

    __device__ static int all_groups() {
        return GROUPS;
    }

    template <class T, class Join>
    __device__ static Both<T> over_states(Both<T> values, Join join) {
        return over_lanes(values, join);
    }
};

// For one group. The matrix is two numbers a lane, which are loaded during the step before.
struct NarrowMultiplier : WholeVectors<1> {
    double2 coming;

    static size_t shared_bytes(int, bool) {
        return 0;
    }

    __device__ NarrowMultiplier(void *, int) {}

    __device__ double2 start(const double2 *first, const double2 *rates) {
        coming = first[threadIdx.x];
        return rates ? rates[threadIdx.x] : double2{};
    }

    __device__ double2 advance(const double2 *, const double2 *next) {
        const double2 own = coming;
        gpu::load_if(next != nullptr, next + threadIdx.x, coming);
        return own;
    }

    template <class Loader, class Consumer>
    __device__ void times(double2 matrix, const Fragment<> (&in)[1], Loader load,
                          Consumer consume) const {
        Accumulator out;
        load(0);
        out.add(in[0], matrix);
        consume(0, out.fragment(), in[0]);
    }
};

// The warps of a block share the matrix, which is copied into shared memory during the step before.
template <int GROUPS>
struct StagedMultiplier : WholeVectors<GROUPS> {
    struct Stage {
        uint64_t barrier;
        alignas(128) double2 turns[2][GROUPS * GROUPS * lanes];
        double2 rates[GROUPS * GROUPS * lanes]; // Only the way down has room for it.
    };
    static_assert(sizeof(Stage) <= gpu::max_shared_bytes);
    Stage &stage;
    gpu::Stager stager;
    int turn = 0;

    static size_t shared_bytes(int, bool downward) {
        return downward ? sizeof(Stage) : offsetof(Stage, rates);
    }

    __device__ StagedMultiplier(void *shared, int)
        : stage(*static_cast<Stage *>(shared)), stager(&stage.barrier) {}

    __device__ const double2 *start(const double2 *first, const double2 *rates) {
        stager.copy(stage.turns[0], first, sizeof stage.rates);
        if (rates)
            stager.copy(stage.rates, rates, sizeof stage.rates);
        return stage.rates;
    }

    __device__ const double2 *advance(const double2 *, const double2 *next) {
        stager.finish();
        turn ^= 1;
        if (next)
            stager.copy(stage.turns[turn], next, sizeof stage.rates);
        return stage.turns[turn ^ 1];
    }

    // Several groups at once give independent chains of instructions.
    template <class Loader, class Consumer>
    __device__ __forceinline__ void times(const double2 *matrix, const Fragment<> (&in)[GROUPS],
                                          Loader load, Consumer consume) const {
        constexpr int at_once = GROUPS % 2 ? GROUPS : 2;
        UNROLL
        for (int first = 0; first < GROUPS; first += at_once) {
            Accumulator out[at_once];
            UNROLL
            for (int n = 0; n < at_once; n++)
                load(first + n);
            UNROLL
            for (int k = 0; k < GROUPS; k++) {
                UNROLL
                for (int n = 0; n < at_once; n++)
                    out[n].add(in[k], matrix[((first + n) * GROUPS + k) * lanes + threadIdx.x]);
            }
            UNROLL
            for (int n = 0; n < at_once; n++)
                consume(first + n, out[n].fragment(), in[first + n]);
        }
    }
};

// The warps of a block have the same items and two groups each. That holds any number of states,
// and shortens a step. The operand passes through shared memory, and each warp reads its rows of
// the matrix from L2: all at once if ALL_GROUPS gives their number, and otherwise two at a time.
template <int ALL_GROUPS>
struct SlicedMultiplier {
    static constexpr int groups = 2, chunk = ALL_GROUPS ? ALL_GROUPS : 2;
    static constexpr bool is_sliced = true;
    double2 *operand; // [group][even states, odd states][lane]
    int group_count;

    // This warp's rows of a matrix, of which a chunk is in registers.
    struct Rows {
        const double2 *start;
        double2 blocks[chunk][groups];
    };

    static size_t shared_bytes(int all_groups, bool) {
        return all_groups * 2 * lanes * sizeof(double2);
    }

    __device__ SlicedMultiplier(void *shared, int count)
        : operand(static_cast<double2 *>(shared)), group_count(count) {}

    __device__ int all_groups() const {
        return ALL_GROUPS ? ALL_GROUPS : group_count;
    }

    __device__ void load_chunk(Rows &rows, int first) const {
        UNROLL
        for (int i = 0; i < chunk * groups; i++)
            rows.blocks[i / groups][i % groups] =
                __ldg(rows.start + (i % groups * all_groups() + first + i / groups) * lanes);
    }

    __device__ const double2 *start(const double2 *, const double2 *rates) const {
        return rates;
    }

    __device__ Rows advance(const double2 *own, const double2 *) const {
        Rows rows{own + threadIdx.y * groups * all_groups() * lanes + threadIdx.x, {}};
        load_chunk(rows, 0);
        return rows;
    }

    template <class T, class Join>
    __device__ Both<T> over_states(Both<T> values, Join join) const {
        auto *parts = reinterpret_cast<Both<T>(*)[lanes / 4]>(operand); // [slice]
        values = over_lanes(values, join);
        __syncthreads();
        if (threadIdx.x % 4 == 0)
            parts[threadIdx.y][threadIdx.x / 4] = values;
        __syncthreads();
        values = parts[0][threadIdx.x / 4];
        for (int slice = 1; slice < all_groups() / groups; slice++) {
            const Both<T> other = parts[slice][threadIdx.x / 4];
            values = {{join(values.of[0], other.of[0]), join(values.of[1], other.of[1])}};
        }
        return values;
    }

    __device__ Fragment<> shared_fragment(int group) const {
        const double2 *words = operand + group * 2 * lanes + threadIdx.x;
        const double2 even = words[0], odd = words[lanes];
        return {{{even.x, odd.x}, {even.y, odd.y}}};
    }

    __device__ void share(const Fragment<> (&in)[groups]) const {
        __syncthreads();
        UNROLL
        for (int n = 0; n < groups; n++) {
            double2 *words = operand + (threadIdx.y * groups + n) * 2 * lanes + threadIdx.x;
            words[0] = {in[n].of[0].x, in[n].of[1].x};
            words[lanes] = {in[n].of[0].y, in[n].of[1].y};
        }
        __syncthreads();
    }

    template <class Loader, class Consumer>
    __device__ __forceinline__ void times(Rows rows, const Fragment<> (&in)[groups], Loader load,
                                          Consumer consume) const {
        share(in);
        UNROLL
        for (int n = 0; n < groups && ALL_GROUPS > 0; n++)
            load(n);
        Accumulator out[groups];
#pragma unroll 1
        for (int first = 0; first < all_groups(); first += chunk) {
            const Rows own = rows;
            if (ALL_GROUPS == 0)
                load_chunk(rows, min(first + chunk, all_groups() - chunk));
            UNROLL
            for (int i = 0; i < chunk * groups; i++)
                out[i % groups].add(shared_fragment(first + i / groups),
                                    own.blocks[i / groups][i % groups]);
        }
        UNROLL
        for (int n = 0; n < groups && ALL_GROUPS == 0; n++)
            load(n);
        UNROLL
        for (int n = 0; n < groups; n++)
            consume(n, out[n].fragment(), shared_fragment(threadIdx.y * groups + n));
    }

    template <class Loader, class Consumer>
    __device__ __forceinline__ void times(const double2 *matrix, const Fragment<> (&in)[groups],
                                          Loader load, Consumer consume) const {
        times(advance(matrix, nullptr), in, load, consume);
    }
};

} // namespace phylo
