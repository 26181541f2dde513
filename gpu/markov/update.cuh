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

// The first warp gets the greatest of the block. `of_warps` is in shared memory.
__device__ inline Bits block_max(Bits bits, Bits *of_warps) {
    bits = warp_max(bits);
    if (threadIdx.x % gpu::warp_lanes == 0)
        of_warps[threadIdx.x / gpu::warp_lanes] = bits;
    __syncthreads();
    return warp_max(threadIdx.x < blockDim.x / gpu::warp_lanes ? of_warps[threadIdx.x] : 0);
}

// Every thread of the grid gets the same answer.
__device__ inline bool has_stopped(const markov_sweep &sweep) {
    if (sweep.norms[1] && gpu::thread_in_grid() == 0)
        *sweep.norms[2] = 0;
    return sweep.norms[1] && *sweep.norms[0] <= sweep.stop_at;
}

// A maximum does not depend on the order, so results repeat bit for bit.
__device__ inline void publish_norm(const markov_sweep &sweep, Bits change) {
    __shared__ Bits of_warps[gpu::warp_lanes];
    if (!sweep.norms[1])
        return;
    change = block_max(change, of_warps);
    if (threadIdx.x == 0)
        atomicMax(reinterpret_cast<Bits *>(sweep.norms[1]), change);
}

// The row's place in the diagonal's table.
__device__ inline int class_of(const markov_diagonal &diagonal, int row) {
    return diagonal.class_bytes == 1 ? __ldg(static_cast<const uint8_t *>(diagonal.classes) + row)
           : diagonal.class_bytes == 2
               ? __ldg(static_cast<const uint16_t *>(diagonal.classes) + row)
               : row;
}

// A thread's N rows are `stride` apart, and those from `end` on do not exist. Returns their
// greatest change.
template <int N, class Real>
__device__ Bits update_rows(const markov_sweep &sweep, int first, int stride, int end,
                            const int (&classes)[N], const Real (&sums)[N]) {
    Real old[N] = {}, diagonal[N] = {}, constant[N] = {};
    UNROLL
    for (int j = 0; j < N; j++) {
        const int row = first + j * stride;
        if (row >= end)
            continue;
        old[j] = __ldg(static_cast<const Real *>(sweep.in) + row);
        diagonal[j] = __ldg(static_cast<const Real *>(sweep.diagonal.table) + classes[j]);
        constant[j] = sweep.constant ? __ldg(static_cast<const Real *>(sweep.constant) + row) : 0;
    }
    Bits greatest = 0;
    UNROLL
    for (int j = 0; j < N; j++) {
        const Real kept = sweep.diagonal_scales ? old[j] : diagonal[j] * old[j];
        const Real moved = sweep.diagonal_scales ? diagonal[j] * sums[j] : sums[j];
        const Real next = static_cast<Real>(sweep.keep) * kept +
                          static_cast<Real>(sweep.scale) * moved +
                          static_cast<Real>(sweep.weight) * constant[j];
        const Real change = next - old[j];
        if (first + j * stride >= end)
            continue;
        static_cast<Real *>(sweep.out)[first + j * stride] = next;
        if (sweep.norms[1])
            greatest =
                max(greatest, bits_of(sweep.relative && change != 0 ? change / next : change));
    }
    return greatest;
}

} // namespace markov
