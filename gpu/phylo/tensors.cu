// The walks for 5 to 64 states: a warp takes 16 columns of one category.
//
// In single precision the messages and the tips' tables are stored as floats. The arithmetic stays
// on the FP64 tensor cores, which are as fast as the card's FP32 units.
#include "gpu/phylo/tensor_walker.cuh"

namespace {

using namespace phylo;

// Each step fetches the next one's far message before its own product, which hides the wait.
// A step whose message goes on the stack is followed by one that joins two tips.
template <int GROUPS, class Stored>
__global__ void __launch_bounds__(block_threads, resident_blocks(GROUPS))
    walk_up(const __grid_constant__ phylo_walk walk) {
    extern __shared__ __align__(128) char shared[];
    if (is_beyond_classes(walk, int64_t{blockIdx.x} * block_columns))
        return;
    Walker<GROUPS, Stored> w(walk, shared);
    Stored *buffer = walk.gradient ? w.messages : w.stack;
    const auto after = [&](int s) { return s + 1 < w.segment.end ? s + 1 : w.segment.first; };
    w.stage_step(w.segment.first, after(w.segment.first), false);
    const phylo_step first = load_step(walk, w.segment.first);
    const int64_t own_codes = 2 * (w.segment.first * walk.padded_patterns + walk.first + w.column);
    const unsigned codes = *reinterpret_cast<const unsigned *>(walk.codes + own_codes);
    Vector<GROUPS> near, far, p;
    w.tip(first.near, codes).load(near);
    w.tip(first.far, codes >> 8).load(far);
    int exponents[2] = {0, 0}, own_slot = first.own_slot;
    for (int s = w.segment.first; s < w.segment.end; s++) {
        w.stager.finish();
        w.stage_step(s + 1, after(s + 1), false);
        const StepInputs inputs = w.inputs(s);
        const phylo_step next = inputs.step;
        UNROLL
        for (int n = 0; n < Shape<GROUPS>::pairs; n++)
            p.pair[n] = near.pair[n] * far.pair[n];
        if (next.far < walk.taxa)
            w.tip(next.far, inputs.codes >> 8).load(far);
        else
            w.vector(buffer, walk.gradient ? next.far - walk.taxa : next.far_slot).load(far);
        p.rescale(exponents);
        const auto own = w.vector(buffer, walk.gradient ? s : own_slot);
        multiply(
            inputs.matrix, p, [](int) {},
            [&](int n, const Pair &message) {
                near.pair[n] = message;
                if (walk.gradient || own_slot >= 0)
                    own.store(n, Shape<GROUPS>::is_whole(n), message);
            });
        if (own_slot >= 0)
            w.tip(next.near, inputs.codes).load(near);
        own_slot = next.own_slot;
    }
    if (threadIdx.x % 4 == 0) {
        leave_root(walk, w.column, near.pair[0].at[0], exponents[0]);
        leave_root(walk, w.column + 1, near.pair[0].at[2], exponents[1]);
    }
}

// A step's overlap u.m, and the numerators of its own edge and of its children that are tips.
struct Numerators {
    Dots overlap, own, near, far;
};

// Turns a step's q into its children's u, and leaves the near one in `u`. The numerator of the
// step's own edge is (Q' q).(m_i * m_j), whose product hides the loads. That of a tip comes from
// its table of slopes Q m.
template <bool NEAR_TIP, bool FAR_TIP, int GROUPS, class Stored>
__device__ __forceinline__ Numerators send_down(const Walker<GROUPS, Stored> &w, phylo_step step,
                                                unsigned codes, const double *rates,
                                                const Vector<GROUPS> &q, Vector<GROUPS> &u) {
    const auto near_place = w.template child<NEAR_TIP>(step.near, codes);
    const auto far_place = w.template child<FAR_TIP>(step.far, codes >> 8);
    Vector<GROUPS> near, far, near_slope, far_slope;
    const auto load = [&](int n) {
        const bool whole = Shape<GROUPS>::is_whole(n);
        near.pair[n] = near_place.load(n, whole);
        far.pair[n] = far_place.load(n, whole);
        if constexpr (NEAR_TIP)
            near_slope.pair[n] = w.tip(step.near, codes, true).load(n, whole);
        if constexpr (FAR_TIP)
            far_slope.pair[n] = w.tip(step.far, codes >> 8, true).load(n, whole);
    };
    Numerators sums;
    multiply(rates, q, load, [&](int n, const Pair &change) {
        const bool whole = Shape<GROUPS>::is_whole(n);
        const Pair near_u = q.pair[n] * far.pair[n], far_u = q.pair[n] * near.pair[n];
        sums.overlap.add(near_u, near.pair[n], whole);
        sums.own.add(change, near.pair[n] * far.pair[n], whole);
        if constexpr (FAR_TIP)
            sums.far.add(far_u, far_slope.pair[n], whole);
        else
            w.slot(step.far_slot).store(n, whole, far_u);
        if constexpr (NEAR_TIP)
            sums.near.add(near_u, near_slope.pair[n], whole);
        else
            u.pair[n] = near_u;
    });
    return sums;
}

template <int GROUPS, class Stored>
__device__ void put_sums(const Walker<GROUPS, Stored> &w, const Partials &partials, int s,
                         phylo_step step, double2 weights, const Numerators &sums) {
    const phylo_walk &walk = w.walk;
    const double factors[2] = {term_factor(weights.x, sums.overlap.total(0)),
                               term_factor(weights.y, sums.overlap.total(1))};
    const auto put = [&](int edge, const Dots &dots) {
        partials.put(edge, factors[0] * dots.of[0] + factors[1] * dots.of[1]);
        if (walk.terms) {
            const double first = factors[0] * dots.total(0), second = factors[1] * dots.total(1);
            if (threadIdx.x % 4 < 2)
                keep_term(walk, edge, w.column + threadIdx.x % 4, threadIdx.x % 4 ? second : first);
        }
    };
    if (threadIdx.x % 4 < 2)
        keep_factor(walk, step.far, w.column + threadIdx.x % 4,
                    threadIdx.x % 4 ? factors[1] : factors[0]);
    if (s < walk.steps - 1)
        put(walk.taxa + s, sums.own);
    if (step.near < walk.taxa)
        put(step.near, sums.near);
    if (step.far < walk.taxa)
        put(step.far, sums.far);
}

template <int GROUPS, class Stored>
__global__ void __launch_bounds__(block_threads, resident_blocks(GROUPS))
    walk_down(const __grid_constant__ phylo_walk walk) {
    extern __shared__ __align__(128) char shared[];
    if (is_beyond_classes(walk, int64_t{blockIdx.x} * block_columns))
        return;
    Walker<GROUPS, Stored> w(walk, shared);
    const Partials partials(walk, w.tile, PHYLO_TENSOR_TILE);
    const double *rates = w.stage_rate_matrix();
    w.stage_step(w.segment.end - 1, w.segment.end - 1, true);
    Vector<GROUPS> u{}, q;
    u.pair[0].at[0] = u.pair[0].at[2] = threadIdx.x % 4 == 0;
    if (w.segment.end < walk.steps)
        w.slot(load_step(walk, w.segment.end - 1).own_slot).load(u);
    for (int s = w.segment.end - 1; s >= w.segment.first; s--) {
        w.stager.finish();
        w.stage_step(s - 1, s - 1, true);
        const auto [matrix, step, codes] = w.inputs(s);
        w.prefetch(step.near);
        w.prefetch(step.far);
        multiply(
            matrix, u, [](int) {}, [&](int n, const Pair &pair) { q.pair[n] = pair; });
        int unused[2] = {0, 0};
        q.rescale(unused);
        const double2 weights =
            __ldg(reinterpret_cast<const double2 *>(weights_of(walk) + w.column));
        Numerators sums;
        if (step.near < walk.taxa) {
            sums = send_down<true, true>(w, step, codes, rates, q, u);
            w.slot(step.far_slot).load(u);
        } else if (step.far < walk.taxa) {
            sums = send_down<false, true>(w, step, codes, rates, q, u);
        } else {
            sums = send_down<false, false>(w, step, codes, rates, q, u);
        }
        put_sums(w, partials, s, step, weights, sums);
    }
}

template <int GROUPS, class Stored>
tb_status launch_pass(const tb_context *context, const phylo_walk &walk, bool downward) {
    const dim3 blocks(gpu::blocks_for(walk.columns, block_columns), walk.categories,
                      walk.launched_segments);
    const size_t bytes = downward ? sizeof(Stage<GROUPS>) : offsetof(Stage<GROUPS>, rate_matrix);
    return gpu::launch({context->stream, blocks, block_threads, false, bytes},
                       downward ? walk_down<GROUPS, Stored> : walk_up<GROUPS, Stored>, walk);
}

template <class Stored>
tb_status launch_shape(const tb_context *context, const phylo_walk &walk, bool downward) {
    switch (walk.groups) {
    case 2:
        return launch_pass<2, Stored>(context, walk, downward);
    case 5:
        return launch_pass<5, Stored>(context, walk, downward);
    case 8:
        return launch_pass<8, Stored>(context, walk, downward);
    default:
        return launch_pass<16, Stored>(context, walk, downward);
    }
}

} // namespace

int phylo_resident_tensor_columns(int groups) {
    return resident_blocks(groups) * block_columns;
}

tb_status phylo_launch_tensors(const tb_context *context, const phylo_walk *walk, bool downward) {
    return walk->single ? launch_shape<float>(context, *walk, downward)
                        : launch_shape<double>(context, *walk, downward);
}
