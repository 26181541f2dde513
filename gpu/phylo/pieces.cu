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
    unsigned code = w.codes(w.task.piece.side_steps) >> 16;
    for (int s = w.task.piece.side_steps; s < w.task.piece.steps; s++) {
        const Vector far = w.any_child(code);
        const auto own = w.matrix(s);
        code = w.codes(s + 1) >> 16;
        UNROLL
        for (int i = 0; i < COUNT; i++)
            columns[i] = own.rescaled_times(columns[i] * far, exponents[i]);
    }
    UNROLL
    for (int i = 0; i < COUNT; i++) {
        const int row = w.task.first_row + threadIdx.x * N + first + i;
        w.rows.put(row, columns[i]);
        w.rows.exponent(row) = exponents[i];
    }
}

template <class Real, int N>
__global__ void __launch_bounds__(PHYLO_TASK_ITEMS, 8)
    contract_pieces(const __grid_constant__ phylo_walk walk,
                    const __grid_constant__ phylo_piece_walk all) {
    extern __shared__ __align__(128) char shared[];
    PieceWalker<Real, N> w(walk, all, all.contracting, shared);
    w.stager.finish();
    if (int(threadIdx.x) >= w.task.items)
        return;
    int exponent = 0;
    const auto message = w.walk_up(w.task.piece.side_steps, exponent);
    if (w.task.piece.inputs[0] < 0) {
        w.rows.put(w.task.first_row + threadIdx.x, message);
        w.rows.exponent(w.task.first_row + threadIdx.x) = exponent;
        return;
    }
    constexpr int at_once = N == 8 ? 2 : N; // As many as the registers hold.
#pragma unroll 1
    for (int first = 0; first < N; first += at_once)
        find_map_columns<at_once>(w, first, exponent);
}

// The sum of the weights of an item's members, and the weighted sum of their u.
template <int N>
struct Members {
    double weight = 0;
    SmallVector<double, N> above = SmallVector<double, N>::all(0);

    template <class Real>
    __device__ explicit Members(const PieceWalker<Real, N> &w) {
        constexpr int at_once = N == 4 ? 8 : 4;
        const int count = w.task.lines - w.task.piece.steps;
        for (int first = 0; first < count; first += at_once) {
            SmallVector<Real, N> u[at_once];
            double weights[at_once];
            UNROLL
            for (int i = 0; i < at_once; i++) {
                const int column = first + i < count ? w.member(first + i, threadIdx.x) : -1;
                weights[i] = 0;
                u[i] = SmallVector<Real, N>::all(0);
                if (column >= 0) {
                    weights[i] = w.rows.walk.weights[w.rows.place(column)];
                    u[i] = w.rows.get(w.rows.above(w.task.number, column));
                }
            }
            UNROLL
            for (int i = 0; i < at_once; i++) {
                weight += weights[i];
                above.add(u[i].template as<double>(), weights[i]);
            }
        }
    }
};

// The warp leaves the terms of a step's children where its vectors of that step were. Those of the
// piece's own edge follow.
template <class Real, int N>
__device__ double2 *terms_of(const PieceWalker<Real, N> &w, int s) {
    return w.template at<double2>(s * w.vectors_bytes);
}

// Each q is scaled as its p was on the way up, so u.m stays 1 and u.(Q m) is the derivative. A
// child's u takes the place of its message.
template <class Real, int N>
__device__ void walk_down(const PieceWalker<Real, N> &w, SmallVector<Real, N> u,
                          const SmallVector<Real, N> &message, double weight) {
    using Vector = SmallVector<Real, N>;
    const auto rates = SmallMatrix<Real, N>::load(w.template at<Two<Real>>(w.memory.rates));
    const double own_term = weight * u.dot(rates.times(message));
    uint32_t next = w.codes(w.task.piece.steps - 1);
    for (int s = w.task.piece.steps - 1; s >= 0; s--) {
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
        terms_of(w, s)[threadIdx.x] = terms;
    }
    terms_of(w, w.task.piece.steps)[threadIdx.x] = {own_term, 0};
    __syncwarp();
}

// The edges of the terms that this lane adds up, or -1.
template <class Real, int N>
__device__ int2 edges_of_lane(const PieceWalker<Real, N> &w) {
    const phylo_piece &piece = w.task.piece;
    if (int(threadIdx.x) >= piece.steps) {
        const bool has_own = int(threadIdx.x) == piece.steps && piece.edge < w.rows.walk.edges;
        return {has_own ? piece.edge : -1, -1};
    }
    const phylo_piece_step step = w.rows.all.steps[piece.first_step + threadIdx.x];
    return {step.near_edge, step.far_edge};
}

// A lane to a step. Neighbours start in different banks.
template <class Real, int N>
__device__ void add_terms(const phylo_walk &walk, const PieceWalker<Real, N> &w, int2 edges) {
    const unsigned lane = threadIdx.x;
    if (int(lane) > w.task.piece.steps)
        return;
    const double2 *terms = terms_of(w, lane);
    double2 sums[2] = {};
    UNROLL
    for (unsigned i = 0; i < gpu::warp_lanes; i++) {
        const double2 both = terms[i / 8 * 8 + (i % 8 ^ lane % 8)];
        sums[i % 2] = {sums[i % 2].x + both.x, sums[i % 2].y + both.y};
    }
    const auto put = [&](int edge, double sum, double double2::*part) {
        if (edge < 0)
            return;
        partial(walk, edge, int(w.rows.place(w.task.tile))) = sum;
#pragma unroll 1
        for (int i = 0; i < w.task.items && walk.terms; i++)
            term(walk, w.rows.category, edge, w.member(0, i)) = terms[i].*part;
    };
    put(edges.x, sums[0].x + sums[1].x, &double2::x);
    put(edges.y, sums[0].y + sums[1].y, &double2::y);
}

template <class Real, int N>
__global__ void __launch_bounds__(PHYLO_TASK_ITEMS, N == 4 ? 12 : 8)
    expand_pieces(const __grid_constant__ phylo_walk walk,
                  const __grid_constant__ phylo_piece_walk all) {
    using Vector = SmallVector<Real, N>;
    extern __shared__ __align__(128) char shared[];
    PieceWalker<Real, N> w(walk, all, all.expanding, shared);
    const int2 edges = edges_of_lane(w);
    const int column = w.member(0, min(int(threadIdx.x), w.task.items - 1));
    const Vector inputs = w.task.piece.inputs[0] < 0
                              ? Vector::all(1)
                              : w.rows.get(w.rows.inputs(w.task.number, column));
    const Members<N> members(w);
    w.keep(w.place_of(w.task.piece.steps), inputs);
    w.stager.finish();
    int unused = 0;
    const Vector message = w.walk_up(w.task.piece.steps, unused);
    const double factor = term_factor(1, members.above.dot(message.template as<double>()));
    walk_down(w, (members.above * factor).template as<Real>(), message, members.weight);
    add_terms(walk, w, edges);
}

} // namespace

tb_status phylo_launch_pieces(const tb_context *context, const phylo_walk *walk,
                              const phylo_piece_walk *pieces, bool downward) {
    const unsigned tasks = (downward ? pieces->expanding : pieces->contracting).count;
    return with_small_vector(walk->single, pieces->padded_states, [&](auto real, auto states) {
        using Real = decltype(real);
        constexpr int n = decltype(states)::value;
        return gpu::launch({context->stream, tasks * walk->categories, PHYLO_TASK_ITEMS, true,
                            pieces->memory.bytes},
                           downward ? expand_pieces<Real, n> : contract_pieces<Real, n>, *walk,
                           *pieces);
    });
}
