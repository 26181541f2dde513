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

__device__ inline uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

} // namespace gpu
