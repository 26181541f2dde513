// The streaming passes over the parameters: finishing the flows, and the update of EM.
#include <cfloat>

#include "gpu/circuit/formats.cuh"

namespace {

using namespace circuit;

constexpr int block_warps = 8;

template <class F>
struct Parameters {
    typename F::Stored *weights;
    typename F::Real *flows, *masters, least;
    int32_t *out_of_range;

    explicit Parameters(const circuit_job *job)
        : weights(static_cast<typename F::Stored *>(job->weights)),
          flows(static_cast<typename F::Real *>(job->flows)),
          masters(static_cast<typename F::Real *>(job->masters)), least(job->range.least_parameter),
          out_of_range(job->out_of_range) {}

    __device__ circuit_blend blend_for(const circuit_settings &settings, double flow,
                                       double count) const {
        if (count > 0 && flow + settings.pseudocount < least)
            *out_of_range = 1;
        return circuit_blend_for(&settings, flow, count);
    }

    // The update is linear in an entry's weight and flow. Returns the new weight.
    __device__ typename F::Real update(int64_t at, const circuit_blend &blend) const {
        using Real = typename F::Real;
        const Real old = masters[at];
        Real fresh = Real(blend.kept) * old + Real(blend.per_flow) * flows[at] + Real(blend.added);
        if (old < 0)
            return 0;
        if (fresh < least && fresh > 0)
            *out_of_range = 1;
        if constexpr (sizeof(Real) == 8)
            fresh = fresh < DBL_MIN ? 0 : fresh;
        masters[at] = fresh;
        weights[at] = F::rounded(fresh);
        return fresh;
    }
};

// The block path pads the sums' entries to a multiple of eight.
template <class F>
__global__ void weigh_flows(const Parameters<F> p, int64_t entries) {
    constexpr int run = 16 / sizeof(typename F::Real);
    using Flows = Run<typename F::Real, run>;
    using Weights = Run<typename F::Stored, run>;
    const int64_t at = gpu::thread_in_grid();
    if (at * run >= entries)
        return;
    Flows flows = reinterpret_cast<const Flows *>(p.flows)[at];
    const Weights weights = reinterpret_cast<const Weights *>(p.weights)[at];
    UNROLL
    for (int i = 0; i < run; i++)
        flows.at[i] = weights.at[i] ? flows.at[i] * F::widened(weights.at[i]) : 0;
    reinterpret_cast<Flows *>(p.flows)[at] = flows;
}

// In the kernels on tables, a lane is a node, and the warps of a block share its categories.
template <class F>
__global__ void share_missing(const Parameters<F> p, const circuit_distribution *tables) {
    const circuit_distribution table = tables[blockIdx.x];
    if (static_cast<int>(threadIdx.x) >= table.nodes)
        return;
    const int64_t first = table.offset + threadIdx.x,
                  last = first + int64_t{table.entries} * table.stride;
    const auto flow = p.flows[last];
    for (int64_t at = first + threadIdx.y * table.stride; at < last && flow > 0;
         at += blockDim.y * table.stride)
        p.flows[at] += flow * (F::widened(p.weights[at]) / F::widened(p.weights[last]));
}

constexpr int table_warps = 32;

__device__ double sum_over_warps(double value) {
    __shared__ double parts[table_warps][gpu::warp_lanes];
    __syncthreads();
    parts[threadIdx.y][threadIdx.x] = value;
    __syncthreads();
    double sum = 0;
    for (unsigned w = 0; w < blockDim.y; w++)
        sum += parts[w][threadIdx.x];
    return sum;
}

template <class F>
__global__ void __launch_bounds__(table_warps *gpu::warp_lanes)
    update_tables(const Parameters<F> p, const circuit_distribution *tables,
                  const circuit_settings settings) {
    const circuit_distribution table = tables[blockIdx.x];
    const bool active = static_cast<int>(threadIdx.x) < table.nodes;
    const int64_t first = table.offset + threadIdx.x, step = int64_t{blockDim.y} * table.stride;
    const int64_t start = first + threadIdx.y * table.stride;
    const int64_t last = active ? first + int64_t{table.entries} * table.stride : 0;
    double flow = 0, count = 0, total = 0;
#pragma unroll 4
    for (int64_t at = start; at < last; at += step) {
        flow += p.flows[at];
        count += p.masters[at] >= 0;
    }
    flow = sum_over_warps(flow);
    const circuit_blend blend = p.blend_for(settings, flow, sum_over_warps(count));
    for (int64_t at = start; at < last; at += step)
        total += p.update(at, blend);
    total = sum_over_warps(total);
    if (active && threadIdx.y == 0)
        p.weights[last] = F::rounded(total);
}

// A warp for each sum.
template <class F>
__global__ void update_sums(const Parameters<F> p, const circuit_distribution *sums,
                            int64_t sum_count, const circuit_settings settings) {
    const int64_t index = int64_t{blockIdx.x} * block_warps + threadIdx.y;
    if (index >= sum_count)
        return;
    const int64_t start = sums[index].offset + threadIdx.x,
                  end = sums[index].offset + sums[index].entries;
    double flow = 0, count = 0;
#pragma unroll 8
    for (int64_t at = start; at < end; at += gpu::warp_lanes) {
        const auto own = p.flows[at]; // That of an absent block may never have been written.
        const bool is_present = p.masters[at] >= 0;
        flow += is_present ? own : 0;
        count += is_present;
    }
    const circuit_blend blend = p.blend_for(settings, gpu::warp_sum(flow), gpu::warp_sum(count));
    for (int64_t at = start; at < end; at += gpu::warp_lanes)
        p.update(at, blend);
}

// Few tables get more warps each.
dim3 table_threads(const circuit_job *job) {
    return dim3(gpu::warp_lanes, job->table_count < 1024 ? table_warps : block_warps);
}

} // namespace

tb_status circuit_gpu_weigh_flows(const tb_context *context, const circuit_job *job) {
    constexpr int threads = 256;
    const int64_t entries = job->layout.sum_entries;
    return in_format(job->stored, [&](auto format) {
        using F = decltype(format);
        return gpu::launch({context->stream,
                            gpu::blocks_for(entries, threads * 16 / sizeof(typename F::Real)),
                            threads},
                           weigh_flows<F>, Parameters<F>(job), entries);
    });
}

tb_status circuit_gpu_share_missing(const tb_context *context, const circuit_job *job) {
    return in_format(job->stored, [&](auto format) {
        using F = decltype(format);
        return gpu::launch({context->stream, dim3(job->table_count), table_threads(job)},
                           share_missing<F>, Parameters<F>(job), job->tables);
    });
}

tb_status circuit_gpu_update(const tb_context *context, const circuit_job *job) {
    return in_format(job->stored, [&](auto format) {
        using F = decltype(format);
        if (job->sum_count > 0)
            TB_TRY(gpu::launch({context->stream, gpu::blocks_for(job->sum_count, block_warps),
                                dim3(gpu::warp_lanes, block_warps)},
                               update_sums<F>, Parameters<F>(job), job->sums, job->sum_count,
                               job->settings));
        return gpu::launch({context->stream, dim3(job->table_count), table_threads(job)},
                           update_tables<F>, Parameters<F>(job), job->tables, job->settings);
    });
}
