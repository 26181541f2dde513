// The last kernel of a walk, which adds up the partial sums.
#include "gpu/phylo/walk.cuh"

namespace {

constexpr int block_threads = 256;

// THREADS add up each sum. A block's results go to the host in one piece.
template <int THREADS>
__global__ void add_partials(const __grid_constant__ phylo_walk walk, double *totals,
                             double *sums) {
    constexpr int block_sums = block_threads / THREADS, warps = THREADS / gpu::warp_lanes;
    __shared__ double of_warps[block_sums][warps];
    const int last = phylo_last_sum(&walk), own = blockIdx.x * block_sums + threadIdx.x / THREADS;
    const int count = own <= last ? walk.partial_counts[own] : 0;
    gpu::follow_previous_kernel();
    double sum = 0;
#pragma unroll 8
    for (int i = threadIdx.x % THREADS; i < count; i += THREADS)
        sum += phylo::partial(walk, own, i);
    sum = gpu::warp_sum(sum);
    if (threadIdx.x % gpu::warp_lanes == 0)
        of_warps[threadIdx.x / THREADS][threadIdx.x / gpu::warp_lanes % warps] = sum;
    __syncthreads();
    const int at = walk.edges - last + blockIdx.x * block_sums + threadIdx.x;
    if (threadIdx.x >= block_sums || at > walk.edges)
        return;
    sum = walk.first > 0 ? totals[at] : 0;
    for (const double part : of_warps[threadIdx.x])
        sum += part;
    sums[at] = totals[at] = sum;
}

template <int THREADS>
tb_status launch_sums(const tb_context *context, const phylo_walk &walk,
                      const phylo_common_buffers &common) {
    const unsigned blocks = gpu::blocks_for(phylo_last_sum(&walk) + 1, block_threads / THREADS);
    return gpu::launch({context->stream, blocks, block_threads, true}, add_partials<THREADS>, walk,
                       common.totals, common.sums);
}

} // namespace

tb_status phylo_launch_sums(const tb_context *context, const phylo_walk *walk,
                            const phylo_common_buffers *common) {
    return walk->max_partials <= 10 * gpu::warp_lanes
               ? launch_sums<gpu::warp_lanes>(context, *walk, *common)
               : launch_sums<block_threads>(context, *walk, *common);
}
