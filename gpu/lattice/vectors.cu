// The solvers' passes that involve no neighbours.
#include "gpu/lattice/pass.cuh"

namespace lattice {
namespace {

// A field that is not to be read is absent.
template <class To, class From>
__global__ void __launch_bounds__(block_threads)
    add(const Pass pass, const Field<To> out, const Field<To> kept, lattice_factor keep,
        lattice_factor factor, const Field<From> in) {
    using Real = RealOf<To>;
    if (!pass.begin() || !pass.has_site())
        return;
    const uint32_t site = pass.turn();
    Spinor<Real> sum{};
    if (kept && in) // One branch, so that both loads are in flight at once.
        sum = (kept.load(site) * pass.factor<Real>(keep))
                  .plus(pass.factor<Real>(factor),
                        in.template load<Reuse::once>(site).template as<Real>());
    else if (in)
        sum = in.load(site).template as<Real>() * pass.factor<Real>(factor);
    else if (kept)
        sum = kept.load(site) * pass.factor<Real>(keep);
    out.store(site, sum);
}

template <class Number>
__global__ void __launch_bounds__(block_threads)
    sum(const Pass pass, unsigned wanted, const Field<Number> out, const Field<Number> a,
        const Field<Number> x) {
    if (pass.begin())
        pass.hand_in(wanted, out.load(pass.turn()), a.load(pass.turn()), x.load(pass.turn()));
}

template <class Number>
struct Vectors {
    Field<RealOf<Number>> x;
    Field<Number> p, r, t, v;
};

// The next pass reads p alone, so the others are kept out of its way in L2.
template <class Number, bool IsCg>
__global__ void __launch_bounds__(block_threads)
    end(const Pass pass, const Vectors<Number> fields) {
    using Real = RealOf<Number>;
    if (!pass.begin() || !pass.has_site())
        return;
    const uint32_t site = pass.turn();
    Spinor<Real> p = fields.p.load(site), r = fields.r.template load<Reuse::once>(site);
    Spinor<Real> x =
        fields.x.template load<Reuse::once>(site).plus(pass.scalar<Real>(LATTICE_ALPHA), p);
    if constexpr (!IsCg) {
        const Complex<Real> omega = pass.scalar<Real>(LATTICE_OMEGA);
        x = x.plus(omega, r);
        r = r.plus(-omega, fields.t.template load<Reuse::once>(site));
        p = p.plus(-omega, fields.v.template load<Reuse::once>(site));
        fields.r.template store<Reuse::once>(site, r);
    }
    fields.x.template store<Reuse::once>(site, x);
    fields.p.store(
        site, (p * pass.scalar<Real>(LATTICE_BETA)).plus(pass.scalar<Real>(LATTICE_GAMMA).re, r));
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
    return with_number(pass->out->layout->precision, [&](auto to) {
        return with_number(pass->in->layout->precision, [&](auto from) {
            using To = decltype(to);
            using From = decltype(from);
            return launch_pass(queue, {idle_from, 0, LATTICE_KEEP_ADDING}, add<To, From>,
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
        return launch_pass(queue, control, sum<Number>, control.sums, Field<Number>(out),
                           Field<Number>(a), Field<Number>(x));
    });
}

tb_status lattice_gpu_end(const lattice_queue *queue, const lattice_end_pass *pass) {
    return with_number(pass->p->layout->precision, [&](auto number) {
        using Number = decltype(number);
        const Vectors<Number> fields = {Field<RealOf<Number>>(pass->x), Field<Number>(pass->p),
                                        Field<Number>(pass->r), Field<Number>(pass->t),
                                        Field<Number>(pass->v)};
        return launch_pass(queue, {LATTICE_HALTED, 0, LATTICE_KEEP_ADDING},
                           pass->t ? end<Number, false> : end<Number, true>, fields);
    });
}

tb_status lattice_gpu_add_slice_norms(const lattice_queue *queue, const lattice_field *field,
                                      double *norms) {
    const auto slices = static_cast<uint32_t>(queue->geometry->extent[LATTICE_T]);
    return gpu::launch({queue->context->stream, slices, 512}, add_slice_norms, Field<double>(field),
                       static_cast<uint32_t>(queue->geometry->sites / 2 / slices), norms);
}
