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

// Which parts of a lattice_hop_pass are there: its sums, and these.
enum : unsigned {
    with_x = 1 << LATTICE_SUMS,
    with_a = with_x << 1,
    subtracting = with_x << 2,
    with_clover = with_x << 3,
    any_shape = ~0u
};

unsigned shape_of(const lattice_hop_pass *pass, lattice_control control) {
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

// Every choice that is made at run time comes after the hops, where a branch holds up no loads.
// In double, the clover term needs every register that a thread can have.
template <class LinkFormat, unsigned Shape, class Number = typename LinkFormat::Number>
__global__ void __launch_bounds__(block_threads,
                                  sizeof(Number) == 8 ? 2 : resident_blocks<LinkFormat>)
    hop(const Pass pass, unsigned given_shape, const Stencil<LinkFormat> stencil,
        const Operands<Number> fields) {
    const unsigned shape = Shape == any_shape ? given_shape : Shape;
    const Site site = stencil.sweep.site(pass.turn());
    const auto early = stencil.load_early(site);
    if (!pass.begin())
        return;
    const auto hops = stencil.apply(fields.in, site, early);
    if (shape & with_x)
        combine(pass, shape, fields, site.index, hops);
    else if (pass.has_site())
        fields.out.store(site.index,
                         shape & with_clover ? fields.clover.times(hops, site.index) : hops);
}

template <class LinkFormat, unsigned... Shapes>
auto kernel_among(unsigned shape) {
    auto kernel = hop<LinkFormat, any_shape>;
    ((kernel = shape == Shapes ? hop<LinkFormat, Shapes> : kernel), ...);
    return kernel;
}

// The passes of the Wilson matrix's iterations get kernels without any such choice, which can load
// x and a early too. That gains 2% to 7%,
// and is left out for the temporal gauge to keep the build short.
template <class LinkFormat>
auto kernel_for(unsigned shape) {
    constexpr unsigned out_out = 1 << LATTICE_OUT_OUT, a_out = 1 << LATTICE_A_OUT,
                       x_out = 1 << LATTICE_X_OUT;
    constexpr unsigned every_sum = out_out | a_out | x_out | 1 << LATTICE_X_X | 1 << LATTICE_A_X;
    if constexpr (!LinkFormat::temporal_gauge)
        return kernel_among<LinkFormat, 0, with_x | out_out,
                            with_x | with_a | subtracting | out_out | x_out,
                            with_x | with_a | a_out, with_x | with_a | every_sum>(shape);
    else
        return kernel_among<LinkFormat>(shape);
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                          lattice_control control) {
    using namespace lattice;
    const unsigned shape = shape_of(pass, control);
    return with_format(pass->op, [&](auto format) {
        using LinkFormat = decltype(format);
        return launch_pass(queue, control, kernel_for<LinkFormat>(shape), shape,
                           Stencil<LinkFormat>(pass->op, pass->out),
                           Operands<typename LinkFormat::Number>(pass));
    });
}
