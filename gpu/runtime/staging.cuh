// Copies into shared memory that run while the block computes. Hopper's copy engine makes them, and
// on older cards the block's threads do.
#pragma once

#include <cstdint>

namespace gpu {

// All threads of a block make the same calls: any number of copy(), and then finish().
class Stager {
  public:
    // `barrier` is in shared memory.
    __device__ explicit Stager(uint64_t *barrier) : barrier_(shared_address(barrier)) {
#if __CUDA_ARCH__ >= 900
        if (is_first()) {
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier_) : "memory");
            asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        }
        __syncthreads();
#endif
    }

    // Both addresses and the size are multiples of 16.
    __device__ void copy(void *to, const void *from, uint32_t bytes) const {
#if __CUDA_ARCH__ >= 900
        if (is_first())
            asm volatile("mbarrier.expect_tx.shared::cta.b64 [%3], %2;\n"
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                         "[%0], [%1], %2, [%3];" ::"r"(shared_address(to)),
                         "l"(from), "r"(bytes), "r"(barrier_)
                         : "memory");
#else
        const uint32_t thread = threadIdx.y * blockDim.x + threadIdx.x;
        for (uint32_t at = 16 * thread; at < bytes; at += 16 * blockDim.x * blockDim.y)
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to) + at),
                         "l"(static_cast<const char *>(from) + at)
                         : "memory");
#endif
    }

    // Waits for the copies, and for every thread of the block.
    __device__ void finish() {
#if __CUDA_ARCH__ >= 900
        if (is_first())
            asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier_) : "memory");
        for (uint32_t done = 0; !done;)
            asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                         "selp.u32 %0, 1, 0, p;}"
                         : "=r"(done)
                         : "r"(barrier_), "r"(phase_)
                         : "memory");
        phase_ ^= 1;
#else
        asm volatile("cp.async.wait_all;" ::: "memory");
#endif
        __syncthreads();
    }

  private:
    __device__ static bool is_first() {
        return threadIdx.x == 0 && threadIdx.y == 0;
    }

    __device__ static uint32_t shared_address(const void *pointer) {
        return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
    }

    uint32_t barrier_, phase_ = 0;
};

} // namespace gpu
