#include "gpu/phylo/wide.h"
#include "gpu/runtime/launch.cuh"

namespace {

// Small blocks spread few columns over many multiprocessors.
constexpr int walking_threads = 32, summing_threads = 256;

__device__ int64_t own_place(const phylo_wide_batch &batch) {
    return blockIdx.y * batch.capacity + gpu::thread_in_grid();
}

__device__ phylo_wide_walker own_walker(const phylo_wide_batch &batch) {
    return {&batch.walk,
            int(blockIdx.y),
            batch.tips + (batch.first + gpu::thread_in_grid()) * batch.walk.taxa,
            batch.vectors + own_place(batch),
            batch.scaled + own_place(batch),
            batch.walk.mixture.categories * batch.capacity};
}

__device__ phylo_wide likelihood_of(const phylo_wide_batch &batch, int64_t column) {
    return phylo_wide_mix(&batch.walk, batch.first + column, batch.roots + column, batch.capacity);
}

// Blocks are (column block, category).
__global__ void walk_up(const __grid_constant__ phylo_wide_batch batch) {
    if (gpu::thread_in_grid() >= batch.columns)
        return;
    const phylo_wide_walker walker = own_walker(batch);
    batch.roots[own_place(batch)] = phylo_wide_up(&walker);
}

__global__ void walk_down(const __grid_constant__ phylo_wide_batch batch) {
    if (gpu::thread_in_grid() >= batch.columns)
        return;
    const phylo_wide_walker walker = own_walker(batch);
    phylo_wide_down(&walker, batch.roots[own_place(batch)],
                    likelihood_of(batch, gpu::thread_in_grid()),
                    batch.derivatives + own_place(batch));
}

__device__ double derivative_of(const phylo_wide_batch &batch, int64_t edge, int64_t column) {
    const int categories = batch.walk.mixture.categories;
    double sum = 0;
    for (int r = 0; r < categories; r++)
        sum += batch.derivatives[(edge * categories + r) * batch.capacity + column];
    return sum;
}

// A block for each edge, and the last for lnL.
__global__ void add_columns(const __grid_constant__ phylo_wide_batch batch, double *columns,
                            double *totals, double *sums) {
    const bool last = blockIdx.x == gridDim.x - 1;
    const int edge = last ? batch.walk.taxa + batch.walk.steps - 1 : blockIdx.x;
    double sum = 0;
    for (int64_t column = threadIdx.x; column < batch.columns; column += summing_threads) {
        const int64_t pattern = batch.first + column;
        const double value = last ? phylo_wide_log(likelihood_of(batch, column))
                                  : derivative_of(batch, edge, column);
        const double term = batch.walk.mixture.counts[pattern] * value;
        if (last)
            columns[pattern] = value;
        else if (batch.terms)
            batch.terms[edge * batch.patterns + pattern] = term;
        sum += term;
    }
    sum = gpu::block_sum(sum);
    if (threadIdx.x == 0)
        sums[edge] = totals[edge] = sum + (batch.first > 0 ? totals[edge] : 0);
}

} // namespace

tb_status phylo_launch_wide(const tb_context *context, const phylo_wide_batch *batch,
                            const phylo_common_buffers *common) {
    const phylo_wide_walk &walk = batch->walk;
    const dim3 blocks(gpu::blocks_for(batch->columns, walking_threads), walk.mixture.categories);
    tb_mark(context, "post_order");
    TB_TRY(gpu::launch({context->stream, blocks, walking_threads}, walk_up, *batch));
    if (walk.gradient) {
        tb_mark(context, "pre_order");
        TB_TRY(gpu::launch({context->stream, blocks, walking_threads}, walk_down, *batch));
    }
    tb_mark(context, "reduction");
    const unsigned sums = walk.gradient ? walk.taxa + walk.steps : 1;
    return gpu::launch({context->stream, sums, summing_threads}, add_columns, *batch,
                       common->columns, common->totals, common->sums);
}
