// Complex numbers, colour matrices and spinors, in registers.
#pragma once

#include "gpu/runtime/launch.cuh"

namespace lattice {

template <class Real>
struct Complex {
    Real re, im;

    __device__ Complex operator-() const {
        return {-re, -im};
    }
    __device__ Complex operator*(Real factor) const {
        return {re * factor, im * factor};
    }
    __device__ Complex operator*(Complex z) const {
        return {re * z.re - im * z.im, re * z.im + im * z.re};
    }
    __device__ Complex conj() const {
        return {re, -im};
    }
    __device__ Real abs2() const {
        return re * re + im * im;
    }

    // this + a b, in fused multiply-adds.
    __device__ Complex plus(Complex a, Complex b) const {
        return {fma(-a.im, b.im, fma(a.re, b.re, re)), fma(a.im, b.re, fma(a.re, b.im, im))};
    }
    __device__ Complex plus(Real a, Complex b) const {
        return {fma(a, b.re, re), fma(a, b.im, im)};
    }
};

template <class Real>
struct Link {
    Complex<Real> e[3][3];
};

// Two spins of three colours.
template <class Real>
struct HalfSpinor {
    Complex<Real> e[6];
};

template <class Real>
struct Spinor {
    HalfSpinor<Real> upper, lower;

    __device__ Complex<Real> &operator[](int i) {
        return i < 6 ? upper.e[i] : lower.e[i - 6];
    }
    __device__ Complex<Real> operator[](int i) const {
        return i < 6 ? upper.e[i] : lower.e[i - 6];
    }

    // Factors are real or complex.
    template <class Factor>
    __device__ Spinor operator*(Factor factor) const {
        Spinor result;
        UNROLL
        for (int i = 0; i < 12; i++)
            result[i] = (*this)[i] * factor;
        return result;
    }

    // this + factor psi
    template <class Factor>
    __device__ Spinor plus(Factor factor, const Spinor &psi) const {
        Spinor result;
        UNROLL
        for (int i = 0; i < 12; i++)
            result[i] = (*this)[i].plus(factor, psi[i]);
        return result;
    }

    // <this, psi>, in two chains.
    __device__ Complex<Real> inner(const Spinor &psi) const {
        Complex<Real> parts[2] = {};
        UNROLL
        for (int i = 0; i < 12; i++)
            parts[i % 2] = parts[i % 2].plus((*this)[i].conj(), psi[i]);
        return {parts[0].re + parts[1].re, parts[0].im + parts[1].im};
    }

    template <class Other>
    __device__ Spinor<Other> as() const {
        Spinor<Other> result;
        UNROLL
        for (int i = 0; i < 12; i++)
            result[i] = {static_cast<Other>((*this)[i].re), static_cast<Other>((*this)[i].im)};
        return result;
    }
};

// U h, or U' h.
template <bool Adjoint, class Real>
__device__ inline HalfSpinor<Real> multiply(const Link<Real> &u, const HalfSpinor<Real> &h) {
    const auto entry = [&](int i, int j) { return Adjoint ? u.e[j][i].conj() : u.e[i][j]; };
    HalfSpinor<Real> result;
    UNROLL
    for (int i = 0; i < 6; i++) {
        const int row = i % 3, spin = i - row;
        result.e[i] = (entry(row, 0) * h.e[spin])
                          .plus(entry(row, 1), h.e[spin + 1])
                          .plus(entry(row, 2), h.e[spin + 2]);
    }
    return result;
}

template <class Real>
__device__ inline HalfSpinor<Real> scaled(HalfSpinor<Real> h, Real factor) {
    UNROLL
    for (int i = 0; i < 6; i++)
        h.e[i] = h.e[i] * factor;
    return h;
}

// sum += factor h, for a real or complex factor.
template <class Real, class Factor>
__device__ inline void add_scaled(HalfSpinor<Real> &sum, Factor factor, const HalfSpinor<Real> &h) {
    UNROLL
    for (int i = 0; i < 6; i++)
        sum.e[i] = sum.e[i].plus(factor, h.e[i]);
}

} // namespace lattice
