// The first and the last kernel of piece_walk.h.
#include "gpu/phylo/piece_walker.cuh"

namespace {

using namespace phylo;

// A column of a piece's matrix is its message for a unit vector in place of the inputs. Each has an
// exponent of its own, so the matrix loses nothing that a walk with the true inputs would keep.
template <int COUNT, class Real, int N>
__device__ void find_map_columns(const PieceWalker<Real, N> &w, int first, int side_exponent) {
    using Vector = SmallVector<Real, N>;
    Vector columns[COUNT];
    int exponents[COUNT];
    UNROLL
    for (int i = 0; i < COUNT; i++) {
        columns[i] = Vector::unit(first + i);
        exponents[i] = side_exponent;
    }
    unsigned code = w.piece.inputs[1] < 0 ? w.codes(w.piece.side_steps) >> 16 : w.memory.ones;
    for (int s = w.piece.side_steps; s < w.piece.steps; s++) {
        const Vector far = w.any_child(code);
        const auto own = w.matrix(s);
        code = w.codes(s + 1) >> 16;
        UNROLL
        for (int i = 0; i < COUNT; i++)
            columns[i] = own.rescaled_times(columns[i] * far, exponents[i]);
    }
    const uint64_t stride = w.buffers.capacity;
    UNROLL
    for (int i = 0; i < COUNT; i++) {
        columns[i].store(w.buffers.map(w.number) + (first + i) * Vector::words * stride, stride);
        w.buffers.map_exponents(w.number)[(first + i) * stride] = exponents[i];
    }
}

template <class Real, int N>
__global__ void __launch_bounds__(PHYLO_BLOCK_COLUMNS, 4)
    contract_pieces(const __grid_constant__ phylo_walk walk,
                    const __grid_constant__ phylo_piece_walk all) {
    extern __shared__ __align__(128) char shared[];
    const PieceWalker<Real, N> w(walk, all, shared);
    w.stage(walk).finish();
    int exponent = 0;
    const auto message = w.walk_up(w.piece.side_steps, exponent);
    if (w.piece.level == 0) {
        message.store(w.buffers.message(w.number), w.buffers.capacity);
        w.buffers.exponent(w.number) = exponent;
        return;
    }
    constexpr int at_once = N == 8 ? 2 : N; // As many as the registers hold.
#pragma unroll 1
    for (int first = 0; first < N; first += at_once)
        find_map_columns<at_once>(w, first, exponent);
}

// A warp leaves the terms of a step's children where its vectors of that step were.
template <class Real, int N>
__device__ double2 *terms_of(const PieceWalker<Real, N> &w, int s) {
    const unsigned first_lane = threadIdx.x / gpu::warp_lanes * gpu::warp_lanes;
    return w.template at<double2>(s * w.vectors_bytes + first_lane * sizeof(SmallVector<Real, N>));
}

// Each q is scaled as its p was on the way up, so u.m stays 1 and u.(Q m) is the derivative. A
// child's u takes the place of its message.
template <class Real, int N>
__device__ void walk_down(const PieceWalker<Real, N> &w, SmallVector<Real, N> u, double weight) {
    using Vector = SmallVector<Real, N>;
    const auto rates = SmallMatrix<Real, N>::load(w.template at<Two<Real>>(w.memory.rates));
    uint32_t next = w.codes(w.piece.steps - 1);
    for (int s = w.piece.steps - 1; s >= 0; s--) {
        const uint32_t codes = next, far_code = codes >> 16;
        const auto own = w.matrix(s);
        const auto [near, far] = w.children(codes);
        next = w.codes(s - 1);
        const Vector q = own.transposed_times(u) * (near * far).scale().factor, far_u = q * near;
        u = q * far;
        const double2 terms{weight * u.dot(rates.times(near)),
                            weight * far_u.dot(rates.times(far))};
        if (far_code % 2 == 0 && far_code < w.memory.matrices)
            w.keep(far_code, far_u);
        if (s > 0 && (codes & 0xffff) != w.place_of(s - 1))
            u = w.vector(w.place_of(s - 1));
        __syncwarp();
        terms_of(w, s)[threadIdx.x % gpu::warp_lanes] = terms;
    }
}

// A lane to a step. Neighbours start in different banks.
template <class Real, int N>
__device__ void add_terms(const phylo_walk &walk, const PieceWalker<Real, N> &w,
                          phylo_piece_step step) {
    const unsigned lane = threadIdx.x % gpu::warp_lanes, first_column = w.buffers.column - lane;
    __syncwarp();
    if (int(lane) >= w.piece.steps)
        return;
    const double2 *terms = terms_of(w, lane);
    double2 sums[2] = {};
    UNROLL
    for (unsigned i = 0; i < gpu::warp_lanes; i++) {
        const double2 term = terms[i / 8 * 8 + (i % 8 ^ lane % 8)];
        sums[i % 2] = {sums[i % 2].x + term.x, sums[i % 2].y + term.y};
    }
    const Partials partials(walk, first_column / PHYLO_THREAD_TILE, PHYLO_THREAD_TILE);
    partials.of(step.near_edge) = sums[0].x + sums[1].x;
    partials.of(step.far_edge) = sums[0].y + sums[1].y;
#pragma unroll 1
    for (int i = 0; i < gpu::warp_lanes && walk.terms; i++) {
        keep_term(walk, step.near_edge, first_column + i, terms[i].x);
        keep_term(walk, step.far_edge, first_column + i, terms[i].y);
    }
}

template <class Real, int N>
__global__ void __launch_bounds__(PHYLO_BLOCK_COLUMNS, 4)
    expand_pieces(const __grid_constant__ phylo_walk walk,
                  const __grid_constant__ phylo_piece_walk all) {
    using Vector = SmallVector<Real, N>;
    extern __shared__ __align__(128) char shared[];
    const PieceWalker<Real, N> w(walk, all, shared);
    gpu::Stager stager = w.stage(walk);
    const Vector above = Vector::load(w.buffers.above(w.number), w.buffers.capacity);
    const double weight = walk.roots[blockIdx.y * walk.capacity + w.buffers.column];
    const int own_step = min(int(threadIdx.x % gpu::warp_lanes), w.piece.steps - 1);
    const phylo_piece_step step = all.pieces.step[w.piece.first_step + own_step];
    Vector inputs[2];
    UNROLL
    for (int i = 0; i < 2; i++)
        if (w.piece.inputs[i] >= 0)
            inputs[i] = Vector::load(w.buffers.message(w.piece.inputs[i]), w.buffers.capacity);
    UNROLL
    for (int i = 0; i < 2; i++)
        if (w.piece.inputs[i] >= 0)
            w.keep(w.place_of(w.piece.steps + i), inputs[i]);
    stager.finish();
    int unused = 0;
    const Real overlap = above.dot(w.walk_up(w.piece.steps, unused));
    walk_down(w, above * Real(weight == 0 ? 0 : term_factor(1, overlap)), weight);
    add_terms(walk, w, step);
}

} // namespace

tb_status phylo_launch_pieces(const tb_context *context, const phylo_walk *walk,
                              const phylo_piece_walk *pieces, bool downward) {
    const dim3 blocks(pieces->pieces.count, walk->categories, walk->columns / PHYLO_BLOCK_COLUMNS);
    return with_small_vector(walk->single, pieces->padded_states, [&](auto real, auto states) {
        using Real = decltype(real);
        constexpr int n = decltype(states)::value;
        return gpu::launch(
            {context->stream, blocks, PHYLO_BLOCK_COLUMNS, true, pieces->memory.bytes},
            downward ? expand_pieces<Real, n> : contract_pieces<Real, n>, *walk, *pieces);
    });
}
