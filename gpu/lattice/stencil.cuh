// The eight hops that end at one site: the sum in core/lattice/backend.h.
#pragma once

#include "gpu/lattice/links.cuh"

namespace lattice {

struct Site {
    uint32_t index;                 // The half index.
    uint32_t x[LATTICE_DIMENSIONS]; // x[0] is halved.
};

// The order in which threads take sites: time is swept within slabs of z-planes, thin enough for
// the three slices that a site reads to stay in L2. One slab is the natural order.
struct Sweep {
    gpu::Divisor half_x, y, slab, t;
    uint32_t extent[LATTICE_DIMENSIONS], stride[LATTICE_DIMENSIONS];
    uint32_t sites;

    Sweep(const lattice_operator *op, int fields) {
        sites = 1;
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
            extent[mu] = op->geometry.extent[mu] / (mu == LATTICE_X ? 2 : 1);
            stride[mu] = sites;
            sites *= extent[mu];
        }
        const double plane_bytes =
            static_cast<double>(lattice_spinor_bytes(op->precision)) * stride[LATTICE_Z] * fields;
        int planes = extent[LATTICE_Z];
        while (planes > 2 && (extent[LATTICE_Z] % planes != 0 ||
                              planes * plane_bytes > gpu_opened()->cache_bytes / 8))
            planes--;
        half_x = gpu::Divisor(extent[LATTICE_X]);
        y = gpu::Divisor(extent[LATTICE_Y]);
        slab = gpu::Divisor(planes);
        t = gpu::Divisor(extent[LATTICE_T]);
    }

    __device__ Site site(uint32_t turn) const {
        Site at;
        at.x[LATTICE_X] = half_x.split(turn);
        at.x[LATTICE_Y] = y.split(turn);
        at.x[LATTICE_Z] = slab.split(turn);
        at.x[LATTICE_T] = t.split(turn);
        at.x[LATTICE_Z] += turn * slab.value;
        at.index = at.x[0] + at.x[1] * stride[1] + at.x[2] * stride[2] + at.x[3] * stride[3];
        return at;
    }
};

template <class Number, int Recon, Reuse LinkUse = Reuse::once>
class Stencil {
  public:
    using Real = RealOf<Number>;

    Sweep sweep;

    Stencil(const lattice_operator *op, const lattice_field *out)
        : sweep(op, out->count), parity(out->parity), temporal_gauge(op->temporal_gauge),
          space_weight(static_cast<Real>(op->weights.space)),
          boundary_weight(static_cast<Real>(op->weights.boundary)) {
        const auto *links = static_cast<const lattice_gpu_links *>(op->links);
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
            forward_links[mu] = static_cast<const char *>(links->records[parity][mu]);
            backward_links[mu] = static_cast<const char *>(links->records[1 - parity][mu]);
        }
    }

    __device__ Spinor<Real> apply(const Field<Number> &in, const Site &site) const {
        Spinor<Real> sum{};
        hop_in_time<+1>(in, in.lower, site, sum.lower);
        hop_in_time<-1>(in, in.upper, site, sum.upper);
        hop_in_space<LATTICE_Z, +1>(in, site, sum);
        hop_in_space<LATTICE_Z, -1>(in, site, sum);
        hop_in_space<LATTICE_Y, +1>(in, site, sum);
        hop_in_space<LATTICE_Y, -1>(in, site, sum);
        hop_in_space<LATTICE_X, +1>(in, site, sum);
        hop_in_space<LATTICE_X, -1>(in, site, sum);
        return sum;
    }

  private:
    const char *forward_links[LATTICE_DIMENSIONS], *backward_links[LATTICE_DIMENSIONS];
    uint32_t parity;
    bool temporal_gauge;
    Real space_weight, boundary_weight;

    template <int Mu, int Step>
    __device__ bool at_edge(const Site &site) const {
        return site.x[Mu] == (Step > 0 ? sweep.extent[Mu] - 1 : 0);
    }

    template <int Mu, int Step>
    __device__ uint32_t neighbour(const Site &site) const {
        // Along x, one of the two neighbours has the site's own half index.
        if (Mu == LATTICE_X && (site.x[1] + site.x[2] + site.x[3] + parity) % 2 == (Step < 0))
            return site.index;
        const uint32_t steps = at_edge<Mu, Step>(site) ? 1 - sweep.extent[Mu] : 1;
        const uint32_t offset = steps * (Mu == LATTICE_X ? 1 : sweep.stride[Mu]);
        return Step > 0 ? site.index + offset : site.index - offset;
    }

    template <int Mu, int Step>
    __device__ HalfSpinor<Real> transport(uint32_t link, const HalfSpinor<Real> &h) const {
        return multiply<(Step < 0)>(load_link<Number, Recon, LinkUse>(
                                        Step > 0 ? forward_links[Mu] : backward_links[Mu], link),
                                    h);
    }

    // Entry i of (i s_k) h is `sign` times entry `from` of h, times i if `imaginary`.
    struct Pauli {
        int from, sign;
        bool imaginary;
    };

    __device__ static constexpr Pauli pauli(int mu, int i) {
        return {mu == LATTICE_Z ? i : (i + 3) % 6, mu != LATTICE_X && i >= 3 ? -1 : 1,
                mu != LATTICE_Y};
    }

    // a + sign b for numbers as stored. A difference cancels their biases by itself.
    __device__ static Real combine(Real a, int sign, Real b) {
        return sign < 0 ? a - b : a + (is_fixed<Number> ? b - 2 * fixed_bias : b);
    }

    // With R = i s_k, (1 - Step g_k) psi has the upper half h = upper - Step R lower, and the lower
    // half Step R h.
    template <int Mu, int Step>
    __device__ void hop_in_space(const Field<Number> &in, const Site &site,
                                 Spinor<Real> &sum) const {
        const uint32_t from = neighbour<Mu, Step>(site);
        const HalfSpinor<Real> upper = in.raw(in.upper, from), lower = in.raw(in.lower, from);
        HalfSpinor<Real> h;
        UNROLL
        for (int i = 0; i < 6; i++) {
            const Pauli r = pauli(Mu, i);
            const Complex<Real> a = upper.e[i], b = lower.e[r.from];
            const int sign = -Step * r.sign;
            h.e[i] = r.imaginary
                         ? Complex<Real>{combine(a.re, -sign, b.im), combine(a.im, sign, b.re)}
                         : Complex<Real>{combine(a.re, sign, b.re), combine(a.im, sign, b.im)};
        }
        h = transport<Mu, Step>(Step > 0 ? site.index : from, h);
        const Real weight = space_weight * in.step(from);
        add_scaled(sum.upper, weight, h);
        UNROLL
        for (int i = 0; i < 6; i++) {
            const Pauli r = pauli(Mu, i);
            const Complex<Real> b = h.e[r.from];
            sum.lower.e[i] = sum.lower.e[i].plus(Step * r.sign > 0 ? weight : -weight,
                                                 r.imaginary ? Complex<Real>{-b.im, b.re} : b);
        }
    }

    // 1 - Step g_t keeps one half of the spinor, doubled.
    template <int Step>
    __device__ void hop_in_time(const Field<Number> &in, const char *half, const Site &site,
                                HalfSpinor<Real> &sum) const {
        const uint32_t from = neighbour<LATTICE_T, Step>(site);
        const bool crosses_boundary = at_edge<LATTICE_T, Step>(site);
        HalfSpinor<Real> h = in.raw(half, from);
        const Real weight = (crosses_boundary ? 2 * boundary_weight : 2) * in.step(from);
        if constexpr (is_fixed<Number>) {
            UNROLL
            for (int i = 0; i < 6; i++)
                h.e[i] = {h.e[i].re - fixed_bias, h.e[i].im - fixed_bias};
        }
        const uint32_t first_link = temporal_gauge ? sweep.sites - sweep.stride[LATTICE_T] : 0;
        if (!temporal_gauge || crosses_boundary)
            h = transport<LATTICE_T, Step>((Step > 0 ? site.index : from) - first_link, h);
        UNROLL
        for (int i = 0; i < 6; i++)
            sum.e[i] = h.e[i] * weight;
    }
};

} // namespace lattice
