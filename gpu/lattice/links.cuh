// Rebuilds a link from 18, 12 or 8 numbers, by the formulas of core/lattice/compression.h.
#pragma once

#include "gpu/lattice/functions.cuh"
#include "gpu/lattice/storage.cuh"

namespace lattice {

template <class Real>
__device__ inline Link<Real> from_eight(const Complex<Real> (&kept)[4]) {
    const Complex<Real> a2 = kept[0], a3 = kept[1], b1 = kept[2];
    const Real n = a2.abs2() + a3.abs2();
    const Complex<Real> a1 = exp_i_pi(kept[3].re) * root(1 - n);
    const Complex<Real> c1 = exp_i_pi(kept[3].im) * root(n - b1.abs2());
    const Complex<Real> b1_n = b1 * reciprocal(n), c1_n = c1 * reciprocal(n);
    const Complex<Real> ab = a1.conj() * b1_n, ac = a1.conj() * c1_n;
    return {{{b1, -(c1_n * a3).conj().plus(ab, a2), (c1_n * a2).conj().plus(-ab, a3)},
             {a1, a2, a3},
             {-c1, -(b1_n * a3).conj().plus(-ac, a2), (b1_n * a2).conj().plus(ac, a3)}}};
}

template <class Real, int Count>
__device__ inline Link<Real> from_rows(const Complex<Real> (&kept)[Count]) {
    Link<Real> u;
    UNROLL
    for (int i = 0; i < Count; i++)
        u.e[i / 3][i % 3] = kept[i];
    if constexpr (Count == 6) {
        UNROLL
        for (int j = 0; j < 3; j++) {
            const int k = (j + 1) % 3, l = (j + 2) % 3;
            u.e[2][j] = (u.e[0][k] * u.e[1][l]).plus(-u.e[0][l], u.e[1][k]).conj();
        }
    }
    return u;
}

template <class Number, int Recon>
__device__ inline Link<RealOf<Number>> rebuild(const Record<Number, Recon> &record) {
    Complex<RealOf<Number>> kept[Recon / 2];
    UNROLL
    for (int i = 0; i < Recon / 2; i++) {
        kept[i] = record.pair(i);
        if constexpr (is_fixed<Number>) {
            constexpr float offset = -fixed_bias * fixed_step; // 257 (1 + 2^-15), which is exact.
            kept[i] = Complex<float>{offset, offset}.plus(fixed_step, kept[i]);
        }
    }
    if constexpr (Recon == 8)
        return from_eight(kept);
    else
        return from_rows(kept);
}

// How an operator's links are stored, as a type.
template <class NumberType, int Count, bool Temporal>
struct Format {
    using Number = NumberType;
    static constexpr int recon = Count;
    static constexpr bool temporal_gauge = Temporal;
};

// Calls `function` with a value of the operator's Format.
template <class Function>
tb_status with_format(const lattice_operator *op, Function function) {
    return with_number(op->precision, [&](auto number) {
        const auto in_gauge = [&](auto recon) {
            return op->temporal_gauge ? function(Format<decltype(number), recon, true>{})
                                      : function(Format<decltype(number), recon, false>{});
        };
        return op->recon == 18   ? in_gauge(std::integral_constant<int, 18>{})
               : op->recon == 12 ? in_gauge(std::integral_constant<int, 12>{})
                                 : in_gauge(std::integral_constant<int, 8>{});
    });
}

} // namespace lattice
