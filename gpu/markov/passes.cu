// The passes of core/markov/passes.h.
#include "gpu/markov/kernels.h"
#include "gpu/runtime/launch.cuh"

namespace {

using gpu::warp_lanes;

constexpr int threads = 512;

__device__ markov_totals merge_warp(markov_totals own) {
    UNROLL
    for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
        const auto other = [&](double value) { return __shfl_xor_sync(~0u, value, distance); };
        own = markov_merge_totals(own, {other(own.dot), other(own.squares), other(own.sum),
                                        other(own.least), other(own.greatest), other(own.noise)});
    }
    return own;
}

__device__ void write_totals(markov_totals own, markov_totals *blocks) {
    __shared__ markov_totals of_warps[threads / warp_lanes];
    own = merge_warp(own);
    if (threadIdx.x % warp_lanes == 0)
        of_warps[threadIdx.x / warp_lanes] = own;
    __syncthreads();
    if (threadIdx.x >= warp_lanes)
        return;
    own =
        merge_warp(threadIdx.x < threads / warp_lanes ? of_warps[threadIdx.x] : markov_no_totals());
    if (threadIdx.x == 0)
        blocks[blockIdx.x] = own;
}

__global__ void __launch_bounds__(threads) expand(const __grid_constant__ markov_expansion how) {
    const int64_t i = gpu::thread_in_grid();
    if (i < how.rows)
        how.out[i] = markov_expanded(&how, i);
}

__global__ void __launch_bounds__(threads) combine(const __grid_constant__ markov_combination how) {
    markov_totals own = markov_no_totals();
    for (int64_t i = gpu::thread_in_grid(); i < how.rows; i += gpu::threads_in_grid()) {
        const double partner = how.partner ? how.partner[i] : markov_shadow(i);
        const double entry = how.out[i] = markov_combined(&how, i);
        own = markov_merge_totals(own, {entry * partner, entry * entry, entry, entry, entry, 0});
    }
    write_totals(own, how.blocks);
}

__global__ void __launch_bounds__(threads)
    bound_residuals(const __grid_constant__ markov_residuals how) {
    markov_totals own = markov_no_totals();
    for (int64_t i = gpu::thread_in_grid(); i < how.rows; i += gpu::threads_in_grid())
        own = markov_merge_totals(own, markov_residual_at(&how, i));
    write_totals(own, how.blocks);
}

gpu::Launch in_blocks(const tb_context *context, int64_t rows) {
    return {context->stream, static_cast<unsigned>(markov_block_count(rows)), threads};
}

} // namespace

tb_status markov_launch_expand(const tb_context *context, const markov_expansion *how) {
    return gpu::launch({context->stream, gpu::blocks_for(how->rows, threads), threads}, expand,
                       *how);
}

tb_status markov_launch_combine(const tb_context *context, const markov_combination *how) {
    return gpu::launch(in_blocks(context, how->rows), combine, *how);
}

tb_status markov_launch_bound_residuals(const tb_context *context, const markov_residuals *how) {
    return gpu::launch(in_blocks(context, how->rows), bound_residuals, *how);
}
