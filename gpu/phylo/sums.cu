// The two small kernels of a walk: joining the categories, and adding up the partial sums.
#include "gpu/phylo/walk.cuh"

namespace {

constexpr int mixing_threads = 128, summing_threads = 256;

__host__ __device__ int64_t partials_of_edge(const phylo_walk &walk) {
    return walk.categories * walk.columns /
           (walk.groups == 1 ? int{PHYLO_THREAD_TILE} : int{PHYLO_TENSOR_TILE});
}

__global__ void mix_categories(const __grid_constant__ phylo_walk walk,
                               const __grid_constant__ phylo_mixture mixture, double *columns) {
    gpu::follow_previous_kernel();
    const int64_t column = gpu::thread_in_grid(), pattern = walk.first + column;
    double term = 0;
    if (column < walk.columns && pattern < walk.patterns) {
        term = phylo_mix(&mixture, pattern, walk.roots + column, walk.exponents + column,
                         walk.capacity);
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

// A block for each edge, and the last for lnL.
__global__ void add_partials(const __grid_constant__ phylo_walk walk, double *totals,
                             double *sums) {
    gpu::follow_previous_kernel();
    const bool last = blockIdx.x == gridDim.x - 1;
    const double *partials = walk.partials + blockIdx.x * partials_of_edge(walk);
    const int64_t count =
        last ? (walk.columns + gpu::warp_lanes - 1) / gpu::warp_lanes : partials_of_edge(walk);
    double sum = 0;
#pragma unroll 8
    for (int64_t i = threadIdx.x; i < count; i += summing_threads)
        sum += partials[i];
    sum = gpu::block_sum(sum);
    const int at = last ? walk.taxa + walk.steps - 1 : blockIdx.x;
    if (threadIdx.x == 0)
        sums[at] = totals[at] = sum + (walk.first > 0 ? totals[at] : 0);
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
    const unsigned blocks = walk->gradient ? walk->taxa + walk->steps : 1;
    return gpu::launch({context->stream, blocks, summing_threads, true}, add_partials, *walk,
                       common->totals, common->sums);
}
