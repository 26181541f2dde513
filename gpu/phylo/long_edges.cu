// The tables of edges that are too long for the series. A block takes one edge and category at a
// time: it sums the series for a part of the length, squares that matrix, and lays it out.
#include "gpu/phylo/common_buffers.h"
#include "gpu/runtime/launch.cuh"

namespace {

constexpr int max_threads = 512;

struct Work {
    phylo_long_edges from;
    phylo_table
        tables[PHYLO_MAX_TABLES]; // The second, if there is one, starts where the first ends.
    phylo_series series;          // Its pointers are to the device.
    const double *lengths;
    int edges, symbols;
};

// Calls `make` with each index below `count`, and waits for the block.
template <class Maker>
__device__ void share_out(int count, Maker make) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        make(i);
    __syncthreads();
}

// Leaves the matrix at the start of the scratch.
__device__ void square_up(const phylo_series &series, int category, double mean, double *scratch) {
    __shared__ double weights[PHYLO_MAX_TERMS];
    __shared__ int terms;
    const int n = series.states, size = n * n, squarings = phylo_halve(&mean, series.reach);
    const double *powers =
        series.powers + int64_t{series.category[category].matrix} * series.terms * size;
    share_out(1,
              [&](int) { terms = phylo_poisson(mean, series.diameter, series.terms, weights, 1); });
    share_out(size, [&](int i) {
        double sum = 0;
#pragma unroll 8
        for (int k = terms - 1; k >= 0; k--)
            sum += weights[k] * __ldg(powers + k * size + i);
        scratch[i] = sum;
    });
    double *square = scratch + size;
    for (int done = 0; done < squarings; done++) {
        share_out(size, [&](int i) {
            const double *row = scratch + i / n * n, *column = scratch + i % n;
            double sum = 0;
#pragma unroll 8
            for (int k = 0; k < n; k++)
                sum += row[k] * column[k * n];
            square[i] = sum;
        });
        share_out(n, [&](int s) { phylo_normalise_row(n, square + s * n, scratch + s * n); });
    }
}

// As in core/phylo/table.c.
__device__ void add_messages(const Work &work, const phylo_table &table, int category,
                             double *scratch) {
    const int n = work.series.states, count = work.symbols * n;
    const double *rates = work.from.rate_matrices + int64_t{category} * n * n;
    double *messages = scratch + n * n, *slopes = messages + count;
    share_out(table.has_messages ? count : 0, [&](int i) {
        const uint8_t *allowed = work.from.symbol_states + i / n * n;
        const double *row = scratch + i % n * n;
        double sum = i < n * n ? row[i / n] : 0;
        for (int t = 0; t < n && i >= n * n; t++)
            sum += allowed[t] ? row[t] : 0;
        messages[i] = sum;
    });
    share_out(table.has_slopes ? count : 0, [&](int i) {
        const double *message = messages + i / n * n;
        double sum = 0;
        for (int t = 0, s = i % n; t < n; t++)
            sum += __ldg(rates + s * n + t) * (message[t] - message[s]);
        slopes[i] = sum;
    });
}

__device__ void make_edge(const Work &work, int category, int edge, double mean, double *scratch) {
    const bool second = edge >= work.tables[0].edges;
    const phylo_table &table = work.tables[second];
    const int64_t at =
        category * table.category_stride + int64_t{edge - table.first_edge} * table.entries;
    square_up(work.series, category, mean, scratch);
    add_messages(work, table, category, scratch);
    share_out(table.entries, [&](int i) {
        const double entry = scratch[work.from.sources[second][i]];
        if (table.precision == TB_SINGLE)
            static_cast<float *>(table.data)[at + i] = float(entry);
        else
            static_cast<double *>(table.data)[at + i] = entry;
    });
}

// The lengths are on the host, so a block's threads read all of its share at once.
__global__ void __launch_bounds__(max_threads, 2)
    make_long_edges(const __grid_constant__ Work work) {
    __shared__ double means[max_threads];
    double *scratch = work.from.scratch + blockIdx.x * work.from.scratch_doubles;
    const int64_t count = int64_t{work.series.categories} * work.edges;
    for (int64_t first = blockIdx.x; first < count; first += gpu::threads_in_grid()) {
        const int64_t own = first + int64_t{threadIdx.x} * gridDim.x;
        means[threadIdx.x] = own < count ? work.lengths[own % work.edges] *
                                               work.series.category[own / work.edges].speed
                                         : 0;
        __syncthreads();
        for (int64_t i = 0, item = first; i < blockDim.x && item < count; i++, item += gridDim.x)
            if (means[i] > work.series.reach)
                make_edge(work, item / work.edges, item % work.edges, means[i], scratch);
        __syncthreads();
    }
}

} // namespace

tb_status phylo_launch_long_edges(const tb_context *context, const phylo_common_buffers *common) {
    const phylo_job &job = *common->job;
    Work work{common->long_edges, {common->tables[0], common->tables[1]},
              job.series,         common->lengths,
              job.plan.edges,     job.problem.symbols};
    work.series.category = const_cast<phylo_category *>(common->categories);
    work.series.powers = const_cast<double *>(common->long_edges.powers);
    const unsigned threads = job.series.states <= 8 ? 64 : max_threads;
    return gpu::launch({context->stream, unsigned(work.from.blocks), threads}, make_long_edges,
                       work);
}
