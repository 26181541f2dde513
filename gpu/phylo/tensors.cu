// The walks for more than four states: a warp takes 16 columns of one category. The warps of a
// block share each step's matrix, which is copied into shared memory during the step before.
//
// In single precision the messages and the tips' tables are stored as floats. The arithmetic stays
// on the FP64 tensor cores, which are as fast as the card's FP32 units.
#include "gpu/phylo/fragments.cuh"

namespace {

using namespace phylo;

template <int FIXED>
struct Tuning {
    static constexpr bool staged = FIXED > 0;
    static constexpr int most_warps = FIXED == 16 ? 8 : 4;
    static constexpr int resident_blocks = FIXED == 16 ? 1 : FIXED == 8 ? 3 : 5;
};

// One warp's view of the buffers.
template <int FIXED, class Stored>
struct Walker {
    using Inner = Place<Stored, false>;
    using Tip = Place<Stored, true>;
    const phylo_walk &walk;
    Shape<FIXED> shape;
    double *shared; // Two matrices by turns, and the rate matrix.
    int tile, column;
    bool active; // A warp beyond the batch only helps to copy.

    __device__ Walker(const phylo_walk &w, double *staging)
        : walk(w), shape{w.groups}, shared(staging),
          tile((blockIdx.x * blockDim.x + threadIdx.x) / gpu::warp_lanes),
          column(tile * PHYLO_TENSOR_TILE + threadIdx.x % gpu::warp_lanes / 4 * 2),
          active(column < w.columns) {}

    // The near and far symbols of both columns.
    __device__ unsigned codes(int s) const {
        const int64_t at = min(max(s, 0), walk.steps - 1) * walk.padded_patterns + walk.first;
        return active ? __ldg(reinterpret_cast<const unsigned *>(walk.codes) + (at + column) / 2)
                      : 0;
    }

    // A tip's table has its messages, and then its slopes.
    __device__ Tip tip(int taxon, unsigned codes, bool slopes = false) const {
        Stored *table = const_cast<Stored *>(static_cast<const Stored *>(walk.tips)) +
                        blockIdx.y * walk.tip_stride + int64_t{taxon} * walk.tip_entries +
                        (slopes ? walk.tip_entries / 2 : 0);
        const int row = 4 * shape.groups();
        return {{table + (codes & 0xff) * row, table + (codes >> 16 & 0xff) * row}};
    }

    __device__ Inner vector(void *buffer, int index) const {
        const int64_t tiles = walk.capacity / PHYLO_TENSOR_TILE;
        const int64_t at = (int64_t{index} * walk.categories + blockIdx.y) * tiles + tile;
        return Inner::of_vector(static_cast<Stored *>(buffer) + at * shape.vector_entries());
    }

    __device__ Inner message(int edge) const {
        return vector(walk.messages, edge - walk.taxa);
    }
    __device__ Inner slot(int index) const {
        return vector(walk.stack, index);
    }

    template <bool TIP>
    __device__ auto child(int edge, unsigned codes) const {
        if constexpr (TIP)
            return tip(edge, codes);
        else
            return message(edge);
    }

    __device__ void prefetch(int edge) const {
        constexpr int line = 128 / sizeof(Stored);
        const int lane = threadIdx.x % gpu::warp_lanes;
        UNROLL
        for (int i = 0; i < shape.vector_entries(); i += line * gpu::warp_lanes)
            if (edge >= walk.taxa && i + lane * line < shape.vector_entries())
                gpu::prefetch_to_l2(message(edge).columns[0] + i + lane * line);
    }

    // Starts the copy of a matrix into one of the three buffers, and returns where to read it.
    __device__ const double *stage(int buffer, const double *matrix) const {
        if constexpr (!Tuning<FIXED>::staged)
            return matrix;
        double *to = shared + buffer * shape.matrix_entries();
        for (int i = 2 * threadIdx.x; i < shape.matrix_entries(); i += 2 * blockDim.x)
            gpu::start_copy_to_shared(to + i, matrix + i);
        return to;
    }

    // A step's table has its matrix for the way up, and then for the way down.
    __device__ const double *stage_step(int s, bool downward) const {
        const int64_t at = min(max(s, 0), walk.steps - 1);
        return stage(s & 1, static_cast<const double *>(walk.matrices) +
                                blockIdx.y * walk.matrix_stride + at * walk.matrix_entries +
                                (downward ? shape.matrix_entries() : 0));
    }

    __device__ void finish_staging() const {
        if constexpr (Tuning<FIXED>::staged) {
            gpu::finish_copies_to_shared();
            __syncthreads();
        }
    }
};

template <int FIXED, class Stored>
__device__ void load_far(const Walker<FIXED, Stored> &w, phylo_step step, unsigned codes,
                         Vector<FIXED> &far) {
    if (step.far < w.walk.taxa)
        w.tip(step.far, codes >> 8).load(w.shape, far);
    else
        (w.walk.gradient ? w.message(step.far) : w.slot(step.far_slot)).load(w.shape, far);
}

template <int FIXED, class Stored>
__global__ void __launch_bounds__(Tuning<FIXED>::most_warps *gpu::warp_lanes,
                                  Tuning<FIXED>::resident_blocks)
    walk_up(const __grid_constant__ phylo_walk walk) {
    extern __shared__ __align__(16) double shared[];
    gpu::follow_previous_kernel();
    const Walker<FIXED, Stored> w(walk, shared);
    const Shape<FIXED> shape = w.shape;
    const double *next_matrix = w.stage_step(0, false);
    phylo_step next = load_step(walk, 0);
    unsigned codes = w.codes(0), next_codes = w.codes(1);
    Vector<FIXED> message, far, product;
    int exponents[2] = {0, 0};
    load_far(w, next, codes, far);
    for (int s = 0; s < walk.steps; s++) {
        const phylo_step step = next;
        next = load_step(walk, min(s + 1, walk.steps - 1));
        if (step.near < walk.taxa)
            w.tip(step.near, codes).load(shape, message);
        codes = next_codes, next_codes = w.codes(s + 2);
        const double *matrix = next_matrix;
        w.finish_staging();
        next_matrix = w.stage_step(s + 1, false);
        if (!w.active)
            continue;
        UNROLL
        for (int n = 0; n < shape.pairs(); n++)
            product.pair[n] = message.pair[n] * far.pair[n];
        load_far(w, next, codes, far);
        product.rescale(shape, exponents);
        const bool kept = walk.gradient || step.own_slot >= 0;
        const auto place = walk.gradient ? w.message(walk.taxa + s) : w.slot(step.own_slot);
        multiply(shape, matrix, product, [&](int n, const Pair &pair) {
            message.pair[n] = pair;
            if (kept)
                place.store(n, shape.is_whole(n), pair);
        });
    }
    w.finish_staging();
    for (int i = 0; i < 2 && w.active && threadIdx.x % 4 == 0; i++) {
        walk.roots[blockIdx.y * walk.capacity + w.column + i] =
            i ? message.pair[0].at[2] : message.pair[0].at[0];
        walk.exponents[blockIdx.y * walk.capacity + w.column + i] = i ? exponents[1] : exponents[0];
    }
}

// A step's overlap u.m, and the numerators of its own edge and of its children that are tips.
struct Numerators {
    Dots overlap, own, near, far;
};

// Turns q into the children's u. The derivative of the step's own edge is (Q' q).(m_i * m_j), whose
// product hides the loads; that of a tip comes from its table of slopes Q m.
template <bool NEAR_TIP, bool FAR_TIP, int FIXED, class Stored>
__device__ __forceinline__ Numerators split(const Walker<FIXED, Stored> &w, phylo_step step,
                                            unsigned codes, const double *rates,
                                            const Vector<FIXED> &q, Vector<FIXED> &u) {
    const auto near = w.template child<NEAR_TIP>(step.near, codes);
    const auto far = w.template child<FAR_TIP>(step.far, codes >> 8);
    Numerators sums;
    multiply(w.shape, rates, q, [&](int n, const Pair &slope) {
        const bool whole = w.shape.is_whole(n);
        const Pair near_message = near.load(n, whole), far_message = far.load(n, whole);
        const Pair near_u = q.pair[n] * far_message, far_u = q.pair[n] * near_message;
        sums.overlap.add(near_u, near_message, whole);
        sums.own.add(slope, near_message * far_message, whole);
        if constexpr (NEAR_TIP)
            sums.near.add(near_u, w.tip(step.near, codes, true).load(n, whole), whole);
        if constexpr (FAR_TIP)
            sums.far.add(far_u, w.tip(step.far, codes >> 8, true).load(n, whole), whole);
        else
            w.slot(step.far_slot).store(n, whole, far_u);
        u.pair[n] = near_u;
    });
    return sums;
}

template <int FIXED, class Stored>
__device__ void put_sums(const Walker<FIXED, Stored> &w, const Partials &partials, int s,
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
    if (s < walk.steps - 1)
        put(walk.taxa + s, sums.own);
    if (step.near < walk.taxa)
        put(step.near, sums.near);
    if (step.far < walk.taxa)
        put(step.far, sums.far);
}

template <int FIXED, class Stored>
__global__ void __launch_bounds__(Tuning<FIXED>::most_warps *gpu::warp_lanes,
                                  Tuning<FIXED>::resident_blocks)
    walk_down(const __grid_constant__ phylo_walk walk) {
    extern __shared__ __align__(16) double shared[];
    gpu::follow_previous_kernel();
    const Walker<FIXED, Stored> w(walk, shared);
    const Shape<FIXED> shape = w.shape;
    const Partials partials(walk, w.tile, PHYLO_TENSOR_TILE);
    const double *rates = w.stage(2, static_cast<const double *>(walk.rate_matrices) +
                                         blockIdx.y * shape.matrix_entries());
    const double *next_matrix = w.stage_step(walk.steps - 1, true);
    const double2 weights = *reinterpret_cast<const double2 *>(
        walk.roots + blockIdx.y * walk.capacity + (w.active ? w.column : 0));
    Vector<FIXED> u{}, q;
    u.pair[0].at[0] = u.pair[0].at[2] = threadIdx.x % 4 == 0;
    phylo_step next = load_step(walk, walk.steps - 1);
    for (int s = walk.steps - 1; s >= 0; s--) {
        const phylo_step step = next;
        const unsigned codes = w.codes(s);
        const double *matrix = next_matrix;
        next = load_step(walk, max(s - 1, 0));
        w.finish_staging();
        next_matrix = w.stage_step(s - 1, true);
        if (!w.active)
            continue;
        w.prefetch(step.near);
        w.prefetch(step.far);
        multiply(shape, matrix, u, [&](int n, const Pair &pair) { q.pair[n] = pair; });
        int unused[2] = {0, 0};
        q.rescale(shape, unused);
        const Numerators sums =
            step.near < walk.taxa  ? split<true, true>(w, step, codes, rates, q, u)
            : step.far < walk.taxa ? split<false, true>(w, step, codes, rates, q, u)
                                   : split<false, false>(w, step, codes, rates, q, u);
        if (s > 0 && next.own_slot >= 0)
            w.slot(next.own_slot).load(shape, u);
        put_sums(w, partials, s, step, weights, sums);
    }
    w.finish_staging();
}

// The fewest warps a block that need no more waves of blocks than the most would.
template <int FIXED>
int warps_for(const phylo_walk &walk) {
    const int at_once = gpu_opened()->multiprocessors * Tuning<FIXED>::resident_blocks;
    const auto waves = [&](int warps) {
        return gpu::blocks_for(int64_t{gpu::blocks_for(walk.columns, warps * PHYLO_TENSOR_TILE)} *
                                   walk.categories,
                               at_once);
    };
    int warps = Tuning<FIXED>::most_warps;
    while (warps > 4 && waves(warps - 1) == waves(warps))
        warps--;
    return warps;
}

template <int FIXED, class Stored>
tb_status launch_pass(const tb_context *context, const phylo_walk &walk, bool downward) {
    const int warps = warps_for<FIXED>(walk);
    const dim3 blocks(gpu::blocks_for(walk.columns, warps * PHYLO_TENSOR_TILE), walk.categories);
    const size_t matrix_bytes = (FIXED + 1) / 2 * FIXED * gpu::warp_lanes * sizeof(double);
    return gpu::launch({context->stream, blocks, dim3(warps * gpu::warp_lanes), true,
                        Tuning<FIXED>::staged ? (downward ? 3 : 2) * matrix_bytes : 0},
                       downward ? walk_down<FIXED, Stored> : walk_up<FIXED, Stored>, walk);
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
    case 16:
        return launch_pass<16, Stored>(context, walk, downward);
    default:
        return launch_pass<0, Stored>(context, walk, downward);
    }
}

} // namespace

tb_status phylo_launch_tensors(const tb_context *context, const phylo_walk *walk, bool downward) {
    return walk->single ? launch_shape<float>(context, *walk, downward)
                        : launch_shape<double>(context, *walk, downward);
}
