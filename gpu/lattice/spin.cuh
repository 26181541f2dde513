// The spin structure of a hop in space: 1 -+ g_k has rank two, so only half a spinor is moved.
#pragma once

#include "gpu/lattice/neighbourhood.cuh"
#include "gpu/lattice/storage.cuh"

namespace lattice {

// With R = +-i s_k, signed as the hop's step, entry i of R h is entry `from` of h, negated or not,
// and times i if `imaginary`.
struct Pauli {
    int from;
    bool negated, imaginary;
};

__device__ constexpr Pauli pauli(int hop, int i) {
    const int mu = direction(hop);
    return {mu == LATTICE_Z ? i : (i + 3) % 6, (mu != LATTICE_X && i >= 3) == is_forward(hop),
            mu != LATTICE_Y};
}

// a +- b for numbers as stored. A difference cancels their biases by itself.
template <class Number, class Real>
__device__ Real plus_or_minus(Real a, bool plus, Real b) {
    return plus ? a + (is_fixed<Number> ? b - 2 * fixed_bias : b) : a - b;
}

// The upper half of the projected spinor, h = upper - R lower, from the halves as stored.
template <class Number, class Real>
__device__ HalfSpinor<Real> project(const HalfSpinor<Real> &upper, const HalfSpinor<Real> &lower,
                                    int hop) {
    HalfSpinor<Real> h;
    UNROLL
    for (int i = 0; i < 6; i++) {
        const Pauli r = pauli(hop, i);
        const Complex<Real> a = upper.e[i], b = lower.e[r.from];
        h.e[i] = r.imaginary ? Complex<Real>{plus_or_minus<Number>(a.re, !r.negated, b.im),
                                             plus_or_minus<Number>(a.im, r.negated, b.re)}
                             : Complex<Real>{plus_or_minus<Number>(a.re, r.negated, b.re),
                                             plus_or_minus<Number>(a.im, r.negated, b.im)};
    }
    return h;
}

// Adds the whole projected spinor, whose lower half is R h.
template <class Real>
__device__ void expand(const HalfSpinor<Real> &h, Real weight, int hop, Spinor<Real> &sum) {
    add_scaled(sum.upper, weight, h);
    UNROLL
    for (int i = 0; i < 6; i++) {
        const Pauli r = pauli(hop, i);
        const Complex<Real> b = h.e[r.from];
        sum.lower.e[i] = sum.lower.e[i].plus(r.negated ? -weight : weight,
                                             r.imaginary ? Complex<Real>{-b.im, b.re} : b);
    }
}

} // namespace lattice
