// Every edge's tables in one launch: a product of Poisson weights and the basis, always in double.
#include <algorithm>

#include "gpu/phylo/common_buffers.h"
#include "gpu/runtime/launch.cuh"

namespace {

// A thread makes two entries of `block_edges` edges, so each load serves many edges.
constexpr int block_edges = 16, max_threads = 256;

// With more, the lengths are read from the host only once.
constexpr int max_categories_from_host = 16;

struct Table {
    int first_edge, edges, entries;
    bool single;
    const double *basis;
    void *data;
    int64_t category_stride;
    unsigned entry_blocks, blocks;
};

struct Work {
    Table tables[PHYLO_MAX_TABLES];
    const phylo_category *categories;
    const double *lengths;
    unsigned category_blocks;
    int terms, diameter;
    double reach;
};

// Returns the most terms that any of the edges needs. Those beyond the reach are made afterwards.
__device__ int find_weights(const Work &work, const double *lengths, int edges, double speed,
                            double (*weights)[block_edges]) {
    __shared__ int max_terms;
    const int e = threadIdx.x;
    if (e < block_edges) {
        const double mean = e < edges ? fmin(lengths[e] * speed, work.reach) : 0;
        const int own = phylo_poisson(mean, work.diameter, work.terms, &weights[0][e], block_edges);
        const int most = __reduce_max_sync((1u << block_edges) - 1, own);
        for (int k = own; k < most; k++)
            weights[k][e] = 0;
        if (e == 0)
            max_terms = most;
    }
    __syncthreads();
    return max_terms;
}

__global__ void __launch_bounds__(max_threads, 2) sum_series(const __grid_constant__ Work work) {
    extern __shared__ int4 shared[];
    auto *weights = reinterpret_cast<double(*)[block_edges]>(shared);
    gpu::follow_previous_kernel();

    const unsigned r = blockIdx.x / work.category_blocks, own = blockIdx.x % work.category_blocks;
    const bool second = own >= work.tables[0].blocks;
    const Table &table = work.tables[second];
    const unsigned block = own - (second ? work.tables[0].blocks : 0);
    const int first = block / table.entry_blocks * block_edges;
    const int entry = 2 * (block % table.entry_blocks * blockDim.x + threadIdx.x);
    const phylo_category category = work.categories[r];
    const int terms = find_weights(work, work.lengths + table.first_edge + first,
                                   table.edges - first, category.speed, weights);
    if (entry >= table.entries)
        return;

    const double *basis = table.basis + int64_t{category.matrix} * work.terms * table.entries;
    double2 sums[block_edges] = {};
#pragma unroll 8
    for (int k = terms - 1; k >= 0; k--) {
        const double2 power =
            __ldg(reinterpret_cast<const double2 *>(basis + k * table.entries + entry));
        UNROLL
        for (int e = 0; e < block_edges; e++)
            sums[e] = {sums[e].x + weights[k][e] * power.x, sums[e].y + weights[k][e] * power.y};
    }
    UNROLL
    for (int e = 0; e < block_edges; e++) {
        const int64_t at = r * table.category_stride + int64_t{first + e} * table.entries + entry;
        if (first + e < table.edges && table.single)
            static_cast<float2 *>(table.data)[at / 2] = {float(sums[e].x), float(sums[e].y)};
        else if (first + e < table.edges)
            static_cast<double2 *>(table.data)[at / 2] = sums[e];
    }
}

__global__ void copy_lengths(const double *from, int count, double *to) {
    gpu::follow_previous_kernel();
    if (gpu::thread_in_grid() < count)
        to[gpu::thread_in_grid()] = from[gpu::thread_in_grid()];
}

} // namespace

tb_status phylo_launch_tables(const tb_context *context, const phylo_common_buffers *common) {
    const phylo_series &series = common->job->series;
    Work work{{},           common->categories, common->lengths, 0,
              series.terms, series.diameter,    series.reach};
    const bool copies = series.categories > max_categories_from_host;
    if (copies) {
        const int edges = common->job->plan.edges;
        work.lengths = common->device_lengths;
        TB_TRY(gpu::launch({context->stream, gpu::blocks_for(edges, max_threads), max_threads},
                           copy_lengths, common->lengths, edges, common->device_lengths));
    }
    const int entries = std::max(common->tables[0].entries, common->tables[1].entries);
    const unsigned threads =
        std::min<int64_t>(tb_round_up(entries / 2, gpu::warp_lanes), max_threads);
    for (int i = 0; i < common->table_count; i++) {
        const phylo_table &table = common->tables[i];
        const unsigned entry_blocks = gpu::blocks_for(table.entries, 2 * threads);
        work.tables[i] = {table.first_edge,
                          table.edges,
                          table.entries,
                          table.precision == TB_SINGLE,
                          common->bases[i],
                          table.data,
                          table.category_stride,
                          entry_blocks,
                          entry_blocks * gpu::blocks_for(table.edges, block_edges)};
        work.category_blocks += work.tables[i].blocks;
    }
    return gpu::launch({context->stream, work.category_blocks * series.categories, threads, copies,
                        series.terms * block_edges * sizeof(double)},
                       sum_series, work);
}
