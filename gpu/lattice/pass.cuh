// What every pass of a solver does: find its source and sites, obey the stage, and hand in its
// sums.
#pragma once

#include "gpu/lattice/sources.cuh"
#include "gpu/lattice/storage.cuh"
#include "gpu/lattice/sweep.cuh"

namespace lattice {

inline unsigned blocks_of(const lattice_queue *queue) {
    return gpu::blocks_for(queue->geometry->sites / 2, block_threads);
}

// The usual grid, in which each block takes a run of sites and adds up their sums.
struct WholeBlocks {
    static constexpr int sites = block_threads;

    __device__ uint32_t run(uint32_t block) const {
        return block;
    }
};

// The `Grid` says which run of sites a thread has, with threadIdx.x as its place in it. A pass
// starts as that of source 0.
template <class Grid>
class PassOver {
  public:
    Sources sources;

    PassOver(const lattice_queue *queue, lattice_control control, Grid grid = {})
        : PassOver(queue, control, queue->geometry->sites / 2, grid) {}

    // Over only so many sites.
    PassOver(const lattice_queue *queue, lattice_control control, int64_t count, Grid grid = {})
        : sources(queue->active), scalars(queue->scalars), sites(static_cast<uint32_t>(count)),
          field_blocks(gpu::blocks_for(queue->geometry->sites / 2, LATTICE_GPU_LANES)),
          idle_from(control.idle_from), grid(grid) {
        auto *own = static_cast<lattice_gpu_queue *>(queue->own);
        partial_sums = own->partial_sums;
        sums_stride = own->sums_stride;
        backwards = own->backwards = !own->backwards;
    }

    // The pass of another source.
    __host__ __device__ PassOver of(int other) const {
        PassOver moved = *this;
        moved.source = other;
        moved.scalars += other;
        moved.partial_sums += other * sums_stride;
        return moved;
    }

    // Where the grid has a row of blocks for each source.
    __device__ PassOver of_row() const {
        return of(sources[blockIdx.y]);
    }

    // The source's part of a field.
    template <class Number>
    __host__ __device__ Field<Number> part(const Field<Number> &field) const {
        return field.moved(size_t{source * field_blocks} * Field<Number>::block_bytes);
    }

    // Threads beyond the end repeat the last site, so that all can take part in the sums.
    __device__ bool has_site() const {
        return run() * Grid::sites + threadIdx.x < sites;
    }
    __device__ uint32_t turn() const {
        return min(run() * Grid::sites + threadIdx.x, sites - 1);
    }

    __device__ bool has_work() const {
        return scalars->stage < idle_from;
    }

    // Waits for the previous kernel, and says whether there is anything to do.
    __device__ bool begin() const {
        gpu::follow_previous_kernel();
        return has_work();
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

    // A site's terms are added in its own precision, and a run of one warp's sites too.
    // All else is added in double. All threads must call it.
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
        std::conditional_t<Grid::sites == gpu::warp_lanes, Real, double> sums[LATTICE_SUMS];
        UNROLL
        for (int k = 0; k < LATTICE_SUMS; k++)
            sums[k] = !has_site() ? Real{0} : k % 2 ? terms[k / 2].im : terms[k / 2].re;
        add_over_block(sums);
    }

  private:
    const lattice_scalars *scalars;
    double *partial_sums;
    size_t sums_stride;
    uint32_t source = 0, sites, field_blocks;
    lattice_stage idle_from;
    bool backwards;
    Grid grid;

    __device__ uint32_t run() const {
        return grid.run(backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x);
    }

    // In each round a lane gives away half of its sums and keeps the rest, so eight sums take nine
    // shuffles. Lane k ends with sum k mod 8.
    template <class Sum>
    __device__ void add_over_block(Sum (&sums)[LATTICE_SUMS]) const {
        UNROLL
        for (int half = LATTICE_SUMS / 2; half > 0; half /= 2) {
            const bool upper = threadIdx.x & half;
            UNROLL
            for (int k = 0; k < half; k++)
                sums[k] = (upper ? sums[k + half] : sums[k]) +
                          __shfl_xor_sync(~0u, upper ? sums[k] : sums[k + half], half);
        }
        UNROLL
        for (int distance = gpu::warp_lanes / 2; distance >= LATTICE_SUMS; distance /= 2)
            sums[0] += __shfl_xor_sync(~0u, sums[0], distance);
        double total = sums[0];
        if constexpr (Grid::sites > gpu::warp_lanes)
            total = add_over_warps(total);
        if (threadIdx.x < LATTICE_SUMS)
            partial_sums[run() * LATTICE_SUMS + threadIdx.x] = total;
    }

    __device__ static double add_over_warps(double of_warp) {
        constexpr int warps = Grid::sites / gpu::warp_lanes;
        __shared__ double of_warps[warps][LATTICE_SUMS];
        if (threadIdx.x % gpu::warp_lanes < LATTICE_SUMS)
            of_warps[threadIdx.x / gpu::warp_lanes][threadIdx.x % gpu::warp_lanes] = of_warp;
        __syncthreads();
        double total = 0;
        if (threadIdx.x < LATTICE_SUMS) {
            UNROLL
            for (int warp = 0; warp < warps; warp++)
                total += of_warps[warp][threadIdx.x];
        }
        return total;
    }
};

using Pass = PassOver<WholeBlocks>;

// Launches a kernel with a row of blocks for each source, and then what follows its sums.
template <class Kernel, class... Arguments>
tb_status launch_pass(const lattice_queue *queue, lattice_control control, Kernel kernel,
                      const Pass &pass, const Arguments &...arguments) {
    TB_TRY(gpu::launch(
        {queue->context->stream, dim3(blocks_of(queue), pass.sources.count), block_threads, true},
        kernel, pass, arguments...));
    return control.sums ? lattice_gpu_advance(queue, control) : TB_OK;
}

} // namespace lattice
