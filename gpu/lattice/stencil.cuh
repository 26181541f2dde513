// The eight hops that end at one site: the sum in core/lattice/backend.h.
#pragma once

#include "gpu/lattice/links.cuh"
#include "gpu/lattice/sweep.cuh"

namespace lattice {

// The blocks that a multiprocessor is to hold at once, which sets the registers of a thread.
template <class LinkFormat>
constexpr int resident_blocks = sizeof(typename LinkFormat::Number) < 8 ? 4
                                : LinkFormat::recon == 8                ? 3
                                                                        : 2;

// What lies beyond the ends of time: the lattice's own other end,
struct Wrapped {};

// or for a slab its neighbours, by hop: forward, backward. Both are indexed within a slice.
template <class Number>
struct Neighbours {
    Field<Number> ghosts[2];
    const char *entering;
    RealOf<Number> weights[2];
};

// The hops are straight-line code, with no branch between them, so that the compiler can issue the
// loads of several ahead of their use. That hides more latency than occupancy would.
template <class LinkFormat, Reuse LinkUse = Reuse::once>
class Stencil {
  public:
    using Number = typename LinkFormat::Number;
    using Real = RealOf<Number>;
    using Stored = Record<Number, LinkFormat::recon>;

    static constexpr int hops = 2 * LATTICE_DIMENSIONS;
    static constexpr int early_words = is_fixed<Number> ? 0 : sizeof(Number) == 4 ? 48 : 72;
    static constexpr int stored_hops = LinkFormat::temporal_gauge ? 6 : hops;
    static constexpr int early_hops = LinkUse == Reuse::again ? 0
                                      : early_words / Stored::word_count < stored_hops
                                          ? early_words / Stored::word_count
                                          : stored_hops;

    // Links never change, so the first few are loaded before the previous kernel has ended. In 16
    // bits the registers serve better for spinors.
    struct EarlyLinks {
        Stored records[early_hops + 1];
    };

    Sweep sweep;

    Stencil(const lattice_operator *op, const lattice_field *out)
        : sweep(op, out->count), parity(out->parity),
          space_weight(static_cast<Real>(op->weights.space)),
          boundary_weight(static_cast<Real>(op->weights.boundary)) {
        const auto *stored = static_cast<const lattice_gpu_links *>(op->links);
        for (int hop = 0; hop < hops; hop++)
            links[hop] = static_cast<const char *>(
                stored->records[is_forward(hop) ? parity : 1 - parity][direction(hop)]);
    }

    __device__ EarlyLinks load_early(const Site &site) const {
        EarlyLinks early;
        UNROLL
        for (int hop = 0; hop < early_hops; hop++)
            early.records[hop] = load_link(site, hop);
        return early;
    }

    template <class Beyond = Wrapped>
    __device__ Spinor<Real> apply(const Field<Number> &in, const Site &site,
                                  const EarlyLinks &early, const Beyond &beyond = {}) const {
        Spinor<Real> sum{};
        HalfSpinor<Real> in_time[2];
        Real time_weights[2];
        UNROLL
        for (int hop = 0; hop < hops; hop++) {
            const uint32_t from = neighbour(site, hop);
            if (direction(hop) != LATTICE_T) {
                const HalfSpinor<Real> h =
                    project(in.raw(in.upper, from), in.raw(in.lower, from), hop);
                expand(transport(site, hop, early, h), space_weight * in.step(from), hop, sum);
                continue;
            }
            if constexpr (!std::is_same_v<Beyond, Wrapped>) {
                hop_within_slab(in, site, hop, beyond, sum);
                continue;
            }
            // 1 -+ g_t keeps one half of the spinor, doubled.
            in_time[hop % 2] =
                unbiased<Number>(in.raw(is_forward(hop) ? in.lower : in.upper, from));
            time_weights[hop % 2] = (at_edge(site, hop) ? 2 * boundary_weight : 2) * in.step(from);
            if (!LinkFormat::temporal_gauge)
                add_scaled(is_forward(hop) ? sum.lower : sum.upper, time_weights[hop % 2],
                           transport(site, hop, early, in_time[hop % 2]));
        }
        // In the temporal gauge, only a hop across the boundary has a link. Its branch comes last.
        UNROLL
        for (int hop = std::is_same_v<Beyond, Wrapped> ? stored_hops : hops; hop < hops; hop++) {
            if (at_edge(site, hop))
                in_time[hop % 2] = transport(site, hop, early, in_time[hop % 2]);
            add_scaled(is_forward(hop) ? sum.lower : sum.upper, time_weights[hop % 2],
                       in_time[hop % 2]);
        }
        return sum;
    }

  private:
    const char *links[hops];
    uint32_t parity;
    Real space_weight, boundary_weight;

    __host__ __device__ static constexpr int direction(int hop) {
        return hop / 2;
    }
    __host__ __device__ static constexpr bool is_forward(int hop) {
        return hop % 2 == 0;
    }

    __device__ bool at_edge(const Site &site, int hop) const {
        return site.x[direction(hop)] == (is_forward(hop) ? sweep.extent[direction(hop)] - 1 : 0);
    }

    __device__ uint32_t neighbour(const Site &site, int hop) const {
        const int mu = direction(hop);
        uint32_t offset = at_edge(site, hop) ? 1 - sweep.extent[mu] : 1;
        if (mu != LATTICE_X)
            offset *= sweep.stride[mu];
        else if ((site.x[1] + site.x[2] + site.x[3] + parity) % 2 != is_forward(hop))
            offset = 0; // One of the two neighbours along x has the site's own half index.
        return is_forward(hop) ? site.index + offset : site.index - offset;
    }

    __device__ static Stored load_record(const char *records, uint32_t at) {
        return Stored::template load<LinkUse>(
            records + size_t{at / LATTICE_GPU_LANES} * Stored::bytes, at % LATTICE_GPU_LANES);
    }

    __device__ Stored load_link(const Site &site, int hop) const {
        uint32_t at = is_forward(hop) ? site.index : neighbour(site, hop);
        if (hop >= stored_hops)
            at -= sweep.sites - sweep.stride[LATTICE_T];
        return load_record(links[hop], at);
    }

    __device__ HalfSpinor<Real> transport(const Site &site, int hop, const EarlyLinks &early,
                                          const HalfSpinor<Real> &h) const {
        const Link<Real> link =
            rebuild(hop < early_hops ? early.records[hop] : load_link(site, hop));
        return is_forward(hop) ? multiply<false>(link, h) : multiply<true>(link, h);
    }

    // A hop in time.
    __device__ void hop_within_slab(const Field<Number> &in, const Site &site, int hop,
                                    const Neighbours<Number> &beyond, Spinor<Real> &sum) const {
        const bool leaves = at_edge(site, hop);
        const Field<Number> source = leaves ? beyond.ghosts[hop % 2] : in;
        const uint32_t from = leaves ? site.index - site.x[LATTICE_T] * sweep.stride[LATTICE_T]
                                     : neighbour(site, hop);
        HalfSpinor<Real> h =
            unbiased<Number>(source.raw(is_forward(hop) ? source.lower : source.upper, from));
        if (leaves || !LinkFormat::temporal_gauge) {
            const Link<Real> link =
                rebuild(leaves && !is_forward(hop) ? load_record(beyond.entering, from)
                                                   : load_link(site, hop));
            h = is_forward(hop) ? multiply<false>(link, h) : multiply<true>(link, h);
        }
        add_scaled(is_forward(hop) ? sum.lower : sum.upper,
                   (leaves ? 2 * beyond.weights[hop % 2] : 2) * source.step(from), h);
    }

    // With R = +-i s_k, signed as the hop's step, entry i of R h is entry `from` of h, negated or
    // not, and times i if `imaginary`.
    struct Pauli {
        int from;
        bool negated, imaginary;
    };

    __device__ static constexpr Pauli pauli(int hop, int i) {
        const int mu = direction(hop);
        return {mu == LATTICE_Z ? i : (i + 3) % 6, (mu != LATTICE_X && i >= 3) == is_forward(hop),
                mu != LATTICE_Y};
    }

    // a +- b for numbers as stored. A difference cancels their biases by itself.
    __device__ static Real combine(Real a, bool plus, Real b) {
        return plus ? a + (is_fixed<Number> ? b - 2 * fixed_bias : b) : a - b;
    }

    // The upper half of the projected spinor, h = upper - R lower.
    __device__ static HalfSpinor<Real> project(const HalfSpinor<Real> &upper,
                                               const HalfSpinor<Real> &lower, int hop) {
        HalfSpinor<Real> h;
        UNROLL
        for (int i = 0; i < 6; i++) {
            const Pauli r = pauli(hop, i);
            const Complex<Real> a = upper.e[i], b = lower.e[r.from];
            h.e[i] =
                r.imaginary
                    ? Complex<Real>{combine(a.re, !r.negated, b.im), combine(a.im, r.negated, b.re)}
                    : Complex<Real>{combine(a.re, r.negated, b.re), combine(a.im, r.negated, b.im)};
        }
        return h;
    }

    // Adds the whole projected spinor, whose lower half is R h.
    __device__ static void expand(const HalfSpinor<Real> &h, Real weight, int hop,
                                  Spinor<Real> &sum) {
        add_scaled(sum.upper, weight, h);
        UNROLL
        for (int i = 0; i < 6; i++) {
            const Pauli r = pauli(hop, i);
            const Complex<Real> b = h.e[r.from];
            sum.lower.e[i] = sum.lower.e[i].plus(r.negated ? -weight : weight,
                                                 r.imaginary ? Complex<Real>{-b.im, b.re} : b);
        }
    }
};

} // namespace lattice
