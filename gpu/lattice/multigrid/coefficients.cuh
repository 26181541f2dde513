// The numbers of multigrid's coarse levels, in kernels.
#pragma once

#include "gpu/lattice/multigrid/kernels.h"
#include "gpu/lattice/sources.cuh"
#include "gpu/lattice/storage.cuh"
#include "gpu/lattice/sweep.cuh"

namespace lattice {

using Coefficient = Complex<float>;

inline Coefficient coefficient_of(lattice_number z) {
    return {static_cast<float>(z.re), static_cast<float>(z.im)};
}

// All parts of a coarse field. It may be absent.
struct CoarseField {
    float2 *data = nullptr;
    int64_t length = 0; // Of a part.

    explicit CoarseField(const lattice_field *field) {
        if (!field)
            return;
        data = static_cast<float2 *>(field->data);
        length = lattice_coarse_length(field);
    }

    __device__ explicit operator bool() const {
        return data;
    }
    __device__ Coefficient load(int part, int64_t at) const {
        const float2 z = data[part * length + at];
        return {z.x, z.y};
    }
    __device__ void store(int part, int64_t at, Coefficient z) const {
        data[part * length + at] = {z.re, z.im};
    }
};

// All parts of a spinor field.
template <class Number>
struct SpinorParts {
    Field<Number> first;
    size_t stride;

    explicit SpinorParts(const lattice_field *field)
        : first(field), stride(lattice_field_stride(field->layout)) {}

    __device__ Field<Number> operator[](int part) const {
        return first.moved(part * stride);
    }
};

// Each of a group of `Lanes` neighbouring lanes gets the sum over it.
template <int Lanes, class Real>
__device__ Complex<Real> sum_over_lanes(Complex<Real> z) {
    UNROLL
    for (int distance = Lanes / 2; distance > 0; distance /= 2)
        z = {z.re + __shfl_xor_sync(~0u, z.re, distance),
             z.im + __shfl_xor_sync(~0u, z.im, distance)};
    return z;
}

} // namespace lattice
