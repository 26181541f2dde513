// Passes over whole vectors.
#include "gpu/markov/kernels.h"
#include "gpu/markov/update.cuh"

namespace {

using markov::Bits;

constexpr int threads = 256, thread_rows = 4;

template <class Real>
__global__ void __launch_bounds__(threads) update(markov_sweep sweep) {
    const int first = blockIdx.x * threads * thread_rows + threadIdx.x,
              end = static_cast<int>(sweep.rows);
    int classes[thread_rows];
    Real sums[thread_rows];
    if (markov::has_stopped(sweep))
        return;
    UNROLL
    for (int j = 0; j < thread_rows; j++) {
        const int row = first + j * threads;
        classes[j] = row < end ? markov::class_of(sweep.diagonal, row) : 0;
        sums[j] = row < end ? static_cast<const Real *>(sweep.out)[row] : 0;
    }
    markov::publish_norm(sweep, markov::update_rows(sweep, first, threads, end, classes, sums));
}

__global__ void start_survey(double *range) {
    range[0] = INFINITY;
    range[1] = 0;
}

// The least is found as the greatest of the complements of its bits. A NaN shows in the greatest.
template <class Real>
__global__ void __launch_bounds__(threads) survey(markov_survey s) {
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
    least = markov::block_max(least, of_warps[0]);
    greatest = markov::block_max(greatest, of_warps[1]);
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

tb_status markov_launch_survey(const tb_context *context, tb_precision precision,
                               const markov_survey *how) {
    TB_TRY(gpu::launch({context->stream, 1, 1}, start_survey, how->range));
    return gpu::launch({context->stream, gpu::blocks_for(how->rows, 8 * threads), threads},
                       precision == TB_DOUBLE ? survey<double> : survey<float>, *how);
}
