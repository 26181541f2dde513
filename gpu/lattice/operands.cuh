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
    relaxing = with_x << 3,
    with_clover = with_x << 4,
    any_shape = ~0u
};

inline unsigned shape_of(const lattice_hop_pass *pass, lattice_control control) {
    return control.sums | (pass->x ? with_x : 0u) | (pass->a ? with_a : 0u) |
           (pass->subtracts ? subtracting : 0u) | (pass->relaxes ? relaxing : 0u) |
           (pass->clover ? with_clover : 0u);
}

// `instance` gives the kernel for a shape, which it gets as a type.
template <unsigned... Shapes, class Instance>
auto kernel_among(unsigned shape, Instance instance) {
    auto kernel = instance(std::integral_constant<unsigned, any_shape>{});
    ((kernel = shape == Shapes ? instance(std::integral_constant<unsigned, Shapes>{}) : kernel),
     ...);
    return kernel;
}

// The passes of the Wilson matrix's iterations get kernels without any choice at run time, which
// can load x and a early too. That gains 2% to 7%.
template <class Instance>
auto kernel_for_usual(unsigned shape, Instance instance) {
    constexpr unsigned out_out = 1 << LATTICE_OUT_OUT, a_out = 1 << LATTICE_A_OUT,
                       x_out = 1 << LATTICE_X_OUT;
    constexpr unsigned every_sum = out_out | a_out | x_out | 1 << LATTICE_X_X | 1 << LATTICE_A_X;
    return kernel_among<0, with_x | out_out, with_x | with_a | subtracting | out_out | x_out,
                        with_x | with_a | subtracting, with_x | with_a | a_out,
                        with_x | with_a | every_sum, with_x | with_a | relaxing>(shape, instance);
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

    // Those of the pass's source.
    template <class Grid>
    __host__ __device__ Operands of(const PassOver<Grid> &pass) const {
        Operands own = *this;
        own.in = pass.part(in);
        own.out = pass.part(out);
        own.x = pass.part(x);
        own.a = pass.part(a);
        return own;
    }

    // See Field::unswapped.
    __device__ Operands unswapped() const {
        Operands same = *this;
        same.out = out.unswapped();
        same.x = x.unswapped();
        same.a = a.unswapped();
        same.clover.parts = clover.parts.unswapped();
        return same;
    }
};

// The pass with x, given D in.
template <class Grid, class Number, class Real>
__device__ void combine(const PassOver<Grid> &pass, unsigned shape, const Operands<Number> &fields,
                        uint32_t site, const Spinor<Real> &hops) {
    Spinor<Real> x = fields.x.template load<Reuse::once>(site), a{};
    if (shape & with_a)
        a = fields.a.template load<Reuse::once>(site);
    Spinor<Real> out =
        (shape & with_clover ? fields.clover.times(x, site) : x).plus(fields.hop_factor, hops);
    if (shape & subtracting) {
        x = out;
        out = a.plus(-pass.template factor<Real>(fields.factor), x);
    } else if (shape & relaxing) {
        out = x.plus(pass.template factor<Real>(fields.factor), a.plus(Real{-1}, out));
    }
    if (pass.has_site())
        fields.out.store(site, out);
    pass.hand_in(shape % with_x, out, a, x);
}

template <class Grid, class Number, class Real>
__device__ inline void finish_site(const PassOver<Grid> &pass, unsigned shape,
                                   const Operands<Number> &fields, uint32_t site,
                                   const Spinor<Real> &hops) {
    if (shape & with_x)
        combine(pass, shape, fields, site, hops);
    else if (pass.has_site())
        fields.out.store(site, shape & with_clover ? fields.clover.times(hops, site) : hops);
}

} // namespace lattice
