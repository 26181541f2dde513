// The way up of path_walk.h, and the mixing of the categories at the root.
#include "gpu/phylo/path_walker.cuh"

namespace {

using namespace phylo;

// Brings each item's largest entry into [1, 2), and returns the exponents that it took out.
template <class Walker>
__device__ Both<int> rescale(const Walker &w, Fragment<> (&p)[Walker::groups]) {
    Both<int> tops{};
    UNROLL
    for (const Fragment<> &own : p) {
        UNROLL
        for (int i = 0; i < 2; i++)
            tops.of[i] = max(tops.of[i], max(leading_bits(own.of[i].x), leading_bits(own.of[i].y)));
    }
    tops = w.multiplier.over_states(tops, [](int a, int b) { return max(a, b); });
    const Scale<double> first(tops.of[0]), second(tops.of[1]);
    UNROLL
    for (Fragment<> &own : p)
        own = own * Both<double>{{first.factor, second.factor}};
    return {{first.exponent, second.exponent}};
}

// A side's message, which is loaded a step before its use.
template <class Walker>
struct Side {
    typename Walker::Loaded message[Walker::groups];
    Both<int> exponents{};

    __device__ Side(const Walker &w, const Step &step) {
        const auto place = w.side_message(step);
        UNROLL
        for (int n = 0; n < Walker::groups; n++)
            message[n] = w.load(place, n);
        UNROLL
        for (int i = 0; i < 2; i++)
            gpu::load_if(!w.side_is_tip(step), &w.exponents(step.rows[i].message).x,
                         exponents.of[i]);
    }
};

template <class Walker>
__global__ void __launch_bounds__(Walker::max_threads, Walker::blocks)
    paths_up(const __grid_constant__ phylo_walk walk, const __grid_constant__ phylo_path_walk all,
             const phylo_path_task *tasks) {
    extern __shared__ __align__(128) char shared[];
    Walker w(walk, all, tasks, shared);
    const Step bottom = w.step(w.path.steps);
    Step here = w.step(w.path.steps - 1), next = w.step(max(w.path.steps - 2, 0));
    gpu::follow_previous_kernel();
    if (w.may_leave())
        return;
    w.multiplier.start(w.matrix(here, false), nullptr);
    const Side<Walker> lowest(w, bottom);
    Side<Walker> side(w, here);
    Fragment<> message[Walker::groups], p[Walker::groups];
    Both<int> totals = lowest.exponents;
    UNROLL
    for (int n = 0; n < Walker::groups; n++)
        message[n] = lowest.message[n].widened();
#pragma unroll 1
    for (int s = w.path.steps - 1; s >= 0; s--) {
        const auto matrix =
            w.multiplier.advance(w.matrix(here, false), s > 0 ? w.matrix(next, false) : nullptr);
        UNROLL
        for (int n = 0; n < Walker::groups; n++)
            p[n] = message[n] * side.message[n];
        totals = {{totals.of[0] + side.exponents.of[0], totals.of[1] + side.exponents.of[1]}};
        here = next;
        if (s > 0) {
            side = Side<Walker>(w, here);
            next = w.step(max(s - 2, 0));
        }
        const Both<int> own = rescale(w, p);
        const bool keeps = walk.gradient || s == 0;
        const auto place = w.own_message(s);
        w.multiplier.times(
            matrix, p, [](int) {},
            [&](int n, const Fragment<> &product, const Fragment<> &) {
                message[n] = product;
                w.store_if(keeps, place, n, product);
            });
        UNROLL
        for (int i = 0; i < 2; i++) {
            totals.of[i] += own.of[i];
            if (keeps && w.speaks_for(i))
                w.exponents(w.own_row(s, i)) = {totals.of[i], own.of[i]};
        }
    }
    UNROLL
    for (int i = 0; i < 2; i++)
        if (w.is_root(here) && w.speaks_for(i)) {
            walk.weights[w.root_place(i)] = message[0].of[i].x;
            all.root_exponents[w.root_place(i)] = totals.of[i];
        }
}

__global__ void mix_categories(const __grid_constant__ phylo_walk walk, const int32_t *exponents) {
    const int column = int(gpu::thread_in_grid()), at = column * walk.categories;
    gpu::follow_previous_kernel();
    const double sum = gpu::warp_sum(
        column < walk.columns ? mix_column(walk, column, walk.weights + at, exponents + at) : 0);
    if (threadIdx.x == 0)
        partial(walk, phylo_last_sum(&walk), blockIdx.x) = sum;
}

} // namespace

tb_status phylo_launch_stage_up(const tb_context *context, const phylo_walk *walk,
                                const phylo_path_walk *paths, const phylo_stage *stage) {
    return launch_stage(context, *walk, *paths, *stage, false,
                        [](auto walker) { return paths_up<typename decltype(walker)::type>; });
}

tb_status phylo_launch_mixture(const tb_context *context, const phylo_walk *walk,
                               const phylo_path_walk *paths) {
    const unsigned blocks = gpu::blocks_for(walk->columns, PHYLO_MIXED_COLUMNS);
    return gpu::launch({context->stream, blocks, PHYLO_MIXED_COLUMNS, true}, mix_categories, *walk,
                       paths->root_exponents);
}
