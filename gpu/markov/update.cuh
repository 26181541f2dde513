// The end of every sweep: from a row's sum to its new entry, and the norm of the changes.
#pragma once

#include "core/markov/backend.h"
#include "gpu/runtime/launch.cuh"

namespace markov {

// Numbers that are not negative are ordered as their bits are, with NaN above all.
using Bits = unsigned long long;

__device__ inline Bits bits_of(double value) {
    return static_cast<Bits>(__double_as_longlong(fabs(value)));
}

__device__ inline Bits warp_max(Bits bits) {
    const unsigned high = __reduce_max_sync(~0u, static_cast<unsigned>(bits >> 32));
    const unsigned low =
        __reduce_max_sync(~0u, bits >> 32 == high ? static_cast<unsigned>(bits) : 0);
    return Bits{high} << 32 | low;
}

// Every thread of the grid gets the same answer.
__device__ inline bool has_stopped(const markov_sweep &sweep) {
    if (!sweep.norms[1])
        return false;
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *sweep.norms[2] = 0;
    return __ldcg(sweep.norms[0]) <= sweep.stop_at;
}

// A thread's N rows are Stride apart, and those from `end` on do not exist.
template <int N, int Stride, class Real>
struct Rows {
    int first, end;
    uint32_t classes[N]; // The rows' places in the diagonal's table.

    __device__ Rows(const markov_diagonal &diagonal, int first_row, int end_row)
        : first(first_row), end(end_row) {
        if (diagonal.class_bytes == 1) {
            load<uint8_t>(diagonal.classes, classes);
        } else if (diagonal.class_bytes == 2) {
            load<uint16_t>(diagonal.classes, classes);
        } else {
            UNROLL
            for (int j = 0; j < N; j++)
                classes[j] = has(j) ? first + j * Stride : 0;
        }
    }

    __device__ bool has(int j) const {
        return j * Stride < end - first;
    }

    // These rows of a vector, with zeros for those that do not exist.
    template <class Stored, class Wanted>
    __device__ void load(const void *vector, Wanted (&entries)[N]) const {
        const Stored *from = gpu::pinned(static_cast<const Stored *>(vector) + first);
        UNROLL
        for (int j = 0; j < N; j++)
            entries[j] = has(j) ? from[j * Stride] : 0;
    }

    // Whole warps must call it.
    __device__ void update(const markov_sweep &sweep, const Real (&sums)[N]) const {
        const Real keep = static_cast<Real>(sweep.keep), scale = static_cast<Real>(sweep.scale);
        const Real *table = static_cast<const Real *>(sweep.diagonal.table);
        Real old[N], next[N], diagonal[N];
        load<Real>(sweep.in, old);
        UNROLL
        for (int j = 0; j < N; j++)
            diagonal[j] = __ldg(table + classes[j]);
        UNROLL
        for (int j = 0; j < N; j++)
            next[j] = sweep.diagonal_scales ? keep * old[j] + scale * diagonal[j] * sums[j]
                                            : keep * diagonal[j] * old[j] + scale * sums[j];
        if (sweep.constant) {
            Real constant[N];
            load<Real>(sweep.constant, constant);
            UNROLL
            for (int j = 0; j < N; j++)
                next[j] += static_cast<Real>(sweep.weight) * constant[j];
        }
        Real *to = gpu::pinned(static_cast<Real *>(sweep.out) + first);
        UNROLL
        for (int j = 0; j < N; j++)
            if (has(j))
                to[j * Stride] = next[j];
        if (sweep.norms[1])
            raise_norm(sweep, old, next);
    }

    // Few rows come near the norm so far, and only their warps divide. An outdated norm is too
    // small, which does no harm. A maximum has no order, so results repeat bit for bit.
    __device__ void raise_norm(const markov_sweep &sweep, const Real (&old)[N],
                               const Real (&next)[N]) const {
        const double so_far = __ldca(sweep.norms[1]);
        const Real bar = static_cast<Real>(so_far * (1 - 1e-6));
        bool may_raise = false;
        UNROLL
        for (int j = 0; j < N; j++) {
            const Real change = fabs(next[j] - old[j]);
            may_raise |=
                has(j) & (change != 0) & !(change < (sweep.relative ? bar * fabs(next[j]) : bar));
        }
        if (!__any_sync(~0u, may_raise))
            return;
        Bits greatest = 0;
        UNROLL
        for (int j = 0; j < N; j++) {
            const Real change = has(j) ? next[j] - old[j] : 0;
            greatest =
                max(greatest, bits_of(sweep.relative && change != 0 ? change / next[j] : change));
        }
        greatest = warp_max(greatest);
        if (threadIdx.x % gpu::warp_lanes == 0 && greatest > bits_of(so_far))
            atomicMax(reinterpret_cast<Bits *>(sweep.norms[1]), greatest);
    }
};

} // namespace markov
