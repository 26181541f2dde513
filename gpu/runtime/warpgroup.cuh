// Products of tf32 by a warpgroup: four warps that share one operand. Hopper's tensor cores read
// that from shared memory themselves, in code for sm_90a. Elsewhere each warp fetches it for
// mma_tf32.
#pragma once

#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/tensor.cuh"

namespace gpu {

// Eight columns of the shared operand, with 32 terms each. Runs of four terms change places.
struct alignas(1024) SharedEight {
    float terms[8][32];

    __device__ static int place(int column, int term) {
        return term ^ column % 8 * 4;
    }
};

// A thread calls this between its writes to a shared operand and the barrier before the product.
__device__ inline void publish_operand() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

#define GPU_FOUR(i) "+f"(c[i][0]), "+f"(c[i][1]), "+f"(c[i][2]), "+f"(c[i][3])

// Starts C (64 x 64) += A (64 x 8) B (8 x 64), with the terms of B from `first` on.
__device__ __forceinline__ void start_product(float (*c)[4], float4 a, const SharedEight *b,
                                              int first) {
    constexpr uint64_t swizzled = uint64_t{1} << 62, next_eight = uint64_t{sizeof *b / 16} << 32,
                       unused = 1 << 16;
    const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(b->terms[0] + first));
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k8.f32.tf32.tf32 "
                 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,"
                 "%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, 1, 1, 1;"
                 : GPU_FOUR(0), GPU_FOUR(1), GPU_FOUR(2), GPU_FOUR(3), GPU_FOUR(4), GPU_FOUR(5),
                   GPU_FOUR(6), GPU_FOUR(7)
                 : "r"(__float_as_uint(a.x)), "r"(__float_as_uint(a.y)), "r"(__float_as_uint(a.z)),
                   "r"(__float_as_uint(a.w)),
                   "l"(swizzled | next_eight | unused | (address >> 4 & 0x3fff)));
}

// Keeps the compiler from moving the use of these registers across the instructions around it.
template <int ROWS, int EIGHTS>
__device__ __forceinline__ void hold(float (&all)[ROWS][EIGHTS][4]) {
    UNROLL
    for (int i = 0; i < ROWS * EIGHTS; i++) {
        float(*c)[4] = all[i / EIGHTS];
        asm volatile("" : GPU_FOUR(i % EIGHTS)::"memory");
    }
}

#undef GPU_FOUR

#endif

// C += A B over 32 terms. Each warp has ROWS times 16 rows of its own, and every piece of 16 x 8 of
// its A and C is laid out as for mma_tf32. EIGHTS is a multiple of eight.
template <int ROWS, int EIGHTS, class Work>
__device__ __forceinline__ void multiply_shared(float (&c)[ROWS][EIGHTS][4],
                                                const float4 (&a)[ROWS][4], const SharedEight *b,
                                                Work meanwhile) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    hold(c);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    UNROLL
    for (int i = 0; i < 4 * ROWS; i++) {
        UNROLL
        for (int e = 0; e < EIGHTS; e += 8)
            start_product(c[i % ROWS] + e, a[i % ROWS][i / ROWS], b + e, i / ROWS * 8);
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    meanwhile();
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    hold(c);
#else
    meanwhile();
    const int column = threadIdx.x % warp_lanes / 4;
    UNROLL
    for (int i = 0; i < 4 * EIGHTS; i++) {
        const int e = i % EIGHTS, term = i / EIGHTS * 8 + threadIdx.x % 4;
        const float *terms = b[e].terms[column];
        const float2 pair = {terms[b->place(column, term)], terms[b->place(column, term + 4)]};
        UNROLL
        for (int r = 0; r < ROWS; r++)
            mma_tf32(c[r][e], a[r][i / EIGHTS], pair);
    }
#endif
}

} // namespace gpu
