// The forward kernel of the block path: it looks inputs up, multiplies factors, and rescales, all
// on the way from one matrix product to the next.
#include "gpu/circuit/share.cuh"
#include "gpu/runtime/scale.cuh"

namespace {

using namespace circuit;

constexpr int max_warps = 16, usual_warps = 4;

// The product of a piece's factors is share x scale x 2^exponent, and share x scale is under 2.
template <class F, int LANES, int SIZE, bool LONG>
struct Product {
    using Own = Share<F, LANES, SIZE>;
    Own share;
    typename F::Real scale = 1;
    int exponent;
    int own_exponents[LONG ? SIZE : 1] = {};

    // Each lane looks up one factor, so that the loads of the values wait for nothing.
    __device__ __forceinline__ Product(const circuit_piece &piece, const circuit_factor *factors,
                                       int sample) {
        const int lane = threadIdx.x % LANES;
        exponent = piece.factors ? 0 : no_exponent;
        share.each([](auto &x, int) { x = 1; });
        for (int first = 0; first < piece.factors; first += LANES) {
            const int count = min(LANES, piece.factors - first);
            const circuit_factor own = factors[piece.first_factor + first + min(lane, count - 1)];
            int row = sample, own_exponent = 0; // Only an input's values wait for its index.
            gpu::load_if(own.is_input, own.index + sample, row);
            const auto address = reinterpret_cast<uint64_t>(
                static_cast<const typename F::Stored *>(own.values) + int64_t{row} * own.stride);
            gpu::load_if(lane < count && !own.is_input, own.index + sample, own_exponent);
            for (int i = 0; i < count; i += 2)
                take(__shfl_sync(~0u, address, i, LANES), __shfl_sync(~0u, address, i + 1, LANES),
                     i + 1 < count, piece.width);
            exponent += over_lanes<LANES>(own_exponent, [](int a, int b) { return a + b; });
        }
        if constexpr (LONG)
            align();
    }

    // Gives all the nodes one exponent.
    __device__ __forceinline__ void align() {
        int top = no_exponent;
        share.each([&](auto &x, int i) { top = x > 0 ? max(top, own_exponents[i]) : top; });
        top = over_lanes<LANES>(top, [](int x, int y) { return max(x, y); });
        share.each([&](auto &x, int i) {
            x *= gpu::power_of_two<typename F::Real>(min(0, own_exponents[i] - top));
        });
        exponent += top;
    }

    __device__ __forceinline__ void take(uint64_t first, uint64_t second, bool has_second,
                                         int width) {
        const Own a = Own::load(reinterpret_cast<const void *>(first), width);
        const Own b = Own::load(reinterpret_cast<const void *>(second), width);
        int top = 0;
        share.each([&](auto &x, int i) {
            x = x * scale * a.at[i];
            if (has_second)
                x *= b.at[i];
            top = max(top, gpu::leading_bits(x));
            if constexpr (LONG) {
                const gpu::Scale<typename F::Real> own(gpu::leading_bits(x));
                x *= own.factor;
                own_exponents[i] += own.exponent;
            }
        });
        if constexpr (!LONG) {
            top = over_lanes<LANES>(top, [](int x, int y) { return max(x, y); });
            const gpu::Scale<typename F::Real> found(top);
            scale = found.factor;
            exponent = top ? exponent + found.exponent : no_exponent;
        }
    }

    __device__ __forceinline__ void store(const circuit_piece &piece, int sample, int top,
                                          bool packs) {
        const auto factor = scale * gpu::power_of_two<typename F::Real>(exponent - top);
        share.each([&](auto &x, int) { x *= factor; });
        const int64_t row = int64_t{sample} * piece.stride;
        if constexpr (std::is_same_v<F, Format<TB_TF32>>)
            if (packs)
                return share.store_packed(static_cast<uint16_t *>(piece.operand) + row,
                                          piece.width);
        share.store(static_cast<typename F::Stored *>(piece.operand) + row, piece.width, true);
    }
};

// Blocks are (lane, piece, group of samples). With MANY pieces, the others are made twice: first
// for their exponents alone.
template <class F, int LANES, int SIZE, bool LONG, bool MANY>
__global__ void __launch_bounds__(max_warps *gpu::warp_lanes)
    gather(const circuit_gathering work, int batch, int first_sample) {
    constexpr int samples = gpu::warp_lanes / LANES;
    __shared__ int tops[max_warps][samples];
    const int ways = blockDim.y, within = threadIdx.x / LANES;
    const int own_sample =
        first_sample + (blockIdx.y * blockDim.z + threadIdx.z) * samples + within;
    const int sample = min(own_sample, batch - 1);
    const circuit_piece *pieces = work.piece + int64_t{blockIdx.x} * work.pieces,
                        piece = pieces[threadIdx.y];
    gpu::follow_previous_kernel();
    Product<F, LANES, SIZE, LONG> product(piece, work.factors, sample);
    int top = product.exponent;
    for (int i = threadIdx.y + ways; MANY && i < work.pieces; i += ways)
        top = max(top, Product<F, LANES, SIZE, LONG>(pieces[i], work.factors, sample).exponent);
    if (ways > 1) {
        if (threadIdx.x % LANES == 0)
            tops[threadIdx.z * ways + threadIdx.y][within] = top;
        __syncthreads();
        for (int way = threadIdx.x % LANES; way < ways; way += LANES)
            top = max(top, tops[threadIdx.z * ways + way][within]);
        top = over_lanes<LANES>(top, [](int x, int y) { return max(x, y); });
    }
    // Zeros keep no exponent, so that adding exponents up cannot overflow.
    if (own_sample < batch && threadIdx.x % LANES == 0 && threadIdx.y == 0)
        piece.exponents[sample] = top > no_exponent / 2 ? top : 0;
    if (own_sample < batch)
        product.store(piece, sample, top, work.packs);
    for (int i = threadIdx.y + ways; MANY && i < work.pieces; i += ways) {
        Product<F, LANES, SIZE, LONG> other(pieces[i], work.factors, sample);
        if (own_sample < batch)
            other.store(pieces[i], sample, top, work.packs);
    }
}

template <class F, int LANES, int SIZE, bool LONG = false, bool MANY = false>
tb_status launch_gather(const tb_context *context, const circuit_job *job,
                        const circuit_gathering &work) {
    const int ways = min(work.pieces, max_warps), groups = max(1, usual_warps / ways);
    return launch_over_samples(context, job, gather<F, LANES, SIZE, LONG, MANY>, work, work.sums,
                               dim3(gpu::warp_lanes, ways, groups),
                               groups * gpu::warp_lanes / LANES);
}

} // namespace

tb_status circuit_gpu_gather(const tb_context *context, const circuit_job *job,
                             const circuit_gathering *work) {
    return in_format(job->stored, [&](auto format) {
        using F = decltype(format);
        constexpr int size = sizeof(typename F::Real) == 8 ? 8 : 16, lanes = CIRCUIT_PIECE / size;
        constexpr int warp_share = CIRCUIT_PIECE / gpu::warp_lanes;
        if (work->pieces > max_warps)
            return launch_gather<F, gpu::warp_lanes, warp_share, true, true>(context, job, *work);
        if (work->max_factors > job->short_product)
            return 2 * work->widest > CIRCUIT_PIECE
                       ? launch_gather<F, gpu::warp_lanes, warp_share, true>(context, job, *work)
                       : launch_gather<F, gpu::warp_lanes / 2, warp_share, true>(context, job,
                                                                                 *work);
        return 2 * work->widest > CIRCUIT_PIECE
                   ? launch_gather<F, lanes, size>(context, job, *work)
                   : launch_gather<F, lanes / 2, size>(context, job, *work);
    });
}
