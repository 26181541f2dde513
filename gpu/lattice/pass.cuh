// What every pass of a solver does: find its sites, obey the stage, and hand in its sums.
#pragma once

#include "gpu/lattice/storage.cuh"
#include "gpu/lattice/sweep.cuh"

namespace lattice {

inline unsigned blocks_of(const lattice_queue *queue) {
    return gpu::blocks_for(queue->geometry->sites / 2, block_threads);
}

class Pass {
  public:
    Pass(const lattice_queue *queue, lattice_control control)
        : Pass(queue, control, queue->geometry->sites / 2) {}

    // Over only so many sites.
    Pass(const lattice_queue *queue, lattice_control control, int64_t count)
        : scalars(queue->scalars), sites(static_cast<uint32_t>(count)),
          idle_from(control.idle_from) {
        auto *own = static_cast<lattice_gpu_queue *>(queue->own);
        partial_sums = own->partial_sums;
        backwards = own->backwards = !own->backwards;
    }

    // Threads beyond the end repeat the last site, so that all can take part in the sums.
    __device__ bool has_site() const {
        return block() * block_threads + threadIdx.x < sites;
    }
    __device__ uint32_t turn() const {
        return min(block() * block_threads + threadIdx.x, sites - 1);
    }

    // Waits for the previous kernel, and says whether there is anything to do.
    __device__ bool begin() const {
        gpu::follow_previous_kernel();
        return scalars->stage < idle_from;
    }

    template <class Real>
    __device__ Complex<Real> factor(lattice_factor which) const {
        const lattice_number z = lattice_evaluate(scalars, which);
        return {static_cast<Real>(z.re), static_cast<Real>(z.im)};
    }

    template <class Real>
    __device__ Complex<Real> scalar(int which) const {
        return {static_cast<Real>(scalars->factors[which].re),
                static_cast<Real>(scalars->factors[which].im)};
    }

    // A site's terms are added in its own precision, and the sites in double.
    // All threads must call it.
    template <class Real>
    __device__ void hand_in(unsigned wanted, const Spinor<Real> &out, const Spinor<Real> &a,
                            const Spinor<Real> &x) const {
        if (!wanted)
            return;
        const auto wants = [=](int sum) { return wanted >> sum & 1; };
        Complex<Real> terms[LATTICE_SUMS / 2] = {};
        if (wants(LATTICE_OUT_OUT))
            terms[0].re = out.inner(out).re;
        if (wants(LATTICE_X_X))
            terms[0].im = x.inner(x).re;
        if (wants(LATTICE_A_OUT))
            terms[LATTICE_A_OUT / 2] = a.inner(out);
        if (wants(LATTICE_X_OUT))
            terms[LATTICE_X_OUT / 2] = x.inner(out);
        if (wants(LATTICE_A_X))
            terms[LATTICE_A_X / 2] = a.inner(x);
        double sums[LATTICE_SUMS];
        UNROLL
        for (int k = 0; k < LATTICE_SUMS; k++)
            sums[k] = !has_site() ? Real{0} : k % 2 ? terms[k / 2].im : terms[k / 2].re;
        add_over_block(sums);
    }

  private:
    const lattice_scalars *scalars;
    double *partial_sums;
    uint32_t sites;
    lattice_stage idle_from;
    bool backwards;

    __device__ uint32_t block() const {
        return backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    }

    // In each round a lane gives away half of its sums and keeps the rest, so eight sums take nine
    // shuffles. Lane k ends with sum k mod 8.
    __device__ void add_over_block(double (&sums)[LATTICE_SUMS]) const {
        constexpr int warps = block_threads / gpu::warp_lanes;
        __shared__ double of_warps[warps][LATTICE_SUMS];
        UNROLL
        for (int half = LATTICE_SUMS / 2; half > 0; half /= 2) {
            const bool upper = threadIdx.x & half;
            UNROLL
            for (int k = 0; k < half; k++)
                sums[k] = (upper ? sums[k + half] : sums[k]) +
                          __shfl_xor_sync(~0u, upper ? sums[k] : sums[k + half], half);
        }
        const double of_warp = gpu::warp_sum(sums[0], LATTICE_SUMS);
        if (threadIdx.x % gpu::warp_lanes < LATTICE_SUMS)
            of_warps[threadIdx.x / gpu::warp_lanes][threadIdx.x % gpu::warp_lanes] = of_warp;
        __syncthreads();
        if (threadIdx.x >= LATTICE_SUMS)
            return;
        double total = 0;
        UNROLL
        for (int warp = 0; warp < warps; warp++)
            total += of_warps[warp][threadIdx.x];
        partial_sums[block() * LATTICE_SUMS + threadIdx.x] = total;
    }
};

// Launches a kernel whose first parameter is the Pass, and then what follows its sums.
template <class Kernel, class... Arguments>
tb_status launch_pass(const lattice_queue *queue, lattice_control control, Kernel kernel,
                      const Arguments &...arguments) {
    TB_TRY(gpu::launch({queue->context->stream, blocks_of(queue), block_threads, true}, kernel,
                       Pass(queue, control), arguments...));
    return control.sums ? lattice_gpu_advance(queue, control) : TB_OK;
}

} // namespace lattice
