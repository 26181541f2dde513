// Instructions that CUDA C++ does not spell, each with a portable form where it needs one.
#pragma once

#include <cstdint>

namespace gpu {

// For overlapped launches: lets the next kernel's blocks take free slots, and waits
// until the previous kernel's writes are visible. Call it before touching anything that changes.
__device__ inline void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// The same pointer, which the compiler will keep in registers. Otherwise it may work out every
// address that starts from it afresh, in 64 bits and several instructions.
template <class T>
__device__ T *pinned(T *pointer) {
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

// Within 2^-23 of the square root, in one instruction.
__device__ inline float approximate_sqrt(float x) {
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
}

// These two are good to about 2^-22: starting points for Newton's method.
__device__ inline double approximate_rsqrt(double x) {
    double inverse_root;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse_root) : "d"(x));
    return inverse_root;
}

__device__ inline double approximate_reciprocal(double x) {
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
    return inverse;
}

// Within an ulp or two, for a normal x, without the branches of a division.
__device__ inline double reciprocal(double x) {
    const double rough = approximate_reciprocal(x), miss = fma(-x, rough, 1.0);
    return fma(rough, fma(miss, miss, miss), rough);
}

__device__ inline void prefetch_to_l2(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// These move numbers of global memory under a predicate. A branch in its place would end the
// run of instructions within which the compiler may overlap them with others.
__device__ inline void load_if(bool wanted, const double2 *from, double2 &to) {
    asm volatile("{.reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global.v2.f64 {%0,%1}, [%3];}"
                 : "+d"(to.x), "+d"(to.y)
                 : "r"(int{wanted}), "l"(from));
}

__device__ inline void load_if(bool wanted, const float2 *from, float2 &to) {
    asm volatile("{.reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global.v2.f32 {%0,%1}, [%3];}"
                 : "+f"(to.x), "+f"(to.y)
                 : "r"(int{wanted}), "l"(from));
}

__device__ inline void load_if(bool wanted, const int *from, int &to) {
    asm volatile("{.reg .pred p; setp.ne.s32 p, %1, 0; @p ld.global.s32 %0, [%2];}"
                 : "+r"(to)
                 : "r"(int{wanted}), "l"(from));
}

__device__ inline void store_if(bool wanted, double2 *to, double2 two) {
    asm volatile(
        "{.reg .pred p; setp.ne.s32 p, %2, 0; @p st.global.v2.f64 [%3], {%0,%1};}" ::"d"(two.x),
        "d"(two.y), "r"(int{wanted}), "l"(to));
}

__device__ inline void store_if(bool wanted, float2 *to, float2 two) {
    asm volatile(
        "{.reg .pred p; setp.ne.s32 p, %2, 0; @p st.global.v2.f32 [%3], {%0,%1};}" ::"f"(two.x),
        "f"(two.y), "r"(int{wanted}), "l"(to));
}

// Each rounded to the nearest.
__device__ inline uint32_t pack_bf16(float low, float high) {
    uint32_t both;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
    return both;
}

// Adds to COUNT aligned neighbours. Hopper takes four floats at once.
template <int COUNT, class Real>
__device__ void add_atomically(Real *to, const Real *values) {
#if __CUDA_ARCH__ >= 900
    if constexpr (sizeof(Real) == 4) {
        for (int i = 0; i < COUNT; i += 4)
            atomicAdd(reinterpret_cast<float4 *>(to + i),
                      float4{values[i], values[i + 1], values[i + 2], values[i + 3]});
    } else
#endif
        for (int i = 0; i < COUNT; i++)
            atomicAdd(to + i, values[i]);
}

// C (16 x 8) += A (16 x 4) B (4 x 8) on the tensor cores. Lane 4 g + t holds A[g][t] and
// A[g + 8][t]; B[t][g]; and C[g][2 t], C[g][2 t + 1] and the same of row g + 8.
__device__ inline void mma_16x8x4(double (&c)[4], double a0, double a1, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a0), "d"(a1), "d"(b));
#else
    for (int half = 0; half < 2; half++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
            : "d"(half ? a1 : a0), "d"(b));
#endif
}

// Two of those: a0, a1 with b.x, and a2, a3 with b.y.
__device__ inline void mma_16x8x8(double (&c)[4], double a0, double a1, double a2, double a3,
                                  double2 b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a0), "d"(a1), "d"(a2), "d"(a3), "d"(b.x), "d"(b.y));
#else
    mma_16x8x4(c, a0, a1, b.x);
    mma_16x8x4(c, a2, a3, b.y);
#endif
}

__device__ inline uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

} // namespace gpu
