// The tensor-core walks in which the warps of a block share out the states. That holds any number
// of them in registers, and shortens a step where the columns are few. The buffers are those of
// tensors.cu, so a pass may use both.
#include "gpu/phylo/slice_walker.cuh"

namespace {

using namespace phylo;

// What a block is compiled for. Where the registers allow, the way down loads the children's
// messages before its first product.
template <int GROUPS, int TILES, int DEPTH, int MAX_WARPS, int BLOCKS, bool LOADS_EARLY>
struct Team {
    static constexpr int tiles = TILES, max_threads = MAX_WARPS * gpu::warp_lanes, blocks = BLOCKS;
    static constexpr bool loads_early = LOADS_EARLY;
    template <class Stored>
    using Walker = SliceWalker<GROUPS, TILES, DEPTH, Stored>;
};

// For the shortest step on up to 64 states, and for any more.
using QuickTeam = Team<16, 1, 8, 4, 3, true>;
using LargeTeam = Team<0, 2, 2, 16, 1, false>;

// The two operands take turns, so a step needs one barrier.
template <class T, class Stored>
__global__ void __launch_bounds__(T::max_threads, T::blocks)
    slices_up(const __grid_constant__ phylo_walk walk) {
    extern __shared__ int4 shared[];
    typename T::template Walker<Stored> w(walk, shared);
    if (is_beyond_classes(walk, w.first_column))
        return;
    void *buffer = walk.gradient ? walk.messages : walk.stack;
    auto here = w.step(w.segment.first), next = w.step(w.segment.first + 1);
    Slice near[T::tiles], far[T::tiles];
    int exponents[T::tiles][2] = {};
    w.start_on(w.matrix(w.segment.first, false));
    const auto load_far = [&](const auto &of, int t) {
        far[t] = w.child_on_way_up(of.step.far, of.step.far_slot, of.codes[t] >> 8, t).load();
    };
    UNROLL
    for (int t = 0; t < T::tiles; t++)
        load_far(here, t);
    for (int s = w.segment.first; s < w.segment.end; s++) {
        const int own_index = walk.gradient ? s : here.step.own_slot;
        UNROLL
        for (int t = 0; t < T::tiles; t++)
            if (here.step.near < walk.taxa || here.near_slot >= 0)
                near[t] =
                    w.child_on_way_up(here.step.near, here.near_slot, here.codes[t], t).load();
        UNROLL
        for (int t = 0; t < T::tiles; t++) {
            w.share(s % 2, t, near[t] * far[t]);
            load_far(next, t);
        }
        here = next;
        next = w.step(s + 2);
        __syncthreads();
        w.multiply_rescaled(w.matrix(s, false), w.matrix(s + 1, false), s % 2, near, exponents);
        UNROLL
        for (int t = 0; t < T::tiles; t++)
            if (own_index >= 0)
                w.vector(buffer, own_index, t).store(near[t]);
    }
    UNROLL
    for (int i = 0; i < 2 * T::tiles; i++)
        if (threadIdx.x < gpu::warp_lanes && threadIdx.x % 4 == 0)
            leave_root(walk, w.first_column + w.column(i / 2) + i % 2,
                       near[i / 2].pair[0].at[i % 2 * 2], exponents[i / 2][i % 2]);
}

// The operands on the way down, and the sums over the states that a step needs.
enum { U, Q };
enum { OVERLAP, OWN, NEAR, FAR, SUMS };

// Each warp's part of those sums, in shared memory: [step % 2][sum][warp][column].
template <int COLUMNS>
struct StepSums {
    double *all;

    __device__ double *of(int s, int sum, int warp) const {
        return all + ((s % 2 * SUMS + sum) * (blockDim.x / gpu::warp_lanes) + warp) * COLUMNS;
    }

    // Even lanes add up the first column, and odd ones the second.
    __device__ void put(int s, int sum, int column, const Dots &dots) const {
        const bool odd = threadIdx.x % 2;
        const double half = (odd ? dots.of[1] : dots.of[0]) +
                            __shfl_xor_sync(~0u, odd ? dots.of[0] : dots.of[1], 1);
        const double whole = half + __shfl_xor_sync(~0u, half, 2);
        if (threadIdx.x % 4 < 2)
            of(s, sum, threadIdx.x / gpu::warp_lanes)[column + odd] = whole;
    }

    __device__ double total(int s, int sum, int column) const {
        double found = 0;
#pragma unroll 4
        for (unsigned warp = 0; warp < blockDim.x / gpu::warp_lanes; warp++)
            found += of(s, sum, warp)[column];
        return found;
    }
};

// A warp to each of the step's three edges, and a lane to a column. An inner child's derivative is
// taken by its own step.
template <int COLUMNS>
__device__ void finish_step(const phylo_walk &walk, const StepSums<COLUMNS> &sums, int s,
                            phylo_step step, double weight) {
    static_assert(COLUMNS <= gpu::warp_lanes);
    const int column = threadIdx.x % COLUMNS;
    const bool writes = threadIdx.x % gpu::warp_lanes < COLUMNS;
    const int64_t in_batch = int64_t{blockIdx.x} * COLUMNS + column;
    const int sum = OWN + threadIdx.x / gpu::warp_lanes, child = sum == NEAR ? step.near : step.far;
    const int edge = sum == OWN ? walk.taxa + s : child;
    if (sum >= SUMS)
        return;
    const double factor = term_factor(weight, sums.total(s, OVERLAP, column));
    if (sum != OWN && writes)
        keep_factor(walk, edge, in_batch, factor);
    if (sum == OWN ? s == walk.steps - 1 : edge >= walk.taxa)
        return;
    double term = factor * sums.total(s, sum, column);
    if (walk.terms && writes)
        keep_term(walk, edge, in_batch, term);
    UNROLL
    for (int distance = PHYLO_TENSOR_TILE / 2; distance > 0; distance /= 2)
        term += __shfl_xor_sync(~0u, term, distance);
    if (writes && column % PHYLO_TENSOR_TILE == 0)
        Partials(walk, in_batch / PHYLO_TENSOR_TILE, PHYLO_TENSOR_TILE).of(edge) = term;
}

// Turns one tile's q into its children's u, and shares q and the next step's u, which is on the
// stack unless that step is `near`. Returns p.
template <class Walker, int TILES>
__device__ __forceinline__ Slice hand_down(const Walker &w, const StepSums<Walker::columns> &sums,
                                           int s, const SlicedStep<TILES> &here, int next_slot,
                                           int t, const Slice &q, const Slice &near,
                                           const Slice &far) {
    const phylo_step step = here.step;
    const Slice p = near * far;
    w.share(Q, t, q);
    sums.put(s, OVERLAP, w.column(t), q.dot(p));
    if (step.near < w.walk.taxa || here.near_slot >= 0)
        w.share(U, t, w.vector(w.walk.stack, next_slot, t).load());
    else
        w.share(U, t, q * far);
    if (step.near < w.walk.taxa)
        sums.put(s, NEAR, w.column(t), (q * far).dot(w.tip(step.near, here.codes[t], true).load()));
    else if (here.near_slot >= 0)
        w.vector(w.walk.stack, here.near_slot, t).store(q * far);
    if (step.far < w.walk.taxa)
        sums.put(s, FAR, w.column(t),
                 (q * near).dot(w.tip(step.far, here.codes[t] >> 8, true).load()));
    else
        w.vector(w.walk.stack, step.far_slot, t).store(q * near);
    return p;
}

template <class Walker, int TILES>
__device__ void prefetch_children(const Walker &w, const SlicedStep<TILES> &here, bool messages) {
    UNROLL
    for (int i = 0; i < 2 * TILES; i++) {
        const int edge = i % 2 ? here.step.far : here.step.near;
        const unsigned codes = here.codes[i / 2] >> i % 2 * 8;
        if (messages)
            w.child(edge, codes, i / 2).prefetch();
        if (edge < w.walk.taxa)
            w.tip(edge, codes, true).prefetch();
    }
}

template <class T, class Stored>
__global__ void __launch_bounds__(T::max_threads, T::blocks)
    slices_down(const __grid_constant__ phylo_walk walk) {
    extern __shared__ int4 shared[];
    using Walker = typename T::template Walker<Stored>;
    Walker w(walk, shared);
    if (is_beyond_classes(walk, w.first_column))
        return;
    const StepSums<Walker::columns> sums{w.operand(2, 0)};
    const double weight = weights_of(walk)[w.first_column + threadIdx.x % Walker::columns];
    const int last = w.segment.end - 1;
    auto next = w.step(last);
    phylo_step previous = next.step;
    w.start_on(w.matrix(last, true));
    UNROLL
    for (int t = 0; t < T::tiles; t++) {
        const double unit = threadIdx.x < gpu::warp_lanes && threadIdx.x % 4 == 0;
        w.share(U, t,
                last < walk.steps - 1 ? w.vector(walk.stack, next.step.own_slot, t).load()
                                      : Slice{{{{unit, 0, unit, 0}}, {}}});
    }
    __syncthreads();
    for (int s = last; s >= w.segment.first; s--) {
        const auto here = next;
        Slice product[T::tiles], near[T::tiles], far[T::tiles];
        int unused[T::tiles][2] = {};
        const auto load_children = [&](int t) {
            near[t] = w.child(here.step.near, here.codes[t], t).load();
            far[t] = w.child(here.step.far, here.codes[t] >> 8, t).load();
        };
        UNROLL
        for (int t = 0; t < T::tiles && T::loads_early; t++)
            load_children(t);
        prefetch_children(w, here, !T::loads_early);
        w.multiply_rescaled(w.matrix(s, true), w.rate_matrix(), U, product, unused);
        next = w.step(s - 1);
        if (!T::loads_early)
            load_children(0);
        __syncthreads();
        UNROLL
        for (int t = 0; t < T::tiles; t++) {
            if (!T::loads_early && t + 1 < T::tiles)
                load_children(t + 1);
            near[t] = hand_down(w, sums, s, here, max(next.step.own_slot, 0), t, product[t],
                                near[t], far[t]);
        }
        __syncthreads();
        if (s < last)
            finish_step(walk, sums, s + 1, previous, weight);
        previous = here.step;
        w.multiply(w.rate_matrix(), w.matrix(s - 1, true), Q, product, [](int, int, double2) {});
        UNROLL
        for (int t = 0; t < T::tiles; t++)
            sums.put(s, OWN, w.column(t), product[t].dot(near[t]));
    }
    __syncthreads();
    finish_step(walk, sums, w.segment.first, previous, weight);
}

template <class T, class Stored>
tb_status launch_pass(const tb_context *context, const phylo_walk &walk, bool downward) {
    constexpr int columns = T::tiles * PHYLO_TENSOR_TILE;
    const unsigned warps = walk.groups / 4;
    const dim3 blocks(walk.columns / columns, walk.categories, walk.launched_segments);
    const size_t doubles = 2 * columns * (4 * walk.groups + (downward ? SUMS * warps : 0));
    return gpu::launch(
        {context->stream, blocks, warps * gpu::warp_lanes, false, doubles * sizeof(double)},
        downward ? slices_down<T, Stored> : slices_up<T, Stored>, walk);
}

template <class Stored>
tb_status launch_team(const tb_context *context, const phylo_walk &walk, bool downward) {
    return walk.groups == 16 ? launch_pass<QuickTeam, Stored>(context, walk, downward)
                             : launch_pass<LargeTeam, Stored>(context, walk, downward);
}

} // namespace

tb_status phylo_launch_slices(const tb_context *context, const phylo_walk *walk, bool downward) {
    return walk->single ? launch_team<float>(context, *walk, downward)
                        : launch_team<double>(context, *walk, downward);
}
