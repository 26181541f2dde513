// The backward kernel of the block path, which collects each sum's flow, and the kernels
// that read the sums' values before it.
#include "gpu/circuit/share.cuh"

namespace {

using namespace circuit;

constexpr int block_threads = 256, lane_share = 8;

template <class F, int LANES>
__global__ void __launch_bounds__(block_threads)
    collect(const circuit_collection work, int batch, int first_sample) {
    using Stored = typename F::Stored;
    using Own = Share<F, LANES, lane_share>;
    const int64_t sample = first_sample + (blockIdx.y * block_threads + threadIdx.x) / LANES;
    const circuit_target target = work.target[blockIdx.x];
    gpu::follow_previous_kernel();
    if (sample >= batch)
        return;
    const int64_t row = sample * target.stride;
    Own flow{}, values{};
    if (target.accumulates)
        flow = Own::load(static_cast<Stored *>(target.flows) + row, target.width);
    if (target.values)
        values = Own::load(static_cast<const Stored *>(target.values) + row, target.width);
    for (int i = 0; i < target.uses; i++) {
        const circuit_use use = work.uses[target.first_use + i];
        const int64_t at = sample * use.stride + target.column;
        const Own operand = Own::load(static_cast<const Stored *>(use.operand) + at, target.width);
        const Own adjoint = Own::load(static_cast<const Stored *>(use.adjoint) + at, target.width);
        flow.each([&](auto &x, int k) { x += operand.at[k] * adjoint.at[k]; });
    }
    if (target.values)
        flow.each([&](auto &x, int k) { x = ratio(x, values.at[k]); });
    flow.store(static_cast<Stored *>(target.flows) + row, target.width, target.values);
}

// The same for the fused steps, in which a sum has all its uses at once.
template <int LANES>
__global__ void __launch_bounds__(block_threads)
    find_ratios(const circuit_collection work, int batch, int first_sample) {
    using Own = Share<Format<TB_TF32>, LANES, lane_share>;
    const int64_t sample = first_sample + (blockIdx.y * block_threads + threadIdx.x) / LANES;
    const circuit_target target = work.target[blockIdx.x];
    gpu::follow_previous_kernel();
    if (sample >= batch)
        return;
    float *row = static_cast<float *>(target.flows) + sample * target.stride;
    Own values = Own::load(row, target.width), flow{};
#pragma unroll 4
    for (int i = 0; i < target.uses; i++) {
        const circuit_use use = work.uses[target.first_use + i];
        const Own more = Own::load_shrunk(static_cast<const uint16_t *>(use.adjoint) +
                                              sample * use.stride + target.column,
                                          target.width);
        flow.each([&](float &x, int k) { x += more.at[k]; });
    }
    values.each([&](float &x, int k) { x = ratio(flow.at[k] * restoring, x); });
    values.store(row, target.width, true);
}

template <class F>
__global__ void read_root(const circuit_root root, const int32_t *counts, int batch,
                          double *log_likelihoods) {
    using Stored = typename F::Stored;
    const int64_t sample = gpu::thread_in_grid(), at = sample * CIRCUIT_BLOCK_PADDING;
    gpu::follow_previous_kernel();
    if (sample >= batch)
        return;
    const auto value = F::widened(static_cast<const Stored *>(root.values)[at]);
    log_likelihoods[sample] = log(double{value}) + M_LN2 * root.exponents[sample];
    if (root.ratios)
        static_cast<Stored *>(root.ratios)[at] =
            F::rounded(ratio<typename F::Real>(counts[sample], value));
}

// Blocks are (sum, group of samples), and a warp takes a sample.
template <class F>
__global__ void check_values(const circuit_value_check work, const int32_t *counts, int batch,
                             typename F::Real least, int32_t *out_of_range) {
    const circuit_sum_values sum = work.sum[blockIdx.x];
    const auto *values = static_cast<const typename F::Stored *>(sum.values);
    for (int64_t sample = blockIdx.y * blockDim.y + threadIdx.y; sample < batch;
         sample += gridDim.y * blockDim.y)
        for (int k = threadIdx.x; k < sum.width && counts[sample]; k += blockDim.x)
            if (F::widened(values[sample * sum.stride + k]) < least)
                *out_of_range = 1;
}

} // namespace

tb_status circuit_gpu_collect(const tb_context *context, const circuit_job *job,
                              const circuit_collection *work) {
    return in_format(job->stored, [&](auto format) {
        using F = decltype(format);
        constexpr int lanes = CIRCUIT_PIECE / lane_share;
        const bool wide = 2 * work->widest > CIRCUIT_PIECE;
        void (*const kernels[2][2])(circuit_collection, int,
                                    int) = {{collect<F, lanes / 2>, collect<F, lanes>},
                                            {find_ratios<lanes / 2>, find_ratios<lanes>}};
        return launch_over_samples(context, job, kernels[job->fused][wide], *work, work->targets,
                                   block_threads, block_threads / (wide ? lanes : lanes / 2));
    });
}

tb_status circuit_gpu_read_root(const tb_context *context, const circuit_job *job,
                                const circuit_root *root) {
    constexpr int threads = 128;
    const int batch = job->settings.batch;
    return in_format(job->stored, [&](auto format) {
        return gpu::launch({context->stream, gpu::blocks_for(batch, threads), threads, true},
                           read_root<decltype(format)>, *root,
                           job->rows + job->layout.graph.variables * batch, batch,
                           job->log_likelihoods);
    });
}

tb_status circuit_gpu_check_values(const tb_context *context, const circuit_job *job,
                                   const circuit_value_check *work) {
    constexpr int warps = block_threads / gpu::warp_lanes;
    constexpr unsigned max_groups = 256;
    const int batch = job->settings.batch;
    const dim3 blocks(work->sums, min(gpu::blocks_for(batch, warps), max_groups));
    return in_format(job->stored, [&](auto format) {
        using F = decltype(format);
        return gpu::launch({context->stream, blocks, dim3(gpu::warp_lanes, warps)}, check_values<F>,
                           *work, job->rows + job->layout.graph.variables * batch, batch,
                           static_cast<typename F::Real>(job->range.least_value),
                           job->out_of_range);
    });
}
