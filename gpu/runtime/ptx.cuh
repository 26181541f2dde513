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

__device__ inline uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

} // namespace gpu
