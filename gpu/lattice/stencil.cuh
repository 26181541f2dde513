// The eight hops that end at one site: the sum in core/lattice/backend.h.
#pragma once

#include "gpu/lattice/links.cuh"
#include "gpu/lattice/spin.cuh"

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
class Stencil : public Neighbourhood {
  public:
    using Number = typename LinkFormat::Number;
    using Real = RealOf<Number>;
    using Stored = Record<Number, LinkFormat::recon>;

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

    Stencil(const lattice_operator *op, int parity, int fields)
        : Neighbourhood(op, parity, fields), space_weight(static_cast<Real>(op->weights.space)),
          boundary_weight(static_cast<Real>(op->weights.boundary)) {}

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
                    project<Number>(in.raw(in.upper, from), in.raw(in.lower, from), hop);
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
    Real space_weight, boundary_weight;

    __device__ Stored load_link(const Site &site, int hop) const {
        return stored_link<Stored, LinkUse>(site, hop, hop >= stored_hops);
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
            const Link<Real> link = rebuild(
                leaves && !is_forward(hop) ? load_record<Stored, LinkUse>(beyond.entering, from)
                                           : load_link(site, hop));
            h = is_forward(hop) ? multiply<false>(link, h) : multiply<true>(link, h);
        }
        add_scaled(is_forward(hop) ? sum.lower : sum.upper,
                   (leaves ? 2 * beyond.weights[hop % 2] : 2) * source.step(from), h);
    }
};

} // namespace lattice
