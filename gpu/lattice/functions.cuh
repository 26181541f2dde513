// The functions that 8-number links need. In float the special-function unit does them, to within
// 4e-7. In double they are ours: the library's versions branch,
// which keeps loads from being issued early.
#pragma once

#include "gpu/lattice/algebra.cuh"

namespace lattice {

// A negative square, left by rounding, counts as zero.
__device__ inline float root(float square) {
    return gpu::approximate_sqrt(fmaxf(square, 0));
}

__device__ inline double root(double square) {
    const bool positive = square > 1e-300;
    const double guess = gpu::approximate_rsqrt(square);
    double value = square * guess, half_inverse = guess / 2;
    const double defect = fma(-value, half_inverse, 0.5);
    value = fma(value, defect, value);
    value = fma(fma(-value, value, square), half_inverse, value);
    return positive ? value : 0;
}

__device__ inline float reciprocal(float x) {
    return __fdividef(1, x);
}

__device__ inline double reciprocal(double x) {
    const double guess = gpu::approximate_reciprocal(x), defect = fma(-x, guess, 1.0);
    return fma(guess, fma(defect, defect, defect), guess);
}

// exp(i pi x) for |x| <= 1.
__device__ inline Complex<float> exp_i_pi(float x) {
    const float angle = static_cast<float>(M_PI) * x;
    return {__cosf(angle), __sinf(angle)};
}

struct TaylorSeries {
    static constexpr int terms = 22;
    double pi_power_over_factorial[terms] = {1};

    constexpr TaylorSeries() {
        long double term = 1;
        for (int k = 1; k < terms; k++)
            pi_power_over_factorial[k] = static_cast<double>(term *= M_PIl / k);
    }
};

static __constant__ const TaylorSeries taylor;

// Taylor's series around the nearest integer.
__device__ inline Complex<double> exp_i_pi(double x) {
    const double nearest = (x + 0x1.8p52) - 0x1.8p52, offset = x - nearest,
                 square = offset * offset;
    const double *coefficients = taylor.pi_power_over_factorial;
    double cosine = coefficients[taylor.terms - 2], sine = coefficients[taylor.terms - 1];
    UNROLL
    for (int power = taylor.terms - 4; power >= 0; power -= 2) {
        cosine = fma(-cosine, square, coefficients[power]);
        sine = fma(-sine, square, coefficients[power + 1]);
    }
    return Complex<double>{cosine, sine * offset} * fma(-2 * nearest, nearest, 1.0);
}

} // namespace lattice
