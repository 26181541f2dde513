#include "gpu/machine/backend.h"

#include <cuda_bf16.h>

#include "gpu/runtime/blas.h"
#include "gpu/runtime/launch.cuh"

namespace {

constexpr int side = MACHINE_TILE_SIDE, block_threads = 256, chains = 8;

template <class Number>
__global__ void fill_kernel(const double *tile, machine_buffer buffer) {
    const int64_t i = gpu::thread_in_grid();
    static_cast<Number *>(buffer.data)[i] =
        static_cast<Number>(tile[i / side / buffer.across % side * side + i % side]);
}

// A warp to each entry of the tile, with Kahan's compensation.
template <class Number>
__global__ void add_tiles_kernel(machine_buffer buffer, double *sum) {
    const int64_t entry = gpu::thread_in_grid() / gpu::warp_lanes;
    double total = 0, lost = 0;
    for (int64_t tile = threadIdx.x % gpu::warp_lanes; tile < buffer.down * buffer.across;
         tile += gpu::warp_lanes) {
        const int64_t row = tile / buffer.across * side + entry / side;
        const double term =
            static_cast<const Number *>(
                buffer.data)[(row * buffer.across + tile % buffer.across) * side + entry % side] -
            lost;
        lost = ((total + term) - total) - term;
        total += term;
    }
    total = gpu::warp_sum(total);
    if (threadIdx.x % gpu::warp_lanes == 0)
        sum[entry] = total;
}

// One block to each partial sum.
__global__ void read_kernel(const double2 *a, int64_t count, double *partial_sums) {
    double sum = 0;
#pragma unroll 4
    for (int64_t i = gpu::thread_in_grid(); i < count; i += gpu::threads_in_grid())
        sum += a[i].x + a[i].y;
    sum = gpu::block_sum(sum);
    if (threadIdx.x == 0)
        partial_sums[blockIdx.x] = sum;
}

__global__ void copy_kernel(const double2 *a, double2 *out) {
    out[gpu::thread_in_grid()] = a[gpu::thread_in_grid()];
}

__global__ void triad_kernel(const double2 *a, const double2 *b, double2 *out) {
    const double2 x = a[gpu::thread_in_grid()], y = b[gpu::thread_in_grid()];
    out[gpu::thread_in_grid()] = {x.x + MACHINE_TRIAD_FACTOR * y.x,
                                  x.y + MACHINE_TRIAD_FACTOR * y.y};
}

template <class Real>
__global__ void chains_kernel(const Real *starts, Real *ends) {
    Real x[chains];
    UNROLL
    for (int k = 0; k < chains; k++)
        x[k] = starts[gpu::thread_in_grid() + k * gpu::threads_in_grid()];
#pragma unroll 64
    for (int step = 0; step < MACHINE_CHAIN_STEPS; step++) {
        UNROLL
        for (int k = 0; k < chains; k++)
            x[k] =
                fma(x[k], static_cast<Real>(MACHINE_SLOPE), static_cast<Real>(MACHINE_INTERCEPT));
    }
    UNROLL
    for (int k = 0; k < chains; k++)
        ends[gpu::thread_in_grid() + k * gpu::threads_in_grid()] = x[k];
}

gpu::Launch grid_of(const tb_context *context, int64_t threads) {
    return {context->stream, gpu::blocks_for(threads, block_threads), block_threads};
}

tb_status fill(const tb_context *context, const double *tile, const machine_buffer *buffer) {
    double *on_device = nullptr;
    TB_TRY(tb_pool_take(context->device, MACHINE_TILE, sizeof *tile, &on_device));
    TB_TRY(gpu_memory()->copy(on_device, tile, MACHINE_TILE * sizeof *tile));
    const auto kernel = buffer->precision == TB_DOUBLE ? fill_kernel<double>
                        : buffer->precision == TB_BF16 ? fill_kernel<__nv_bfloat16>
                                                       : fill_kernel<float>;
    return gpu::launch(grid_of(context, machine_length(buffer)), kernel, on_device, *buffer);
}

tb_status add_tiles(const tb_context *context, const machine_buffer *buffer, double *sum) {
    double *on_device = nullptr;
    TB_TRY(tb_pool_take(context->device, MACHINE_TILE, sizeof *sum, &on_device));
    const auto kernel =
        buffer->precision == TB_DOUBLE ? add_tiles_kernel<double> : add_tiles_kernel<float>;
    TB_TRY(
        gpu::launch(grid_of(context, MACHINE_TILE * gpu::warp_lanes), kernel, *buffer, on_device));
    return gpu_memory()->copy(sum, on_device, MACHINE_TILE * sizeof *sum);
}

template <class Real>
tb_status run_chains(const tb_context *context, const machine_task *task) {
    return gpu::launch(grid_of(context, machine_length(&task->a) / chains), chains_kernel<Real>,
                       static_cast<const Real *>(task->a.data),
                       static_cast<Real *>(task->out.data));
}

tb_status run(const tb_context *context, const machine_task *task) {
    const auto *a = static_cast<const double2 *>(task->a.data),
               *b = static_cast<const double2 *>(task->b.data);
    auto *out = static_cast<double2 *>(task->out.data);
    const int64_t pairs = machine_length(&task->a) / 2;
    switch (task->kernel) {
    case MACHINE_READ:
        return gpu::launch(grid_of(context, MACHINE_TILE * block_threads), read_kernel, a, pairs,
                           static_cast<double *>(task->out.data));
    case MACHINE_COPY:
        return gpu::launch(grid_of(context, pairs), copy_kernel, a, out);
    case MACHINE_TRIAD:
        return gpu::launch(grid_of(context, pairs), triad_kernel, a, b, out);
    case MACHINE_FMA:
        return task->a.precision == TB_DOUBLE ? run_chains<double>(context, task)
                                              : run_chains<float>(context, task);
    default:
        return gpu_multiply_matrices(task->a.precision, static_cast<int>(task->a.down * side), a, b,
                                     out);
    }
}

} // namespace

const machine_backend machine_gpu_backend = {fill, add_tiles, run};
