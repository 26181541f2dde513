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
#define GPU_EIGHT_FOURS(i)                                                                         \
    GPU_FOUR(i), GPU_FOUR(i + 1), GPU_FOUR(i + 2), GPU_FOUR(i + 3), GPU_FOUR(i + 4),               \
        GPU_FOUR(i + 5), GPU_FOUR(i + 6), GPU_FOUR(i + 7)
#define GPU_OPERANDS                                                                               \
    "r"(__float_as_uint(a.x)), "r"(__float_as_uint(a.y)), "r"(__float_as_uint(a.z)),               \
        "r"(__float_as_uint(a.w)), "l"(b)

// Where the tensor cores find the terms from `first` on.
__device__ __forceinline__ uint64_t describe(const SharedEight *b, int first) {
    constexpr uint64_t swizzled = uint64_t{1} << 62, next_eight = uint64_t{sizeof *b / 16} << 32,
                       unused = 1 << 16;
    const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(b));
    return (swizzled | next_eight | unused | (address >> 4 & 0x3fff)) + first / 4;
}

// These start C += A B for 64 rows and 8 terms, with 64 or 128 columns.

__device__ __forceinline__ void start_product(float (&c)[8][4], float4 a, uint64_t b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k8.f32.tf32.tf32 "
                 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,"
                 "%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, 1, 1, 1;"
                 : GPU_EIGHT_FOURS(0)
                 : GPU_OPERANDS);
}

__device__ __forceinline__ void start_product(float (&c)[16][4], float4 a, uint64_t b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k8.f32.tf32.tf32 "
                 "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,"
                 "%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,"
                 "%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,"
                 "%62,%63}, {%64,%65,%66,%67}, %68, 1, 1, 1;"
                 : GPU_EIGHT_FOURS(0), GPU_EIGHT_FOURS(8)
                 : GPU_OPERANDS);
}

// Keeps the compiler from moving the use of these registers across the instructions around it.
template <int EIGHTS>
__device__ __forceinline__ void hold(float (&c)[EIGHTS][4]) {
    UNROLL
    for (int i = 0; i < EIGHTS; i++)
        asm volatile("" : GPU_FOUR(i)::"memory");
}

#undef GPU_OPERANDS
#undef GPU_EIGHT_FOURS
#undef GPU_FOUR

#endif

// C += A B over 32 terms. Each warp has 16 rows of its own, and every piece of 16 x 8 of its A and
// C is laid out as for mma_tf32. It calls `meanwhile` while the tensor cores work.
template <int EIGHTS, class Work>
__device__ __forceinline__ void multiply_shared(float (&c)[EIGHTS][4], const float4 (&a)[4],
                                                const SharedEight *b, Work meanwhile) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    hold(c);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    UNROLL
    for (int i = 0; i < 4; i++)
        start_product(c, a[i], describe(b, 8 * i));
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
        mma_tf32(c[e], a[i / EIGHTS],
                 {terms[b->place(column, term)], terms[b->place(column, term + 4)]});
    }
#endif
}

} // namespace gpu
