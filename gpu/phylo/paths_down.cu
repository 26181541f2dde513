// The way down of path_walk.h. An item's u.m is its weight, so u.(Q m) is its term of the gradient.
#include "gpu/phylo/path_walker.cuh"

namespace {

using namespace phylo;

// The root's matrix turns a multiple of the first unit vector into that of the frequencies.
template <class Walker>
__device__ void start_at_root(const Walker &w, Fragment<> &u) {
    const Fragment<> message = w.load(w.own_message(0), 0).widened();
    const double weights[] = {w.walk.weights[w.root_place(0)], w.walk.weights[w.root_place(1)]};
    UNROLL
    for (int i = 0; i < 2; i++)
        u.of[i].x = w.speaks_for(i) ? term_factor(weights[i], message.of[i].x) : 0;
}

// The rows in which the members of a lane's items have left their u.
struct Members {
    int first[2] = {}, count[2] = {};

    template <class Walker>
    __device__ void find(const Walker &w) {
        UNROLL
        for (int i = 0; i < 2; i++) {
            const int32_t *start = w.all.starts + w.path.first_start + w.item(i);
            first[i] = start[0];
            count[i] = w.has_item(i) ? start[1] - start[0] : 0;
        }
    }

    // The first item has the most.
    template <class Walker>
    __device__ void add_up(const Walker &w, Fragment<> (&u)[Walker::groups]) const {
        constexpr int groups = Walker::groups, at_once = groups <= 2 ? 8 / groups : 2;
#pragma unroll 1
        for (int done = 0; done < count[0]; done += at_once) {
            typename Walker::Loaded parts[at_once * groups];
            UNROLL
            for (int j = 0; j < at_once * groups; j++) {
                const int m = done + j / groups;
                parts[j] = w.load(w.place(w.vectors, first[0] + m, first[1] + m), j % groups,
                                  {{m < count[0], m < count[1]}});
            }
            UNROLL
            for (int j = 0; j < at_once * groups; j++)
                u[j % groups].add(parts[j]);
        }
    }
};

// An edge has a partial sum for each tile and slice. A warp with all the states fills the first.
template <class Walker>
__device__ void put_terms(const Walker &w, int edge, int first_tile, Both<double> terms) {
    const phylo_walk &walk = w.walk;
    const int tile = first_tile + unsigned(w.first_item) / PHYLO_PATH_TILE, lane = threadIdx.x;
    const double sum = gpu::warp_sum(terms.of[0] + terms.of[1]);
    if (lane < (Walker::is_sliced ? 1 : w.all.slices) && w.first_item < w.path.items)
        partial(walk, edge,
                (tile * walk.categories + w.category) * w.all.slices + w.slice() + lane) =
            lane == 0 ? sum : 0;
    if (!walk.terms)
        return;
    UNROLL
    for (int i = 0; i < 2; i++)
        if (w.has_item(i))
            atomicAdd(&term(walk, w.category, edge, w.path.first_column + w.item(i)), terms.of[i]);
}

// What a side gets: a tip its term, from its table of slopes Q m, and any other its u.
template <class Walker>
struct Handover {
    typename Walker::Loaded slopes[Walker::groups];
    Both<double> terms{};

    __device__ void load(const Walker &w, const Step &step, int n) {
        slopes[n] = w.load(w.side_slope(step), n, {{w.side_is_tip(step), w.side_is_tip(step)}});
    }

    __device__ void give(const Walker &w, const Step &step, int n, const Fragment<> &u) {
        u.add_dots(slopes[n], terms);
        w.store_if(!w.side_is_tip(step), w.side_above(step), n, u);
    }

    __device__ void finish(const Walker &w, const Step &step) const {
        if (w.side_is_tip(step))
            put_terms(w, step.own.side_edge, step.own.first_side_tile, terms);
    }
};

// What step s reads. With one group there are registers to load it all a step ahead. Otherwise L2
// is asked for the messages, which are then loaded during the step's second product.
template <class Walker>
struct Children {
    static constexpr bool come_ahead = Walker::groups == 1;
    typename Walker::Place near_place;
    typename Walker::Loaded near[Walker::groups], side[Walker::groups];
    Handover<Walker> handover;
    Both<int> exponents;

    __device__ Children(const Walker &w, int s, const Step &here, const Step &next)
        : near_place(s + 1 < w.path.steps ? w.own_message(s + 1) : w.side_message(next)),
          exponents{{w.exponents(w.own_row(s, 0)).y, w.exponents(w.own_row(s, 1)).y}} {
        if (come_ahead) {
            load(w, here, 0);
        } else {
            w.prefetch(near_place);
            w.prefetch(w.side_message(here));
        }
    }

    __device__ void load(const Walker &w, const Step &here, int n) {
        near[n] = w.load(near_place, n);
        side[n] = w.load(w.side_message(here), n);
        handover.load(w, here, n);
    }
};

// From a step's u to the next one's. Returns the terms of its own edge, (Q' q).(m_i * m_j).
template <class Walker, class Matrix, class Rates>
__device__ __forceinline__ Both<double>
step_down(const Walker &w, const Step &here, Children<Walker> &c, const Matrix &matrix,
          const Rates &rates, Fragment<> (&u)[Walker::groups]) {
    const Both<double> factors{
        {gpu::factor_of_scale(c.exponents.of[0]), gpu::factor_of_scale(c.exponents.of[1])}};
    Fragment<> q[Walker::groups];
    Both<double> terms{};
    w.multiplier.times(
        matrix, u, [](int) {},
        [&](int n, const Fragment<> &product, const Fragment<> &) { q[n] = product * factors; });
    w.multiplier.times(
        rates, q,
        [&](int n) {
            if (!Children<Walker>::come_ahead)
                c.load(w, here, n);
        },
        [&](int n, const Fragment<> &change, const Fragment<> &own) {
            change.add_dots(c.near[n] * c.side[n], terms);
            c.handover.give(w, here, n, own * c.near[n]);
            u[n] = own * c.side[n];
        });
    return terms;
}

// Rounding would make u.m drift along a long path, so this brings it back to what it was at first.
template <class Walker>
__device__ void steady(const Walker &w, int s, Fragment<> (&u)[Walker::groups],
                       Both<double> &weights) {
    Both<double> overlaps{}, factors;
    UNROLL
    for (int n = 0; n < Walker::groups; n++)
        u[n].add_dots(w.load(w.own_message(s), n), overlaps);
    overlaps = w.multiplier.over_states(overlaps, [](double a, double b) { return a + b; });
    weights = s == 0 ? overlaps : weights;
    UNROLL
    for (int i = 0; i < 2; i++)
        factors.of[i] =
            overlaps.of[i] > 1e-300 ? weights.of[i] * gpu::reciprocal(overlaps.of[i]) : 1;
    UNROLL
    for (Fragment<> &own : u)
        own = own * factors;
}

// The path's last u is that of its lowest side.
template <class Walker>
__device__ void end_path(const Walker &w, const Step &bottom,
                         const Fragment<> (&u)[Walker::groups]) {
    Handover<Walker> handover;
    UNROLL
    for (int n = 0; n < Walker::groups; n++)
        handover.load(w, bottom, n);
    UNROLL
    for (int n = 0; n < Walker::groups; n++)
        handover.give(w, bottom, n, u[n]);
    handover.finish(w, bottom);
}

template <class Walker>
__global__ void __launch_bounds__(Walker::max_threads, Walker::blocks)
    paths_down(const __grid_constant__ phylo_walk walk, const __grid_constant__ phylo_path_walk all,
               const phylo_path_task *tasks) {
    constexpr int steady_steps = 16;
    extern __shared__ __align__(128) char shared[];
    Walker w(walk, all, tasks, shared);
    const int steps = w.path.steps;
    Step here = w.step(0), next = w.step(1), after = w.step(min(2, steps));
    Members members;
    if (!w.is_root(here))
        members.find(w);
    gpu::follow_previous_kernel();
    if (w.may_leave())
        return;
    const auto rates = w.multiplier.start(w.matrix(here, true), w.rate_matrix());
    Children<Walker> coming(w, 0, here, next);
    Fragment<> u[Walker::groups] = {};
    Both<double> weights{};
    if (w.is_root(here))
        start_at_root(w, u[0]);
    members.add_up(w, u);
#pragma unroll 1
    for (int s = 0; s < steps; s++) {
        const bool goes_on = s + 1 < steps;
        if (s % steady_steps == 0 && steps > steady_steps)
            steady(w, s, u, weights);
        const auto matrix =
            w.multiplier.advance(w.matrix(here, true), goes_on ? w.matrix(next, true) : nullptr);
        Children<Walker> children = coming;
        Step following = after;
        if (goes_on && Children<Walker>::come_ahead) {
            coming = Children<Walker>(w, s + 1, next, after);
            after = w.step(min(s + 3, steps));
        }
        const Both<double> terms = step_down(w, here, children, matrix, rates, u);
        if (!Children<Walker>::come_ahead)
            following = w.step(min(s + 2, steps));
        if (!w.is_root(here))
            put_terms(w, here.own.edge, here.own.first_tile, terms);
        children.handover.finish(w, here);
        here = next;
        next = following;
        if (goes_on && !Children<Walker>::come_ahead)
            coming = Children<Walker>(w, s + 1, here, next);
    }
    end_path(w, here, u);
}

} // namespace

tb_status phylo_launch_stage_down(const tb_context *context, const phylo_walk *walk,
                                  const phylo_path_walk *paths, const phylo_stage *stage) {
    return launch_stage(context, *walk, *paths, *stage, true,
                        [](auto walker) { return paths_down<typename decltype(walker)::type>; });
}
