// Multigrid's restriction and prolongation. A spinor's chiralities are upper + lower and
// upper - lower, each over the root of two.
#include "gpu/lattice/coefficients.cuh"
#include "gpu/lattice/storage.cuh"

namespace lattice {
namespace {

constexpr int block_threads = LATTICE_GPU_BLOCK_THREADS,
              block_warps = block_threads / gpu::warp_lanes;

// A restriction gives each warp one vector in one aggregate.
struct Share {
    int64_t aggregate;
    int vector, lane;
    const int32_t *members;

    __device__ explicit Share(const lattice_transfer &t)
        : aggregate(blockIdx.x), vector(blockIdx.y * block_warps + threadIdx.x / gpu::warp_lanes),
          lane(threadIdx.x % gpu::warp_lanes), members(t.members + aggregate * t.max_members) {}

    template <class Real>
    __device__ void hand_in(const lattice_transfer &t, int chirality, Complex<Real> sum,
                            double factor, Coefficient *coefficients, bool adds) const {
        const double re = factor * gpu::warp_sum(sum.re), im = factor * gpu::warp_sum(sum.im);
        Coefficient &out = coefficients[(2 * aggregate + chirality) * t.count + vector];
        if (lane == 0)
            out = {static_cast<float>(re) + (adds ? out.re : 0),
                   static_cast<float>(im) + (adds ? out.im : 0)};
    }
};

template <class Number>
__global__ void __launch_bounds__(block_threads)
    restrict_spinors(const lattice_transfer t, const Field<Number> basis, const Field<Number> in,
                     Coefficient *coefficients, bool adds) {
    using Real = RealOf<Number>;
    const Share share(t);
    if (share.vector >= t.count)
        return;
    Complex<Real> sums[2] = {};
    for (int k = share.lane; k < t.max_members && share.members[k] >= 0; k += gpu::warp_lanes) {
        const auto site = static_cast<uint32_t>(share.members[k]);
        const Spinor<Real> v = basis.moved(share.vector * t.stride).load(site), psi = in.load(site);
        UNROLL
        for (int i = 0; i < 12; i++) {
            const Real sign = i < 6 ? 1 : -1;
            sums[i / 6] = sums[i / 6].plus(v.upper.e[i % 6].plus(sign, v.lower.e[i % 6]).conj(),
                                           psi.upper.e[i % 6].plus(sign, psi.lower.e[i % 6]));
        }
    }
    share.hand_in(t, 0, sums[0], 0.5, coefficients, adds);
    share.hand_in(t, 1, sums[1], 0.5, coefficients, adds);
}

__device__ const Coefficient *coarse_vector(const lattice_transfer &t, int i) {
    return reinterpret_cast<const Coefficient *>(static_cast<const char *>(t.vectors) +
                                                 i * t.stride);
}

__global__ void __launch_bounds__(block_threads)
    restrict_coarse(const lattice_transfer t, const Coefficient *in, Coefficient *coefficients,
                    bool adds) {
    const Share share(t);
    if (share.vector >= t.count)
        return;
    const Coefficient *v = coarse_vector(t, share.vector);
    const int length = t.width / 2;
    for (int chirality = 0; chirality < 2; chirality++) {
        Coefficient sum = {};
        for (int k = 0; k < t.max_members && share.members[k] >= 0; k++) {
            const int64_t first = (2 * int64_t{share.members[k]} + chirality) * length;
            for (int i = share.lane; i < length; i += gpu::warp_lanes)
                sum = sum.plus(v[first + i].conj(), in[first + i]);
        }
        share.hand_in(t, chirality, sum, 1, coefficients, adds);
    }
}

// c+ P+ v + c- P- v is `same` times v, plus `swapped` times v with its halves exchanged.
template <class Number>
__global__ void __launch_bounds__(block_threads)
    prolong_spinors(const lattice_transfer t, const Field<Number> basis,
                    const Coefficient *coefficients, const Field<Number> out, bool adds) {
    using Real = RealOf<Number>;
    if (gpu::thread_in_grid() >= t.slots)
        return;
    const auto site = static_cast<uint32_t>(gpu::thread_in_grid());
    const Coefficient *own = coefficients + int64_t{t.owners[site]} * 2 * t.count;
    Spinor<Real> sum = adds ? out.load(site) : Spinor<Real>{};
    for (int i = 0; i < t.count; i++) {
        const Spinor<Real> v = basis.moved(i * t.stride).template load<Reuse::once>(site);
        const Coefficient plus = own[i], minus = own[t.count + i];
        const Complex<Real> same = {(plus.re + minus.re) / 2, (plus.im + minus.im) / 2},
                            swapped = {(plus.re - minus.re) / 2, (plus.im - minus.im) / 2};
        sum = sum.plus(same, v).plus(swapped, Spinor<Real>{v.lower, v.upper});
    }
    out.store(site, sum);
}

__global__ void __launch_bounds__(block_threads)
    prolong_coarse(const lattice_transfer t, const Coefficient *coefficients, Coefficient *out,
                   bool adds) {
    const int64_t at = gpu::thread_in_grid(), part = at / (t.width / 2);
    if (at >= t.slots * t.width)
        return;
    const Coefficient *own = coefficients + (2 * int64_t{t.owners[part / 2]} + part % 2) * t.count;
    Coefficient sum = adds ? out[at] : Coefficient{};
    for (int i = 0; i < t.count; i++)
        sum = sum.plus(own[i], coarse_vector(t, i)[at]);
    out[at] = sum;
}

template <class Number>
Field<Number> field_at(const lattice_transfer &t, const void *data) {
    const lattice_field field = {t.layout, LATTICE_EVEN, 1, const_cast<void *>(data)};
    return Field<Number>(&field);
}

} // namespace
} // namespace lattice

using namespace lattice;

tb_status lattice_gpu_restrict(const tb_context *context, const lattice_transfer *t, const void *in,
                               lattice_coefficient *coefficients, bool adds) {
    const gpu::Launch how = {
        context->stream,
        dim3(static_cast<unsigned>(t->aggregates), gpu::blocks_for(t->count, block_warps)),
        block_threads};
    if (!t->layout)
        return gpu::launch(how, restrict_coarse, *t, coefficients_at(in),
                           coefficients_at(coefficients), adds);
    return with_number(t->layout->precision, [&](auto number) {
        using Number = decltype(number);
        return gpu::launch(how, restrict_spinors<Number>, *t, field_at<Number>(*t, t->vectors),
                           field_at<Number>(*t, in), coefficients_at(coefficients), adds);
    });
}

tb_status lattice_gpu_prolong(const tb_context *context, const lattice_transfer *t,
                              const lattice_coefficient *coefficients, void *out, bool adds) {
    const int64_t threads = t->layout ? t->slots : t->slots * t->width;
    const gpu::Launch how = {context->stream, gpu::blocks_for(threads, block_threads),
                             block_threads};
    if (!t->layout)
        return gpu::launch(how, prolong_coarse, *t, coefficients_at(coefficients),
                           coefficients_at(out), adds);
    return with_number(t->layout->precision, [&](auto number) {
        using Number = decltype(number);
        return gpu::launch(how, prolong_spinors<Number>, *t, field_at<Number>(*t, t->vectors),
                           coefficients_at(coefficients), field_at<Number>(*t, out), adds);
    });
}
