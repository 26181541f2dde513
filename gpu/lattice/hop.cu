// lattice_hop_pass: the Dslash with all that follows it at a site, in one kernel.
#include "core/lattice/clover.h"
#include "gpu/lattice/pass.cuh"
#include "gpu/lattice/stencil.cuh"

namespace lattice {
namespace {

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

// For the adjoint, every spinor field is read and written times g_5.
template <class Number>
struct Operands {
    Field<Number> in, out, x, a;
    Clover<Number> clover;
    RealOf<Number> hop_factor;
    lattice_factor factor;
    bool subtracts;

    explicit Operands(const lattice_hop_pass *pass)
        : in(pass->in, pass->adjoint), out(pass->out, pass->adjoint), x(pass->x, pass->adjoint),
          a(pass->a, pass->adjoint), clover{Field<Number>(pass->clover),
                                            lattice_field_stride(pass->out->layout)},
          hop_factor(static_cast<RealOf<Number>>(pass->hop_factor)), factor(pass->factor),
          subtracts(pass->subtracts) {}
};

// The pass with x, given D in.
template <class Number, class Real>
__device__ void combine(const Pass &pass, const Operands<Number> &fields, uint32_t site,
                        const Spinor<Real> &hops) {
    Spinor<Real> x = fields.x.load(site), a{};
    if (fields.a)
        a = fields.a.load(site);
    Spinor<Real> out =
        (fields.clover.parts ? fields.clover.times(x, site) : x).plus(fields.hop_factor, hops);
    if (fields.subtracts) {
        x = out;
        out = a.plus(-pass.factor<Real>(fields.factor), x);
    }
    if (pass.has_site())
        fields.out.store(site, out);
    pass.hand_in(out, a, x);
}

// Every choice that is made at run time comes after the hops, where a branch holds up no loads.
// In double, the clover term needs every register that a thread can have.
template <class LinkFormat, class Number = typename LinkFormat::Number>
__global__ void __launch_bounds__(block_threads,
                                  sizeof(Number) == 8 ? 2 : resident_blocks<LinkFormat>)
    hop(const Pass pass, const Stencil<LinkFormat> stencil, const Operands<Number> fields) {
    const Site site = stencil.sweep.site(pass.turn());
    const auto early = stencil.load_early(site);
    if (!pass.begin())
        return;
    if (fields.x)
        fields.x.prefetch(site.index);
    if (fields.a)
        fields.a.prefetch(site.index);
    const auto hops = stencil.apply(fields.in, site, early);
    if (fields.x)
        combine(pass, fields, site.index, hops);
    else if (pass.has_site())
        fields.out.store(site.index,
                         fields.clover.parts ? fields.clover.times(hops, site.index) : hops);
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                          lattice_control control) {
    using namespace lattice;
    return with_format(pass->op, [&](auto format) {
        using LinkFormat = decltype(format);
        return launch_pass(queue, control, hop<LinkFormat>,
                           Stencil<LinkFormat>(pass->op, pass->out),
                           Operands<typename LinkFormat::Number>(pass));
    });
}
