// Exact scaling by powers of two.
#pragma once

namespace gpu {

// The leading bits of a number. Those of numbers that are not negative sort as the numbers do.
__device__ inline int leading_bits(double x) {
    return __double2hiint(x);
}

__device__ inline int leading_bits(float x) {
    return __float_as_int(x);
}

// The power of two that brings a number with these bits into [1, 2), and the exponent that it
// takes.
template <class Real>
struct Scale {
    Real factor;
    int exponent;

    __device__ explicit Scale(int bits) {
        constexpr int shift = sizeof(Real) == 8 ? 20 : 23, bias = sizeof(Real) == 8 ? 1023 : 127;
        exponent = (bits >> shift) - bias;
        if constexpr (sizeof(Real) == 8)
            factor = __hiloint2double((bias - exponent) << shift, 0);
        else
            factor = __int_as_float((bias - exponent) << shift);
    }
};

// The factor of the Scale<double> that took this exponent.
__device__ inline double factor_of_scale(int exponent) {
    return __hiloint2double((1023 - exponent) << 20, 0);
}

// For an exponent that is not positive. What would be subnormal is zero.
template <class Real>
__device__ Real power_of_two(int exponent) {
    if constexpr (sizeof(Real) == 8)
        return __hiloint2double(max(exponent + 1023, 0) << 20, 0);
    else
        return __int_as_float(max(exponent + 127, 0) << 23);
}

} // namespace gpu
