// Products of tf32 on the tensor cores, and the copies that feed them.
#pragma once

#include <cstdint>

namespace gpu {

// C (16 x 8) += A (16 x 8) B (8 x 8), which ignores the bits of A and B beyond tf32's. Lane 4 g + t
// holds A[g][t], A[g + 8][t], A[g][t + 4] and A[g + 8][t + 4]; B[t][g] and B[t + 4][g]; and
// C[g][2 t], C[g][2 t + 1] and the same of row g + 8.
__device__ inline void mma_tf32(float (&c)[4], float4 a, float2 b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
        "{%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(__float_as_uint(a.x)), "r"(__float_as_uint(a.y)), "r"(__float_as_uint(a.z)),
          "r"(__float_as_uint(a.w)), "r"(__float_as_uint(b.x)), "r"(__float_as_uint(b.y)));
}

// An A for mma_tf32 from shared memory. Lane 16 h + r points to the terms from 4 h on of row r.
__device__ inline float4 load_fragment(const float *four_terms) {
    uint4 words;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "r"(static_cast<uint32_t>(__cvta_generic_to_shared(four_terms)))
                 : "memory");
    return {__uint_as_float(words.x), __uint_as_float(words.y), __uint_as_float(words.z),
            __uint_as_float(words.w)};
}

// Starts a copy of 4, 8 or 16 bytes to shared memory, or of zeros if the source does not exist.
template <int BYTES>
__device__ void start_copy(void *to, const void *from, bool exists) {
    const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(to));
    if constexpr (BYTES == 16)
        asm volatile("{.reg .pred absent; setp.eq.b32 absent, %2, 0;"
                     "cp.async.cg.shared.global [%0], [%1], 16, absent;}" ::"r"(address),
                     "l"(from), "r"(int{exists})
                     : "memory");
    else
        asm volatile("{.reg .pred absent; setp.eq.b32 absent, %2, 0;"
                     "cp.async.ca.shared.global [%0], [%1], %3, absent;}" ::"r"(address),
                     "l"(from), "r"(int{exists}), "n"(BYTES)
                     : "memory");
}

__device__ inline void end_group_of_copies() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// For all of the thread's groups but the latest PENDING.
template <int PENDING>
__device__ void wait_for_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

} // namespace gpu
