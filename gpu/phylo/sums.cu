// The two small kernels of a walk: joining the categories, and adding up the partial sums.
#include "gpu/phylo/walk.cuh"

namespace {

constexpr int mixing_threads = 128, summing_threads = 256;

__host__ __device__ int64_t partials_of_edge(const phylo_walk &walk) {
    return walk.categories * (unsigned(walk.columns) / walk.tile);
}

__global__ void mix_categories(const __grid_constant__ phylo_walk walk,
                               const __grid_constant__ phylo_mixture mixture, double *columns) {
    gpu::follow_previous_kernel();
    const int64_t column = gpu::thread_in_grid(), pattern = walk.first + column;
    double term = 0;
    if (column < walk.columns && pattern < walk.patterns && mixture.counts[pattern] != 0) {
        const phylo_mixture own = phylo_mixture_from(mixture, phylo::table_category(walk, column));
        term =
            phylo_mix(&own, pattern, walk.roots + column, walk.exponents + column, walk.capacity);
        columns[pattern] = term;
        term *= mixture.counts[pattern];
    } else if (column < walk.columns) {
        for (int r = 0; r < walk.categories; r++)
            walk.roots[r * walk.capacity + column] = 0;
    }
    const int64_t edges = walk.gradient ? walk.taxa + walk.steps - 1 : 0;
    term = gpu::warp_sum(term);
    if (column % gpu::warp_lanes == 0 && column < walk.columns)
        walk.partials[edges * partials_of_edge(walk) + column / gpu::warp_lanes] = term;
}

// THREADS add up each edge's partial sums, and the last lnL's. A block's results go to the host in
// one piece.
template <int THREADS>
__global__ void add_partials(const __grid_constant__ phylo_walk walk, double *totals,
                             double *sums) {
    constexpr int block_sums = summing_threads / THREADS, warps = THREADS / gpu::warp_lanes;
    __shared__ double of_warps[block_sums][warps];
    const int edges = walk.taxa + walk.steps - 1, last = walk.gradient ? edges : 0;
    const int own = blockIdx.x * block_sums + threadIdx.x / THREADS;
    const double *partials = walk.partials + own * partials_of_edge(walk);
    const int64_t count = own < last ? partials_of_edge(walk) : walk.columns / gpu::warp_lanes;
    gpu::follow_previous_kernel();
    double sum = 0;
#pragma unroll 8
    for (int64_t i = threadIdx.x % THREADS; i < (own <= last ? count : 0); i += THREADS)
        sum += partials[i];
    sum = gpu::warp_sum(sum);
    if (threadIdx.x % gpu::warp_lanes == 0)
        of_warps[threadIdx.x / THREADS][threadIdx.x / gpu::warp_lanes % warps] = sum;
    __syncthreads();
    const int at = edges - last + blockIdx.x * block_sums + threadIdx.x;
    if (threadIdx.x >= block_sums || at > edges)
        return;
    sum = walk.first > 0 ? totals[at] : 0;
    for (const double part : of_warps[threadIdx.x])
        sum += part;
    sums[at] = totals[at] = sum;
}

template <int THREADS>
tb_status launch_sums(const tb_context *context, const phylo_walk &walk,
                      const phylo_common_buffers &common) {
    const int sums = walk.gradient ? walk.taxa + walk.steps : 1;
    const unsigned blocks = gpu::blocks_for(sums, summing_threads / THREADS);
    return gpu::launch({context->stream, blocks, summing_threads, true}, add_partials<THREADS>,
                       walk, common.totals, common.sums);
}

} // namespace

tb_status phylo_launch_mixture(const tb_context *context, const phylo_walk *walk,
                               const phylo_mixture *mixture, double *columns) {
    return gpu::launch(
        {context->stream, gpu::blocks_for(walk->columns, mixing_threads), mixing_threads, true},
        mix_categories, *walk, *mixture, columns);
}

tb_status phylo_launch_sums(const tb_context *context, const phylo_walk *walk,
                            const phylo_common_buffers *common) {
    return partials_of_edge(*walk) <= 8 * gpu::warp_lanes
               ? launch_sums<gpu::warp_lanes>(context, *walk, *common)
               : launch_sums<summing_threads>(context, *walk, *common);
}
