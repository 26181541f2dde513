// The kernels between the block path's matrix products. A warp takes one piece of one sample.
// Blocks run through all the pieces of a few samples before the next, so shared factors are found
// in L2.
#include "gpu/circuit/formats.cuh"
#include "gpu/runtime/scale.cuh"

namespace {

using namespace circuit;

constexpr int most_gathering_warps = 16, usual_warps = 8, most_grid_rows = 65535;

// The exponent of a piece that is all zeros.
constexpr int no_exponent = INT32_MIN / 2;

// A lane's share of a piece.
template <class F>
struct Share {
    using Real = typename F::Real;
    using Stored = typename F::Stored;
    static constexpr int size = CIRCUIT_PIECE / gpu::warp_lanes, runs = size / F::run;
    Real at[size];

    __device__ static int column(int run) {
        return (run * gpu::warp_lanes + threadIdx.x % gpu::warp_lanes) * F::run;
    }

    // Zero beyond the width.
    __device__ static Share load(const Stored *row, int width) {
        Share share;
        UNROLL
        for (int r = 0; r < runs; r++) {
            const uint4 bits =
                column(r) < width ? *reinterpret_cast<const uint4 *>(row + column(r)) : uint4{};
            typename F::Run run;
            memcpy(&run, &bits, sizeof run);
            UNROLL
            for (int i = 0; i < F::run; i++)
                share.at[r * F::run + i] = F::widened(run.at[i]);
        }
        return share;
    }

    // Only an operand of a product need be rounded to tf32.
    __device__ void store(Stored *row, int width, bool is_operand = true) const {
        UNROLL
        for (int r = 0; r < runs; r++) {
            typename F::Run run;
            UNROLL
            for (int i = 0; i < F::run; i++)
                run.at[i] = is_operand || sizeof(Stored) == 2 ? F::rounded(at[r * F::run + i])
                                                              : Stored(at[r * F::run + i]);
            uint4 bits;
            memcpy(&bits, &run, sizeof run);
            if (column(r) < width)
                *reinterpret_cast<uint4 *>(row + column(r)) = bits;
        }
    }

    __device__ void add_atomically(Real *row, int width) const {
        UNROLL
        for (int r = 0; r < runs; r++)
            if (column(r) < width)
                gpu::add_atomically<F::run>(row + column(r), at + r * F::run);
    }

    __device__ void scale(Real factor) {
        UNROLL
        for (Real &x : at)
            x *= factor;
    }

    __device__ void multiply(const Share &other) {
        UNROLL
        for (int i = 0; i < size; i++)
            at[i] *= other.at[i];
    }

    // Returns the exponent that it took out of the whole piece.
    __device__ int rescale() {
        int top = 0;
        UNROLL
        for (Real x : at)
            top = max(top, gpu::leading_bits(x));
        top = __reduce_max_sync(~0u, top);
        const gpu::Scale<Real> found(top);
        scale(found.factor);
        return top ? found.exponent : no_exponent;
    }
};

// Each lane looks up one factor, so that the loads of the values wait for nothing.
template <class F>
__device__ int multiply_factors(const circuit_piece &piece, const circuit_factor *factors,
                                int sample, Share<F> &product) {
    using Stored = typename F::Stored;
    const int lane = threadIdx.x % gpu::warp_lanes;
    int exponent = piece.width ? 0 : no_exponent;
    for (auto &x : product.at)
        x = 1;
    for (int first = 0; first < piece.factors; first += gpu::warp_lanes) {
        const int count = min(gpu::warp_lanes, piece.factors - first);
        const circuit_factor own = factors[piece.first_factor + first + min(lane, count - 1)];
        const int index = own.index[sample];
        const auto address =
            reinterpret_cast<uint64_t>(static_cast<const Stored *>(own.values) +
                                       int64_t{own.is_input ? index : sample} * own.stride);
        const auto factor = [&](int i) {
            return Share<F>::load(reinterpret_cast<const Stored *>(__shfl_sync(~0u, address, i)),
                                  i < count ? piece.width : 0);
        };
        exponent += __reduce_add_sync(~0u, lane < count && !own.is_input ? index : 0);
        for (int i = 0; i < count; i += 2) {
            const Share<F> a = factor(i), b = factor(i + 1);
            product.multiply(a);
            if (i + 1 < count)
                product.multiply(b);
            exponent = max(max(exponent, no_exponent) + product.rescale(), no_exponent);
        }
    }
    return exponent;
}

// Blocks are (lane, piece, sample). With more pieces than that, each is made twice: first for its
// exponent alone.
template <class F>
__global__ void __launch_bounds__(most_gathering_warps *gpu::warp_lanes)
    gather(const circuit_gathering work, int batch, int first_sample) {
    __shared__ int tops[most_gathering_warps];
    const int ways = blockDim.y;
    const int own_sample = first_sample + blockIdx.y * blockDim.z + threadIdx.z,
              sample = min(own_sample, batch - 1);
    const circuit_piece *pieces = work.piece + int64_t{blockIdx.x} * work.pieces;
    circuit_piece piece = pieces[threadIdx.y];
    Share<F> product;
    int exponent = multiply_factors(piece, work.factors, sample, product), top = exponent;
    for (int i = threadIdx.y + ways; i < work.pieces; i += ways) {
        Share<F> unused;
        top = max(top, multiply_factors(pieces[i], work.factors, sample, unused));
    }
    if (ways > 1) {
        if (threadIdx.x == 0)
            tops[threadIdx.z * ways + threadIdx.y] = top;
        __syncthreads();
        top = __reduce_max_sync(~0u, tops[threadIdx.z * ways + threadIdx.x % ways]);
    }
    if (own_sample >= batch)
        return;
    // Zeros keep no exponent, so that adding exponents up cannot overflow.
    if (threadIdx.x == 0 && threadIdx.y == 0)
        piece.exponents[sample] = top > no_exponent / 2 ? top : 0;
    for (int i = threadIdx.y; true;
         exponent = multiply_factors(piece, work.factors, sample, product)) {
        product.scale(gpu::power_of_two<typename F::Real>(exponent - top));
        product.store(static_cast<typename F::Stored *>(piece.operand) +
                          int64_t{sample} * piece.stride,
                      piece.width);
        if ((i += ways) >= work.pieces)
            break;
        piece = pieces[i];
    }
}

// A value this small beside its vector's largest has no flow that could matter.
template <class Real>
__device__ Real ratio(Real flow, Real value) {
    if constexpr (sizeof(Real) == 8)
        return value > 1e-290 ? flow * gpu::reciprocal(value) : 0;
    else
        return value > 1e-33f ? __fdividef(flow, value) : 0;
}

template <class F>
__global__ void __launch_bounds__(usual_warps *gpu::warp_lanes)
    collect(const circuit_collection work, int batch, int first_sample) {
    using Stored = typename F::Stored;
    const int64_t sample = first_sample + blockIdx.y * usual_warps + threadIdx.y;
    if (sample >= batch)
        return;
    const circuit_target target = work.target[blockIdx.x];
    const int64_t row = (target.index ? target.index[sample] : sample) * target.stride;
    Share<F> flow = Share<F>::load(static_cast<Stored *>(target.flows) + row,
                                   target.accumulates ? target.width : 0);
    const auto values = Share<F>::load(static_cast<const Stored *>(target.values) + row,
                                       target.values ? target.width : 0);
    for (int i = 0; i < target.uses; i++) {
        const circuit_use use = work.uses[target.first_use + i];
        const int64_t at = sample * use.stride + target.column;
        const auto operand =
            Share<F>::load(static_cast<const Stored *>(use.operand) + at, target.width);
        const auto adjoint =
            Share<F>::load(static_cast<const Stored *>(use.adjoint) + at, target.width);
        UNROLL
        for (int k = 0; k < Share<F>::size; k++)
            flow.at[k] += operand.at[k] * adjoint.at[k];
    }
    if (target.index) {
        flow.add_atomically(static_cast<typename F::Real *>(target.flows) + row, target.width);
        return;
    }
    UNROLL
    for (int k = 0; k < Share<F>::size; k++)
        flow.at[k] = target.values ? ratio(flow.at[k], values.at[k]) : flow.at[k];
    flow.store(static_cast<Stored *>(target.flows) + row, target.width, target.values);
}

template <class F>
__global__ void read_root(const circuit_root root, const int32_t *counts, int batch,
                          double *log_likelihoods) {
    using Stored = typename F::Stored;
    const int64_t sample = gpu::thread_in_grid(), at = sample * CIRCUIT_BLOCK_PADDING;
    if (sample >= batch)
        return;
    const auto value = F::widened(static_cast<const Stored *>(root.values)[at]);
    log_likelihoods[sample] = log(double{value}) + M_LN2 * root.exponents[sample];
    if (root.ratios)
        static_cast<Stored *>(root.ratios)[at] =
            F::rounded(ratio<typename F::Real>(counts[sample], value));
}

// `samples` is how many one block takes.
template <class Kernel, class Work>
tb_status launch_over_samples(const tb_context *context, const circuit_job *job, Kernel kernel,
                              const Work &work, int items, dim3 threads, int samples) {
    const int batch = job->settings.batch;
    for (int first = 0; first < batch; first += most_grid_rows * samples) {
        const dim3 blocks(items, min(gpu::blocks_for(batch - first, samples), most_grid_rows));
        TB_TRY(gpu::launch({context->stream, blocks, threads}, kernel, work, batch, first));
    }
    return TB_OK;
}

} // namespace

tb_status circuit_gpu_gather(const tb_context *context, const circuit_job *job,
                             const circuit_gathering *work) {
    const int ways = min(work->pieces, most_gathering_warps), samples = max(1, usual_warps / ways);
    return in_format(job->stored, [&](auto format) {
        return launch_over_samples(context, job, gather<decltype(format)>, *work, work->sums,
                                   dim3(gpu::warp_lanes, ways, samples), samples);
    });
}

tb_status circuit_gpu_collect(const tb_context *context, const circuit_job *job,
                              const circuit_collection *work) {
    return in_format(job->stored, [&](auto format) {
        return launch_over_samples(context, job, collect<decltype(format)>, *work, work->targets,
                                   dim3(gpu::warp_lanes, usual_warps), usual_warps);
    });
}

tb_status circuit_gpu_read_root(const tb_context *context, const circuit_job *job,
                                const circuit_root *root) {
    constexpr int threads = 128;
    const int batch = job->settings.batch;
    return in_format(job->stored, [&](auto format) {
        return gpu::launch({context->stream, gpu::blocks_for(batch, threads), threads},
                           read_root<decltype(format)>, *root,
                           job->rows + job->layout.graph.variables * batch, batch,
                           job->log_likelihoods);
    });
}
