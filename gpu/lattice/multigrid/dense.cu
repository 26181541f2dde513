// What multigrid's set-up does with dense matrices: their inverses, and their rounding.
#include "core/lattice/multigrid/cholesky.h"
#include "gpu/lattice/multigrid/coefficients.cuh"

namespace lattice {
namespace {

// Gauss and Jordan's method on the columns, in place, with two kernels a step for all matrices.
// Row i of matrix m is row m x order + i of the columns.
struct Elimination {
    CoarseField columns;
    CoarseField factors; // For each matrix and column, its entry in the pivot's row.
    int *pivots;         // For each matrix and step, the column that it took.
    int order;
};

// The greatest over the block. Call it once in a kernel.
template <class Key>
__device__ Key block_max(Key key) {
    __shared__ Key greatest;
    if (threadIdx.x == 0)
        greatest = 0;
    UNROLL
    for (int distance = gpu::warp_lanes / 2; distance > 0; distance /= 2)
        key = max(key, __shfl_xor_sync(~0u, key, distance));
    __syncthreads();
    if (threadIdx.x % gpu::warp_lanes == 0)
        atomicMax(&greatest, key);
    __syncthreads();
    return greatest;
}

// A block takes a matrix. It brings the column with the largest entry in row k to place k, and
// divides it by that entry. Floats that are not negative have the order of their bits.
__global__ void take_pivot(const Elimination e, int k) {
    const int64_t top = int64_t{blockIdx.x} * e.order;
    gpu::follow_previous_kernel();
    unsigned long long best = 0;
    for (int column = threadIdx.x; column < e.order; column += blockDim.x) {
        const Coefficient entry = e.columns.load(column, top + k);
        e.factors.store(0, top + column, entry);
        if (column >= k)
            best = max(best, static_cast<unsigned long long>(__float_as_uint(entry.abs2())) << 32 |
                                 column);
    }
    const auto pivot = static_cast<int>(block_max(best));
    const Coefficient entry = e.factors.load(0, top + pivot),
                      factor = entry.conj() * (1 / entry.abs2());
    for (int row = threadIdx.x; row < e.order; row += blockDim.x) {
        const Coefficient taken = row == k ? Coefficient{1, 0} : e.columns.load(pivot, top + row);
        e.columns.store(pivot, top + row, e.columns.load(k, top + row));
        e.columns.store(k, top + row, taken * factor);
    }
    if (threadIdx.x == 0)
        e.pivots[top + k] = pivot;
}

constexpr int columns_at_once = 8;

// A thread takes some columns of one row.
__global__ void __launch_bounds__(block_threads) eliminate(const Elimination e, int k) {
    const int64_t row = gpu::thread_in_grid(), top = row / e.order * e.order;
    gpu::follow_previous_kernel();
    if (row >= e.columns.length)
        return;
    const Coefficient of_pivot = e.columns.load(k, row);
    const int first = blockIdx.y * columns_at_once, pivot = e.pivots[top + k];
    Coefficient results[columns_at_once];
    UNROLL
    for (int i = 0; i < columns_at_once; i++) {
        const int column = min(first + i, e.order - 1);
        const Coefficient kept = row == top + k ? Coefficient{} : e.columns.load(column, row);
        results[i] = kept.plus(-e.factors.load(0, top + (column == pivot ? k : column)), of_pivot);
    }
    UNROLL
    for (int i = 0; i < columns_at_once; i++)
        if (first + i < e.order && first + i != k)
            e.columns.store(first + i, row, results[i]);
}

// The swaps of columns leave the inverse with its rows swapped. A thread takes one column.
__global__ void swap_back(const Elimination e) {
    const int64_t at = gpu::thread_in_grid(), top = at / e.order * e.order;
    const auto column = static_cast<int>(at - top);
    for (int k = e.order - 1; k >= 0 && at < e.columns.length; k--) {
        const int pivot = e.pivots[top + k];
        if (pivot == k)
            continue;
        const Coefficient kept = e.columns.load(column, top + k);
        e.columns.store(column, top + k, e.columns.load(column, top + pivot));
        e.columns.store(column, top + pivot, kept);
    }
}

// A thread takes a matrix.
__global__ void invert_roots(lattice_coefficient *columns, int64_t rows, int order, float shift) {
    const int64_t top = gpu::thread_in_grid() * order;
    if (top < rows)
        lattice_invert_root({columns + top, rows, order}, shift);
}

// A block takes a block of the matrix.
__global__ void __launch_bounds__(block_threads)
    store(const CoarseField columns, const lattice_coarse_matrix m) {
    const int rows = lattice_padded_rows(m.width), count = rows * m.width;
    const auto entry = [&](int i) {
        return i % rows < m.width ? columns.load(blockIdx.x % m.terms * m.width + i / rows,
                                                 int64_t{blockIdx.x / m.terms} * m.width + i % rows)
                                  : Coefficient{};
    };
    float largest = 0;
    for (int i = threadIdx.x; i < count; i += block_threads)
        largest = lattice_larger(lattice_larger(largest, entry(i).re), entry(i).im);
    largest = __uint_as_float(block_max(__float_as_uint(largest)));
    for (int i = threadIdx.x; i < count; i += block_threads)
        reinterpret_cast<ushort2 *>(m.entries)[int64_t{blockIdx.x} * count + i] = {
            lattice_fixed(entry(i).re, largest), lattice_fixed(entry(i).im, largest)};
    if (threadIdx.x == 0)
        m.scales[blockIdx.x] = largest * fixed_step;
}

} // namespace
} // namespace lattice

using namespace lattice;

tb_status lattice_gpu_store(const tb_context *context, const lattice_field *columns,
                            const lattice_coarse_matrix *m) {
    return gpu::launch({context->stream, static_cast<unsigned>(m->sites * m->terms), block_threads},
                       store, CoarseField(columns), *m);
}

tb_status lattice_gpu_invert(const tb_context *context, const lattice_field *columns, int order,
                             const lattice_field *room) {
    const Elimination e = {CoarseField(columns), CoarseField(room),
                           static_cast<int *>(lattice_field_part(room, 1).data), order};
    const unsigned matrices = gpu::blocks_for(e.columns.length, order),
                   threads = min(1024, static_cast<int>(tb_round_up(order, gpu::warp_lanes))),
                   row_blocks = gpu::blocks_for(e.columns.length, block_threads);
    for (int k = 0; k < order; k++) {
        TB_TRY(gpu::launch({context->stream, matrices, threads, true}, take_pivot, e, k));
        TB_TRY(
            gpu::launch({context->stream, dim3(row_blocks, gpu::blocks_for(order, columns_at_once)),
                         block_threads, true},
                        eliminate, e, k));
    }
    return gpu::launch({context->stream, row_blocks, block_threads}, swap_back, e);
}

tb_status lattice_gpu_invert_roots(const tb_context *context, const lattice_field *columns,
                                   float shift) {
    const int order = columns->layout->width / 2;
    return gpu::launch({context->stream,
                        gpu::blocks_for(2 * columns->layout->blocks, gpu::warp_lanes),
                        gpu::warp_lanes},
                       invert_roots, static_cast<lattice_coefficient *>(columns->data),
                       lattice_coarse_length(columns), order, shift);
}
