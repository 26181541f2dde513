// The hop and the vector operations on a coarse level of multigrid.
#include "gpu/lattice/coefficients.cuh"

namespace lattice {
namespace {

constexpr int max_width = 2 * LATTICE_MAX_VECTORS, groups = LATTICE_NEIGHBOURS;

// This thread's row of a matrix, times x, over every `step`-th column from `first` on.
__device__ Coefficient row_times(const lattice_coefficient *matrix, const Coefficient *x, int width,
                                 int first, int step) {
    const float2 *row = reinterpret_cast<const float2 *>(matrix) + threadIdx.x;
    Coefficient sum = {};
#pragma unroll 8
    for (int column = first; column < width; column += step) {
        const float2 entry = row[column * width];
        sum = sum.plus(Coefficient{entry.x, entry.y}, x[column]);
    }
    return sum;
}

// Every group gets the sum over the groups, for its row.
__device__ Coefficient sum_of_groups(Coefficient own) {
    __shared__ Coefficient parts[groups][max_width];
    __syncthreads();
    parts[threadIdx.y][threadIdx.x] = own;
    __syncthreads();
    Coefficient sum = {};
    for (const auto &part : parts)
        sum = sum.plus(1.0f, part[threadIdx.x]);
    return sum;
}

// A block takes a site. It has a group of threads for each direction, and in it one for each row.
__global__ void __launch_bounds__(groups *max_width) hop(const lattice_coarse_hop h) {
    __shared__ Coefficient inputs[groups][max_width];
    const int row = threadIdx.x, group = threadIdx.y;
    const int64_t site = blockIdx.x, link = site * groups + group, entries = h.width * h.width;
    Coefficient hopped = {};
    if (!h.x || h.factor != 0) {
        inputs[group][row] = coefficients_at(h.in)[int64_t{h.neighbours[link]} * h.width + row];
        __syncthreads();
        hopped = sum_of_groups(row_times(h.links + link * entries, inputs[group], h.width, 0, 1));
    }
    Coefficient result = h.x ? coefficients_at(h.x)[site * h.width + row] : hopped;
    if (h.site_matrices) {
        inputs[group][row] = result;
        __syncthreads();
        result = sum_of_groups(
            row_times(h.site_matrices + site * entries, inputs[group], h.width, group, groups));
    }
    if (group == 0)
        coefficients_at(h.out)[site * h.width + row] = h.x ? result.plus(h.factor, hopped) : result;
}

constexpr int sum_threads = 1024, sum_warps = sum_threads / gpu::warp_lanes;

// A block takes a vector.
__global__ void __launch_bounds__(sum_threads)
    project(const lattice_coarse_vectors vectors, const Coefficient *x, lattice_number *products) {
    __shared__ lattice_number of_warps[sum_warps];
    const Coefficient *v = coefficients_at(vectors.first) + blockIdx.x * vectors.length;
    Complex<double> sum = {};
#pragma unroll 4
    for (int64_t i = threadIdx.x; i < vectors.length; i += sum_threads)
        sum = sum.plus(Complex<double>{v[i].re, -v[i].im}, Complex<double>{x[i].re, x[i].im});
    const lattice_number of_warp = {gpu::warp_sum(sum.re), gpu::warp_sum(sum.im)};
    const unsigned lane = threadIdx.x % gpu::warp_lanes;
    if (lane == 0)
        of_warps[threadIdx.x / gpu::warp_lanes] = of_warp;
    __syncthreads();
    const lattice_number total = {gpu::warp_sum(of_warps[lane].re),
                                  gpu::warp_sum(of_warps[lane].im)};
    if (threadIdx.x == 0)
        products[blockIdx.x] = total;
}

struct Factors {
    Coefficient keep, of[LATTICE_MAX_TERMS];
};

__global__ void combine(Coefficient *out, const lattice_coarse_vectors vectors,
                        const __grid_constant__ Factors factors) {
    const int64_t at = gpu::thread_in_grid();
    if (at >= vectors.length)
        return;
    Coefficient sum =
        factors.keep.re == 0 && factors.keep.im == 0 ? Coefficient{} : out[at] * factors.keep;
    for (int i = 0; i < vectors.count; i++)
        sum = sum.plus(factors.of[i], coefficients_at(vectors.first)[i * vectors.length + at]);
    out[at] = sum;
}

Coefficient rounded(lattice_number z) {
    return {static_cast<float>(z.re), static_cast<float>(z.im)};
}

tb_status queue_hop(const tb_context *context, const lattice_coarse_hop *pass) {
    return gpu::launch(
        {context->stream, static_cast<unsigned>(pass->sites), dim3(pass->width, groups)}, hop,
        *pass);
}

tb_status queue_project(const tb_context *context, lattice_coarse_vectors vectors,
                        const lattice_coefficient *x, lattice_number *products) {
    return gpu::launch({context->stream, static_cast<unsigned>(vectors.count), sum_threads},
                       project, vectors, coefficients_at(x), products);
}

tb_status queue_combine(const tb_context *context, lattice_coefficient *out, lattice_number keep,
                        lattice_coarse_vectors vectors, const lattice_number *factors) {
    Factors all = {rounded(keep), {}};
    for (int i = 0; i < vectors.count; i++)
        all.of[i] = rounded(factors[i]);
    return gpu::launch({context->stream, gpu::blocks_for(vectors.length, 128), 128}, combine,
                       coefficients_at(out), vectors, all);
}

} // namespace
} // namespace lattice

const lattice_multigrid_kernels lattice_gpu_multigrid = {nullptr,
                                                         lattice_gpu_restrict,
                                                         lattice_gpu_prolong,
                                                         lattice::queue_hop,
                                                         lattice::queue_project,
                                                         lattice::queue_combine};
