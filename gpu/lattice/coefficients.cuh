// The numbers of multigrid's coarse levels, in kernels.
#pragma once

#include "gpu/lattice/algebra.cuh"
#include "gpu/lattice/kernels.h"

namespace lattice {

using Coefficient = Complex<float>;

__host__ __device__ inline Coefficient *coefficients_at(void *data) {
    return static_cast<Coefficient *>(data);
}

__host__ __device__ inline const Coefficient *coefficients_at(const void *data) {
    return static_cast<const Coefficient *>(data);
}

} // namespace lattice
