// The solvers' passes that involve no neighbours.
#include "gpu/lattice/pass.cuh"

namespace lattice {
namespace {

// A field that is not to be read is absent.
template <class To, class From>
__global__ void __launch_bounds__(block_threads)
    add(const Pass all, const Field<To> out, const Field<To> kept, lattice_factor keep,
        lattice_factor factor, const Field<From> in) {
    using Real = RealOf<To>;
    const Pass pass = all.of_row();
    if (!pass.begin() || !pass.has_site())
        return;
    const uint32_t site = pass.turn();
    Spinor<Real> sum{};
    if (kept && in) // One branch, so that both loads are in flight at once.
        sum = (pass.part(kept).load(site) * pass.factor<Real>(keep))
                  .plus(pass.factor<Real>(factor),
                        pass.part(in).template load<Reuse::once>(site).template as<Real>());
    else if (in)
        sum = pass.part(in).load(site).template as<Real>() * pass.factor<Real>(factor);
    else if (kept)
        sum = pass.part(kept).load(site) * pass.factor<Real>(keep);
    pass.part(out).store(site, sum);
}

template <class Number>
__global__ void __launch_bounds__(block_threads)
    sum(const Pass all, unsigned wanted, const Field<Number> out, const Field<Number> a,
        const Field<Number> x) {
    const Pass pass = all.of_row();
    if (pass.begin())
        pass.hand_in(wanted, pass.part(out).load(pass.turn()), pass.part(a).load(pass.turn()),
                     pass.part(x).load(pass.turn()));
}

template <class Number>
struct Vectors {
    Field<RealOf<Number>> x;
    Field<Number> p, r, s, t, a;

    __device__ Vectors of(const Pass &pass) const {
        return {pass.part(x), pass.part(p), pass.part(r), pass.part(s), pass.part(t), pass.part(a)};
    }
};

// The next pass reads p alone, so the others are kept out of its way in L2.
template <class Number>
__global__ void __launch_bounds__(block_threads)
    end_cg(const Pass all, const Vectors<Number> parts) {
    using Real = RealOf<Number>;
    const Pass pass = all.of_row();
    const Vectors<Number> fields = parts.of(pass);
    if (!pass.begin() || !pass.has_site())
        return;
    const uint32_t site = pass.turn();
    const Spinor<Real> p = fields.p.load(site), r = fields.r.template load<Reuse::once>(site),
                       x = fields.x.template load<Reuse::once>(site);
    fields.x.template store<Reuse::once>(site, x.plus(pass.scalar<Real>(LATTICE_ALPHA), p));
    fields.p.store(
        site, (p * pass.scalar<Real>(LATTICE_BETA)).plus(pass.scalar<Real>(LATTICE_GAMMA).re, r));
}

// With one source, all but p are kept out of L2 as well. A batch's p would not fit there.
template <class Number, bool WithA, Reuse U>
__global__ void __launch_bounds__(block_threads, is_fixed<Number> ? 3 : 2)
    end_bicgstab(const Pass all, const Vectors<Number> parts) {
    using Real = RealOf<Number>;
    const Pass pass = all.of_row();
    const Vectors<Number> fields = parts.of(pass);
    if (!pass.begin())
        return;
    const uint32_t site = pass.turn();
    const auto load = [=](const auto &field) { return field.template load<U>(site); };
    const Complex<Real> omega = pass.scalar<Real>(LATTICE_OMEGA);
    const Spinor<Real> old_p = fields.p.load(site), s = load(fields.s);
    constexpr bool has_room_for_a = sizeof(Real) < 8; // In registers, from the start.
    Spinor<Real> a = WithA && has_room_for_a ? load(fields.a) : Spinor<Real>{};
    const Spinor<Real>
        x = load(fields.x).plus(pass.scalar<Real>(LATTICE_ALPHA), old_p).plus(omega, s),
        r = s.plus(-omega, load(fields.t)),
        turned = old_p.plus(pass.scalar<Real>(LATTICE_OMEGA_PER_ALPHA),
                            s.plus(Real{-1}, load(fields.r)));
    const Spinor<Real> p =
        (turned * pass.scalar<Real>(LATTICE_BETA)).plus(pass.scalar<Real>(LATTICE_GAMMA).re, r);
    if (pass.has_site()) {
        fields.x.template store<U>(site, x);
        fields.r.template store<U>(site, r);
        fields.p.store(site, p);
    }
    if (WithA && !has_room_for_a)
        a = load(fields.a);
    pass.hand_in(WithA << LATTICE_A_OUT, p, a, p);
}

// A block to each time slice.
__global__ void add_slice_norms(const Field<double> field, uint32_t slice_sites, double *norms) {
    double norm = 0;
    for (uint32_t i = threadIdx.x; i < slice_sites; i += blockDim.x) {
        const Spinor<double> psi = field.load(blockIdx.x * slice_sites + i);
        norm += psi.inner(psi).re;
    }
    norm = gpu::block_sum(norm);
    if (threadIdx.x == 0)
        norms[blockIdx.x] += norm;
}

const lattice_field *unless_zero(lattice_factor factor, const lattice_field *field) {
    return lattice_abs2(factor.value) != 0 ? field : nullptr;
}

} // namespace
} // namespace lattice

using namespace lattice;

tb_status lattice_gpu_add(const lattice_queue *queue, const lattice_add_pass *pass,
                          lattice_stage idle_from) {
    const lattice_control control = {idle_from, 0, LATTICE_KEEP_ADDING};
    return with_number(pass->out->layout->precision, [&](auto to) {
        return with_number(pass->in->layout->precision, [&](auto from) {
            using To = decltype(to);
            using From = decltype(from);
            return launch_pass(queue, control, add<To, From>, Pass(queue, control),
                               Field<To>(pass->out), Field<To>(unless_zero(pass->keep, pass->out)),
                               pass->keep, pass->factor,
                               Field<From>(unless_zero(pass->factor, pass->in)));
        });
    });
}

// A field that the sums do not involve is replaced by one that they do,
// whose loads then hit the cache.
tb_status lattice_gpu_sum(const lattice_queue *queue, const lattice_sum_pass *pass,
                          lattice_control control) {
    const auto involved = [&](int first, int second, int third) {
        return control.sums & (1 << first | 1 << second | 1 << third);
    };
    const lattice_field *out =
        involved(LATTICE_OUT_OUT, LATTICE_A_OUT, LATTICE_X_OUT) ? pass->out : pass->x;
    const lattice_field *a = involved(LATTICE_A_OUT, LATTICE_A_X, LATTICE_A_X) ? pass->a : out;
    const lattice_field *x = involved(LATTICE_X_X, LATTICE_X_OUT, LATTICE_A_X) ? pass->x : out;
    return with_number(out->layout->precision, [&](auto number) {
        using Number = decltype(number);
        return launch_pass(queue, control, sum<Number>, Pass(queue, control), control.sums,
                           Field<Number>(out), Field<Number>(a), Field<Number>(x));
    });
}

tb_status lattice_gpu_end(const lattice_queue *queue, const lattice_end_pass *pass,
                          lattice_control control) {
    return with_number(pass->p->layout->precision, [&](auto number) {
        using Number = decltype(number);
        const Vectors<Number> fields = {Field<RealOf<Number>>(pass->x), Field<Number>(pass->p),
                                        Field<Number>(pass->r),         Field<Number>(pass->s),
                                        Field<Number>(pass->t),         Field<Number>(pass->a)};
        auto kernel = pass->a ? end_bicgstab<Number, true, Reuse::once>
                              : end_bicgstab<Number, false, Reuse::once>;
        if (pass->a && lattice_source_count(queue->active) > 1)
            kernel = end_bicgstab<Number, true, Reuse::again>;
        return launch_pass(queue, control, pass->s ? kernel : end_cg<Number>, Pass(queue, control),
                           fields);
    });
}

tb_status lattice_gpu_add_slice_norms(const lattice_queue *queue, const lattice_field *field,
                                      double *norms) {
    const auto slices = static_cast<uint32_t>(queue->geometry->extent[LATTICE_T]);
    return gpu::launch({queue->context->stream, slices, 512}, add_slice_norms, Field<double>(field),
                       static_cast<uint32_t>(queue->geometry->sites / 2 / slices), norms);
}
