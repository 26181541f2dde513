// Every edge's tables in one launch. With a basis that is divided by the factorials, an entry is
// exp(-x) times a polynomial in the mean x, whose terms are all of one sign if it is a chance.
#include <algorithm>

#include "gpu/phylo/common_buffers.h"
#include "gpu/runtime/launch.cuh"

namespace {

constexpr int block_threads = 128;

// So few lengths travel with the launch. More are first copied to the device, once.
constexpr int max_own_lengths = 256;

struct Table {
    int first_edge, edges, entries;
    bool single;
    const double *basis;
    void *data;
    int64_t category_stride;
    unsigned edge_threads, blocks; // The latter for one category.
};

struct Work {
    Table tables[PHYLO_MAX_TABLES];
    const phylo_category *categories;
    int terms, diameter;
    double reach;
    const double *lengths;
    double own_lengths[max_own_lengths];
};

// As many as phylo_poisson writes, but for rounding.
__device__ int count_terms(const Work &work, float mean) {
    int k = work.diameter;
    for (float weight = 1, largest = 1; k < work.terms && weight > 0x1p-64f * largest;) {
        weight *= __fdividef(mean, float(++k));
        largest = fmaxf(largest, weight);
    }
    return min(k, work.terms);
}

// A thread makes two entries of EDGES edges. With more than one, all of a warp has the same, and
// each lane finds the mean of one. Edges beyond the reach are made afterwards.
template <int EDGES>
__global__ void __launch_bounds__(block_threads) sum_series(const __grid_constant__ Work work) {
    const unsigned category_blocks = work.tables[0].blocks + work.tables[1].blocks;
    const unsigned r = blockIdx.x / category_blocks, block = blockIdx.x % category_blocks;
    const bool second = block >= work.tables[0].blocks;
    const Table &table = work.tables[second];
    const uint64_t own =
        uint64_t{block - second * work.tables[0].blocks} * block_threads + threadIdx.x;
    const int first = int(own / table.edge_threads) * EDGES,
              entry = int(own % table.edge_threads) * 2;
    const phylo_category category = work.categories[r];
    gpu::follow_previous_kernel();
    if (first >= table.edges)
        return;

    const int edge = table.first_edge + min(first + int(threadIdx.x % EDGES), table.edges - 1);
    const double length = work.lengths ? work.lengths[edge] : work.own_lengths[edge];
    const double mean = fmin(length * category.speed, work.reach), factor = exp(-mean);
    const auto of_edge = [](double x, int e) { return EDGES > 1 ? __shfl_sync(~0u, x, e) : x; };
    double means[EDGES], largest = 0;
    UNROLL
    for (int e = 0; e < EDGES; e++)
        largest = fmax(largest, means[e] = of_edge(mean, e));

    const double *basis = table.basis + int64_t{category.matrix} * work.terms * table.entries +
                          min(entry, table.entries - 2);
    double2 sums[EDGES] = {};
#pragma unroll 8
    for (int k = count_terms(work, float(largest)) - 1; k >= 0; k--) {
        const double2 power = __ldg(reinterpret_cast<const double2 *>(basis + k * table.entries));
        UNROLL
        for (int e = 0; e < EDGES; e++)
            sums[e] = {fma(sums[e].x, means[e], power.x), fma(sums[e].y, means[e], power.y)};
    }
    UNROLL
    for (int e = 0; e < EDGES; e++) {
        const double scale = of_edge(factor, e), x = scale * sums[e].x, y = scale * sums[e].y;
        const int64_t at = r * table.category_stride + int64_t{first + e} * table.entries + entry;
        const bool exists = first + e < table.edges && entry < table.entries;
        if (exists && table.single)
            static_cast<float2 *>(table.data)[at / 2] = {float(x), float(y)};
        if (exists && !table.single)
            static_cast<double2 *>(table.data)[at / 2] = {x, y};
    }
}

__global__ void copy_lengths(const double *from, int count, double *to) {
    gpu::follow_previous_kernel();
    if (gpu::thread_in_grid() < count)
        to[gpu::thread_in_grid()] = from[gpu::thread_in_grid()];
}

template <int EDGES>
tb_status launch_series(const tb_context *context, const phylo_common_buffers &common, Work &work) {
    for (int i = 0; i < common.table_count; i++) {
        const phylo_table &table = common.tables[i];
        const int64_t threads = tb_round_up(table.entries / 2, EDGES > 1 ? gpu::warp_lanes : 1);
        work.tables[i] = {
            table.first_edge,
            table.edges,
            table.entries,
            table.precision == TB_SINGLE,
            common.bases[i],
            table.data,
            table.category_stride,
            unsigned(threads),
            gpu::blocks_for(threads * gpu::blocks_for(table.edges, EDGES), block_threads)};
    }
    const unsigned blocks =
        (work.tables[0].blocks + work.tables[1].blocks) * common.job->series.categories;
    return gpu::launch({context->stream, blocks, block_threads, work.lengths != nullptr},
                       sum_series<EDGES>, work);
}

} // namespace

tb_status phylo_launch_tables(const tb_context *context, const phylo_common_buffers *common) {
    const phylo_series &series = common->job->series;
    const int edges = common->job->plan.edges;
    Work work{{}, common->categories, series.terms, series.diameter, series.reach, nullptr, {}};
    if (edges <= max_own_lengths) {
        std::copy_n(common->lengths, edges, work.own_lengths);
    } else {
        work.lengths = common->device_lengths;
        TB_TRY(gpu::launch({context->stream, gpu::blocks_for(edges, block_threads), block_threads},
                           copy_lengths, common->lengths, edges, common->device_lengths));
    }
    // Sharing each load among edges pays once the threads are too many to run at once.
    const int entries = std::max(common->tables[0].entries, common->tables[1].entries);
    const double threads = 0.5 * entries * edges * series.categories;
    const bool shares =
        entries >= 2 * gpu::warp_lanes && threads > 2048.0 * gpu_opened()->multiprocessors;
    return shares ? launch_series<8>(context, *common, work)
                  : launch_series<1>(context, *common, work);
}
