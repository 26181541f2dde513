// Checked kernel launches, and helpers that every kernel file wants.
#pragma once

#include <cstdint>
#include <cuda_runtime.h>

#include "gpu/runtime/check.h"
#include "gpu/runtime/device.h"
#include "gpu/runtime/ptx.cuh"

#define UNROLL _Pragma("unroll")

namespace gpu {

constexpr int warp_lanes = 32;

// What a block can have on every supported card. sm_86 and sm_89 have the least.
constexpr size_t max_shared_bytes = 99 << 10;

struct Launch {
    void *stream;
    dim3 blocks, threads;
    // Whether the kernel may be scheduled while its predecessor drains, which Hopper can do and
    // which saves the gap between them. Such a kernel must call follow_previous_kernel().
    bool overlapped = false;
    size_t shared_bytes = 0;
};

// The limit only rises, since a graph may hold an earlier launch that needs more.
template <class Kernel>
tb_status reserve_shared_memory(Kernel kernel, size_t bytes) {
    cudaFuncAttributes now;
    TB_TRY(gpu_check(cudaFuncGetAttributes(&now, kernel), "to load a kernel"));
    if (bytes <= static_cast<size_t>(now.maxDynamicSharedSizeBytes))
        return TB_OK;
    return gpu_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          static_cast<int>(bytes)),
                     "to reserve shared memory");
}

template <class... Parameters, class... Arguments>
tb_status launch(const Launch &how, void (*kernel)(Parameters...), const Arguments &...arguments) {
    if (how.shared_bytes > 32 << 10) // Static shared memory counts against the default 48 KiB too.
        TB_TRY(reserve_shared_memory(kernel, how.shared_bytes));
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = how.blocks;
    config.blockDim = how.threads;
    config.stream = static_cast<cudaStream_t>(how.stream);
    config.dynamicSmemBytes = how.shared_bytes;
    config.attrs = &overlap;
    // Code compiled for an older card lacks the wait, even where it runs on a newer one.
    config.numAttrs =
        how.overlapped && TB_HAVE_HOPPER_CODE && gpu_opened()->compute_capability >= 90;
    return gpu_check(cudaLaunchKernelEx(&config, kernel, arguments...), "to launch a kernel");
}

inline unsigned blocks_for(int64_t items, int items_per_block) {
    return static_cast<unsigned>((items + items_per_block - 1) / items_per_block);
}

__device__ inline int64_t thread_in_grid() {
    return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__device__ inline int64_t threads_in_grid() {
    return int64_t{gridDim.x} * blockDim.x;
}

// Every lane gets the sum over the lanes that agree with it modulo `stride`,
// added in a fixed order.
__device__ inline double warp_sum(double value, int stride = 1) {
    UNROLL
    for (int distance = warp_lanes / 2; distance >= stride; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

// The first warp gets the sum over the block. Call it once in a kernel.
__device__ inline double block_sum(double value) {
    __shared__ double of_warps[warp_lanes];
    value = warp_sum(value);
    if (threadIdx.x % warp_lanes == 0)
        of_warps[threadIdx.x / warp_lanes] = value;
    __syncthreads();
    return warp_sum(threadIdx.x < blockDim.x / warp_lanes ? of_warps[threadIdx.x] : 0);
}

// Division of numbers under 2^31 by a multiplication (Granlund and Montgomery, 1994).
struct Divisor {
    uint32_t value = 1, multiplier = 1, shift = 0;

    Divisor() = default;
    explicit Divisor(int divisor) : value(static_cast<uint32_t>(divisor)) {
        while ((uint64_t{1} << shift) < value)
            shift++;
        multiplier = static_cast<uint32_t>((((uint64_t{1} << shift) - value) << 32) / value + 1);
    }

    // Replaces `number` by the quotient, and returns the remainder.
    __device__ uint32_t split(uint32_t &number) const {
        const uint32_t quotient = (__umulhi(number, multiplier) + number) >> shift;
        const uint32_t remainder = number - quotient * value;
        number = quotient;
        return remainder;
    }
};

} // namespace gpu
