// Passes over whole vectors.
#include "gpu/markov/kernels.h"
#include "gpu/markov/update.cuh"

namespace {

using markov::Bits;

constexpr int threads = 256, thread_rows = 4;

template <class Real>
__global__ void __launch_bounds__(threads) update(const __grid_constant__ markov_sweep sweep) {
    if (markov::has_stopped(sweep))
        return;
    const markov::Rows<thread_rows, threads, Real> rows(
        sweep.diagonal, static_cast<int>(blockIdx.x * threads * thread_rows + threadIdx.x),
        static_cast<int>(sweep.rows));
    Real sums[thread_rows];
    rows.template load<Real>(sweep.out, sums);
    rows.update(sweep, sums);
}

// The first warp gets the greatest of the block. `of_warps` is in shared memory.
__device__ Bits block_max(Bits bits, Bits *of_warps) {
    bits = markov::warp_max(bits);
    if (threadIdx.x % gpu::warp_lanes == 0)
        of_warps[threadIdx.x / gpu::warp_lanes] = bits;
    __syncthreads();
    return markov::warp_max(threadIdx.x < blockDim.x / gpu::warp_lanes ? of_warps[threadIdx.x] : 0);
}

__global__ void start_range(double *range) {
    range[0] = INFINITY;
    range[1] = 0;
}

// The least is found as the greatest of the complements of its bits. A NaN shows in the greatest.
template <class Real>
__global__ void __launch_bounds__(threads) bound_quotients(markov_quotients s) {
    __shared__ Bits of_warps[2][gpu::warp_lanes];
    Bits least = 0, greatest = 0;
    for (int64_t i = gpu::thread_in_grid(); i < s.rows; i += gpu::threads_in_grid()) {
        const double x = static_cast<const Real *>(s.x)[i];
        const double divisor = s.offset + s.sign * static_cast<const Real *>(s.y)[i];
        least =
            max(least, ~markov::bits_of(divisor + s.margin <= 0 ? 0 : x / (divisor + s.margin)));
        greatest =
            max(greatest,
                markov::bits_of(divisor - s.margin <= 0 ? INFINITY + x : x / (divisor - s.margin)));
    }
    least = block_max(least, of_warps[0]);
    greatest = block_max(greatest, of_warps[1]);
    if (threadIdx.x == 0) {
        atomicMin(reinterpret_cast<Bits *>(s.range), ~least);
        atomicMax(reinterpret_cast<Bits *>(s.range) + 1, greatest);
    }
}

} // namespace

tb_status markov_launch_update(void *stream, tb_precision precision, const markov_sweep *sweep) {
    return gpu::launch({stream, gpu::blocks_for(sweep->rows, threads * thread_rows), threads},
                       precision == TB_DOUBLE ? update<double> : update<float>, *sweep);
}

tb_status markov_launch_bound_quotients(const tb_context *context, tb_precision precision,
                                        const markov_quotients *how) {
    TB_TRY(gpu::launch({context->stream, 1, 1}, start_range, how->range));
    return gpu::launch({context->stream, gpu::blocks_for(how->rows, 8 * threads), threads},
                       precision == TB_DOUBLE ? bound_quotients<double> : bound_quotients<float>,
                       *how);
}
