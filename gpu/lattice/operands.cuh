// What a lattice_hop_pass does at a site once it has D in.
#pragma once

#include "core/lattice/clover.h"
#include "gpu/lattice/pass.cuh"

namespace lattice {

// The matrices of core/lattice/clover.h.
template <class Number>
struct Clover {
    using Real = RealOf<Number>;

    Field<Number> parts;
    size_t stride;

    __device__ Spinor<Real> times(const Spinor<Real> &in, uint32_t site) const {
        Spinor<Real> stored[LATTICE_CLOVER_SPINORS], out{};
        UNROLL
        for (int part = 0; part < LATTICE_CLOVER_SPINORS; part++)
            stored[part] = parts.moved(part * stride).template load<Reuse::once>(site);
        UNROLL
        for (int k = 0; k < 2; k++) {
            const auto number = [&](int i) {
                return stored[(k * LATTICE_CLOVER_BLOCK + i) / 12]
                             [(k * LATTICE_CLOVER_BLOCK + i) % 12];
            };
            const Real sign = k ? -1 : 1;
            HalfSpinor<Real> chiral = in.upper, result;
            add_scaled(chiral, sign, in.lower);
            UNROLL
            for (int i = 0; i < 6; i++) {
                result.e[i] = chiral.e[i] * (i % 2 ? number(i / 2).im : number(i / 2).re);
                UNROLL
                for (int j = 0; j < 6; j++)
                    if (j != i)
                        result.e[i] =
                            result.e[i].plus(j < i ? number(lattice_clover_place(i, j))
                                                   : number(lattice_clover_place(j, i)).conj(),
                                             chiral.e[j]);
            }
            add_scaled(out.upper, Real{1}, result);
            add_scaled(out.lower, sign, result);
        }
        return out;
    }
};

// Which parts of a lattice_hop_pass are there: its sums, and these.
enum : unsigned {
    with_x = 1 << LATTICE_SUMS,
    with_a = with_x << 1,
    subtracting = with_x << 2,
    with_clover = with_x << 3,
    any_shape = ~0u
};

inline unsigned shape_of(const lattice_hop_pass *pass, lattice_control control) {
    return control.sums | (pass->x ? with_x : 0u) | (pass->a ? with_a : 0u) |
           (pass->subtracts ? subtracting : 0u) | (pass->clover ? with_clover : 0u);
}

// For the adjoint, every spinor field is read and written times g_5.
template <class Number>
struct Operands {
    Field<Number> in, out, x, a;
    Clover<Number> clover;
    RealOf<Number> hop_factor;
    lattice_factor factor;

    explicit Operands(const lattice_hop_pass *pass)
        : in(pass->in, pass->adjoint), out(pass->out, pass->adjoint), x(pass->x, pass->adjoint),
          a(pass->a, pass->adjoint), clover{Field<Number>(pass->clover),
                                            lattice_field_stride(pass->out->layout)},
          hop_factor(static_cast<RealOf<Number>>(pass->hop_factor)), factor(pass->factor) {}
};

// The pass with x, given D in.
template <class Number, class Real>
__device__ void combine(const Pass &pass, unsigned shape, const Operands<Number> &fields,
                        uint32_t site, const Spinor<Real> &hops) {
    Spinor<Real> x = fields.x.template load<Reuse::once>(site), a{};
    if (shape & with_a)
        a = fields.a.template load<Reuse::once>(site);
    Spinor<Real> out =
        (shape & with_clover ? fields.clover.times(x, site) : x).plus(fields.hop_factor, hops);
    if (shape & subtracting) {
        x = out;
        out = a.plus(-pass.factor<Real>(fields.factor), x);
    }
    if (pass.has_site())
        fields.out.store(site, out);
    pass.hand_in(shape % with_x, out, a, x);
}

template <class Number, class Real>
__device__ inline void finish_site(const Pass &pass, unsigned shape, const Operands<Number> &fields,
                                   uint32_t site, const Spinor<Real> &hops) {
    if (shape & with_x)
        combine(pass, shape, fields, site, hops);
    else if (pass.has_site())
        fields.out.store(site, shape & with_clover ? fields.clover.times(hops, site) : hops);
}

} // namespace lattice
