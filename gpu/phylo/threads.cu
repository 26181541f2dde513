// The walks for up to four states: a thread takes one column and category, with its vectors in
// registers and its stack in shared memory. Both passes load a step ahead of their arithmetic.
//
// Memory traffic is the bound, so an edge with few classes of columns (core/phylo/codes.h) keeps a
// message for each class. Every column is still computed.
#include "core/phylo/codes.h"
#include "gpu/phylo/walk.cuh"

namespace {

using namespace phylo;

constexpr int block_threads = 64;

// How far ahead L2 is asked for codes, in steps, and for messages.
constexpr int codes_ahead = 8, messages_ahead = 2;

// Four numbers, which move in pieces of 16 bytes.
template <class Real>
struct alignas(16) Four {
    static constexpr int pieces = sizeof(Real) / 4;
    Real at[4];

    __device__ static Four load(const int4 *from, int stride = 1) {
        Four four;
        UNROLL
        for (int i = 0; i < pieces; i++)
            reinterpret_cast<int4 *>(four.at)[i] = from[i * stride];
        return four;
    }

    __device__ void store(int4 *to, int stride) const {
        UNROLL
        for (int i = 0; i < pieces; i++)
            to[i * stride] = reinterpret_cast<const int4 *>(at)[i];
    }

    __device__ Four operator*(const Four &b) const {
        return {{at[0] * b.at[0], at[1] * b.at[1], at[2] * b.at[2], at[3] * b.at[3]}};
    }

    __device__ Real dot(const Four &b) const {
        return at[0] * b.at[0] + at[1] * b.at[1] + at[2] * b.at[2] + at[3] * b.at[3];
    }

    // Returns the exponent that it took out.
    __device__ int rescale() {
        const Scale<Real> scale(max(max(leading_bits(at[0]), leading_bits(at[1])),
                                    max(leading_bits(at[2]), leading_bits(at[3]))));
        UNROLL
        for (Real &x : at)
            x *= scale.factor;
        return scale.exponent;
    }
};

template <class Real>
struct Matrix {
    Four<Real> rows[4];

    __device__ static Matrix load(const void *matrices, int64_t index) {
        const int4 *from = static_cast<const int4 *>(matrices) + index * 4 * Four<Real>::pieces;
        Matrix matrix;
        UNROLL
        for (int i = 0; i < 4 * Four<Real>::pieces; i++)
            reinterpret_cast<int4 *>(matrix.rows)[i] = __ldg(from + i);
        return matrix;
    }

    __device__ Four<Real> times(const Four<Real> &p) const {
        return {{rows[0].dot(p), rows[1].dot(p), rows[2].dot(p), rows[3].dot(p)}};
    }

    __device__ Four<Real> transposed_times(const Four<Real> &u) const {
        Four<Real> q;
        UNROLL
        for (int t = 0; t < 4; t++)
            q.at[t] = u.dot({{rows[0].at[t], rows[1].at[t], rows[2].at[t], rows[3].at[t]}});
        return q;
    }
};

// What a step's loads depend on. Beyond either end of the walk, it is that of the end.
struct Directions {
    phylo_places places;
    int codes;

    __device__ int near_code() const {
        return codes & 0xff;
    }
    __device__ int far_code() const {
        return codes >> 8;
    }
};

// One thread's view of the buffers.
template <class Real>
struct Walker {
    static constexpr int pieces = Four<Real>::pieces;
    const phylo_walk &walk;
    int column, own_piece;
    int4 *vectors, *stack;
    const uint16_t *codes;

    __device__ Walker(const phylo_walk &w, int4 *shared)
        : walk(w), column(blockIdx.x * block_threads + threadIdx.x),
          own_piece(column / gpu::warp_lanes * gpu::warp_lanes * pieces + column % gpu::warp_lanes),
          vectors(static_cast<int4 *>(w.messages) + blockIdx.y * w.tip_stride / 4 * pieces),
          stack(shared + threadIdx.x),
          codes(reinterpret_cast<const uint16_t *>(w.codes) + w.first + column) {}

    __device__ int clamped(int s) const {
        return min(max(s, 0), walk.steps - 1);
    }

    __device__ Directions directions(int s, int way) const {
        gpu::prefetch_to_l2(codes + clamped(s + way * codes_ahead) * walk.padded_patterns);
        const int2 places = __ldg(reinterpret_cast<const int2 *>(walk.places + clamped(s)));
        return {{places.x, places.y}, __ldg(codes + clamped(s) * walk.padded_patterns)};
    }

    __device__ Matrix<Real> matrix(int s) const {
        return Matrix<Real>::load(walk.matrices, blockIdx.y * walk.steps + clamped(s));
    }

    // A table's row is contiguous. The messages of a tile are interleaved piece by piece.
    __device__ int4 *address(int place, int code) const {
        return vectors + (place < 0 ? int64_t{~place + code % PHYLO_MOST_CLASSES} * pieces
                                    : int64_t{place} * pieces + own_piece);
    }

    __device__ Four<Real> message(int place, int code) const {
        return Four<Real>::load(address(place, code), place < 0 ? 1 : gpu::warp_lanes);
    }

    __device__ void keep(int place, int code, const Four<Real> &message) const {
        if (place >= 0 || code >= PHYLO_FIRST_OF_CLASS)
            message.store(address(place, code), place < 0 ? 1 : gpu::warp_lanes);
    }

    // Whole messages lie in the order of the upward pass. The earliest come after the tables.
    __device__ void prefetch_before(int place) const {
        const int64_t earlier = place - messages_ahead * walk.capacity;
        if (earlier >= 0)
            gpu::prefetch_to_l2(vectors + (earlier + column) * pieces);
    }

    __device__ Four<Real> pop(int slot) const {
        return Four<Real>::load(stack + slot * pieces * block_threads, block_threads);
    }

    __device__ void push(int slot, const Four<Real> &vector) const {
        vector.store(stack + slot * pieces * block_threads, block_threads);
    }
};

template <class Real>
__global__ void __launch_bounds__(block_threads) walk_up(const __grid_constant__ phylo_walk walk) {
    extern __shared__ int4 shared[];
    gpu::follow_previous_kernel();
    const Walker<Real> w(walk, shared);
    if (w.column >= walk.columns)
        return;
    Directions here = w.directions(0, 1), next = w.directions(1, 1);
    phylo_step step = load_step(walk, 0), next_step = load_step(walk, w.clamped(1));
    Matrix<Real> matrix = w.matrix(0);
    Four<Real> near = w.message(here.places.near, here.near_code());
    Four<Real> far = w.message(here.places.far, here.far_code()), message{};
    int exponent = 0;
    for (int s = 0; s < walk.steps; s++) {
        if (step.near >= walk.taxa)
            near = message;
        if (step.far >= walk.taxa)
            far = w.pop(step.far_slot);
        if (walk.gradient && step.near >= walk.taxa)
            w.keep(here.places.near, here.near_code(), near);
        if (walk.gradient && step.far >= walk.taxa)
            w.keep(here.places.far, here.far_code(), far);
        Four<Real> product = near * far;
        if (next_step.near < walk.taxa)
            near = w.message(next.places.near, next.near_code());
        if (next_step.far < walk.taxa)
            far = w.message(next.places.far, next.far_code());
        const int own_slot = step.own_slot;
        here = next, step = next_step;
        next = w.directions(s + 2, 1), next_step = load_step(walk, w.clamped(s + 2));
        exponent += product.rescale();
        message = matrix.times(product);
        matrix = w.matrix(s + 1);
        if (own_slot >= 0)
            w.push(own_slot, message);
    }
    walk.roots[blockIdx.y * walk.capacity + w.column] = message.at[0];
    walk.exponents[blockIdx.y * walk.capacity + w.column] = exponent;
}

template <class Real>
__global__ void __launch_bounds__(block_threads)
    walk_down(const __grid_constant__ phylo_walk walk) {
    extern __shared__ int4 shared[];
    gpu::follow_previous_kernel();
    const Walker<Real> w(walk, shared);
    if (w.column >= walk.columns)
        return;
    const Partials partials(walk, w.column / PHYLO_THREAD_TILE, PHYLO_THREAD_TILE);
    const double weight = walk.roots[blockIdx.y * walk.capacity + w.column];
    const auto rates = Matrix<Real>::load(walk.rate_matrices, blockIdx.y);
    Directions next = w.directions(walk.steps - 1, -1);
    Matrix<Real> matrix = w.matrix(walk.steps - 1);
    Four<Real> next_near = w.message(next.places.near, next.near_code());
    Four<Real> next_far = w.message(next.places.far, next.far_code()), u{{1, 0, 0, 0}};
    next = w.directions(walk.steps - 2, -1);
    phylo_step next_step = load_step(walk, walk.steps - 1);
    for (int s = walk.steps - 1; s >= 0; s--) {
        const phylo_step step = next_step;
        const Four<Real> near = next_near, far = next_far;
        next_near = w.message(next.places.near, next.near_code());
        next_far = w.message(next.places.far, next.far_code());
        w.prefetch_before(next.places.near);
        w.prefetch_before(next.places.far);
        next = w.directions(s - 2, -1), next_step = load_step(walk, w.clamped(s - 1));
        if (step.own_slot >= 0)
            u = w.pop(step.own_slot);
        Four<Real> q = matrix.transposed_times(u);
        matrix = w.matrix(s - 1);
        q.rescale();
        u = q * far;
        const Four<Real> far_u = q * near;
        if (step.far_slot >= 0)
            w.push(step.far_slot, far_u);
        const double factor = term_factor(weight, u.dot(near));
        const double near_term = factor * u.dot(rates.times(near));
        const double far_term = factor * far_u.dot(rates.times(far));
        partials.put(step.near, near_term, step.far, far_term);
        if (walk.terms) {
            keep_term(walk, step.near, w.column, near_term);
            keep_term(walk, step.far, w.column, far_term);
        }
    }
}

template <class Real>
tb_status launch_pass(const tb_context *context, const phylo_walk &walk, bool downward) {
    const dim3 blocks(gpu::blocks_for(walk.columns, block_threads), walk.categories);
    return gpu::launch({context->stream, blocks, block_threads, true,
                        walk.slots * block_threads * sizeof(Four<Real>)},
                       downward ? walk_down<Real> : walk_up<Real>, walk);
}

} // namespace

tb_status phylo_launch_threads(const tb_context *context, const phylo_walk *walk, bool downward) {
    return walk->single ? launch_pass<float>(context, *walk, downward)
                        : launch_pass<double>(context, *walk, downward);
}
