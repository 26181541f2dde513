// Which site a thread takes.
#pragma once

#include "gpu/lattice/kernels.h"
#include "gpu/runtime/launch.cuh"

namespace lattice {

constexpr int block_threads = LATTICE_GPU_BLOCK_THREADS;

struct Site {
    uint32_t index;                 // The half index.
    uint32_t x[LATTICE_DIMENSIONS]; // x[0] is halved.

    // x[mu], without an index that would take the site out of registers.
    __device__ uint32_t along(int mu) const {
        uint32_t found = x[0];
        UNROLL
        for (int nu = 1; nu < LATTICE_DIMENSIONS; nu++)
            found = nu == mu ? x[nu] : found;
        return found;
    }
};

// The order in which threads take sites: time is swept within slabs of z-planes, thin enough for
// the three slices that a site reads to stay in L2. One slab is the natural order.
struct Sweep {
    gpu::Divisor half_x, y, slab, t;
    uint32_t extent[LATTICE_DIMENSIONS], stride[LATTICE_DIMENSIONS];
    uint32_t sites;

    Sweep(const lattice_operator *op, int fields) {
        sites = 1;
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
            extent[mu] = op->geometry.extent[mu] / (mu == LATTICE_X ? 2 : 1);
            stride[mu] = sites;
            sites *= extent[mu];
        }
        const double plane_bytes =
            static_cast<double>(lattice_spinor_bytes(op->precision)) * stride[LATTICE_Z] * fields;
        int planes = extent[LATTICE_Z];
        while (planes > 2 && (extent[LATTICE_Z] % planes != 0 ||
                              planes * plane_bytes > gpu_opened()->cache_bytes / 8))
            planes--;
        half_x = gpu::Divisor(extent[LATTICE_X]);
        y = gpu::Divisor(extent[LATTICE_Y]);
        slab = gpu::Divisor(planes);
        t = gpu::Divisor(extent[LATTICE_T]);
    }

    __device__ Site site(uint32_t turn) const {
        Site at;
        at.x[LATTICE_X] = half_x.split(turn);
        at.x[LATTICE_Y] = y.split(turn);
        at.x[LATTICE_Z] = slab.split(turn);
        at.x[LATTICE_T] = t.split(turn);
        at.x[LATTICE_Z] += turn * slab.value;
        at.index = at.x[0] + at.x[1] * stride[1] + at.x[2] * stride[2] + at.x[3] * stride[3];
        return at;
    }
};

} // namespace lattice
