// A block for each source adds up a pass's partial sums in a fixed order, and takes the scalars'
// step.
#include "gpu/lattice/pass.cuh"

namespace lattice {
namespace {

constexpr int threads = 1024;

// Thread i takes sum i mod 8 of every 128th block. The step works on a copy in shared memory.
__global__ void __launch_bounds__(threads)
    advance(const Sources sources, lattice_scalars *scalars, const lattice_gpu_queue own,
            uint32_t count, lattice_control control) {
    constexpr int words = sizeof(lattice_scalars) / sizeof(uint64_t),
                  warps = threads / gpu::warp_lanes;
    __shared__ lattice_scalars copy;
    __shared__ double of_warps[warps][LATTICE_SUMS];
    const int source = sources[blockIdx.x];
    const double *partial_sums = own.partial_sums + source * own.sums_stride;
    scalars += source;
    gpu::follow_previous_kernel();
    if (threadIdx.x < words)
        reinterpret_cast<uint64_t *>(&copy)[threadIdx.x] =
            reinterpret_cast<const uint64_t *>(scalars)[threadIdx.x];
    double sum = 0;
    for (uint32_t first = threadIdx.x; first < count; first += 16 * threads) {
        double terms[16];
        UNROLL
        for (uint32_t i = 0; i < 16; i++)
            terms[i] = first + i * threads < count ? partial_sums[first + i * threads] : 0;
        UNROLL
        for (const double term : terms)
            sum += term;
    }
    sum = gpu::warp_sum(sum, LATTICE_SUMS);
    if (threadIdx.x % gpu::warp_lanes < LATTICE_SUMS)
        of_warps[threadIdx.x / gpu::warp_lanes][threadIdx.x % gpu::warp_lanes] = sum;
    __syncthreads();
    if (threadIdx.x < LATTICE_SUMS && copy.stage < control.idle_from) {
        double total = copy.sums[threadIdx.x];
        UNROLL
        for (int warp = 0; warp < warps; warp++)
            total += of_warps[warp][threadIdx.x];
        copy.sums[threadIdx.x] = total;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        const int before = 2 * copy.iterations + (copy.stage != LATTICE_RUNNING);
        lattice_advance(&copy, control.step);
        const int after = 2 * copy.iterations + (copy.stage != LATTICE_RUNNING);
        if (after != before)
            own.progress[source] = 2 * copy.laps + after % 2;
    }
    __syncthreads();
    if (threadIdx.x < words)
        reinterpret_cast<uint64_t *>(scalars)[threadIdx.x] =
            reinterpret_cast<const uint64_t *>(&copy)[threadIdx.x];
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_advance_alone(const lattice_queue *queue, unsigned blocks,
                                    lattice_control control) {
    const lattice::Sources sources(queue->active);
    return gpu::launch({queue->context->stream, dim3(sources.count), lattice::threads, true},
                       lattice::advance, sources, queue->scalars, lattice::own_of(queue),
                       blocks * LATTICE_SUMS, control);
}

tb_status lattice_gpu_advance(const lattice_queue *queue, lattice_control control) {
    if (!lattice_is_split(queue->geometry))
        return lattice_gpu_advance_alone(queue, lattice::blocks_of(queue), control);
    TB_TRY(lattice_gpu_advance_alone(queue, lattice::blocks_of(queue),
                                     {control.idle_from, control.sums, LATTICE_KEEP_ADDING}));
    return lattice_gpu_advance_together(queue, control.step);
}
