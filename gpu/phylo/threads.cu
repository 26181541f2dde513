// The walks for up to four states and many columns: a thread takes one column and category, with
// its vectors in registers and its stack in shared memory. Both passes load a step ahead of their
// arithmetic.
//
// Memory traffic is the bound, so an edge with few classes of columns (core/phylo/codes.h) keeps a
// message for each class. Every column is still computed.
#include <type_traits>

#include "core/phylo/codes.h"
#include "gpu/phylo/walk.cuh"

namespace {

using namespace phylo;

constexpr int block_threads = PHYLO_BLOCK_COLUMNS, resident_threads = 512;

// How far ahead L2 is asked for codes, in steps, and for messages.
constexpr int codes_ahead = 8, messages_ahead = 2;

template <class Real>
using Piece = std::conditional_t<sizeof(Real) == 8, double2, float4>;

// Four numbers, which move in pieces of 16 bytes.
template <class Real>
struct alignas(16) Four {
    static constexpr int pieces = sizeof(Real) / 4;
    Real at[4];

    __device__ static Four load(const Piece<Real> *from, int stride = 1) {
        const Piece<Real> first = *from;
        if constexpr (pieces == 1) {
            return {{first.x, first.y, first.z, first.w}};
        } else {
            const Piece<Real> second = from[stride];
            return {{first.x, first.y, second.x, second.y}};
        }
    }

    __device__ void store(Piece<Real> *to, int stride) const {
        if constexpr (pieces == 1) {
            *to = {at[0], at[1], at[2], at[3]};
        } else {
            *to = {at[0], at[1]};
            to[stride] = {at[2], at[3]};
        }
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

    __device__ static Matrix load(const Matrix *stored) {
        Matrix matrix;
        UNROLL
        for (int s = 0; s < 4; s++)
            matrix.rows[s] =
                Four<Real>::load(reinterpret_cast<const Piece<Real> *>(stored->rows + s));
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

// What a step's loads depend on.
struct StepCodes {
    phylo_places places;
    unsigned codes;
};

// One thread's view of the buffers, on its way up (1) or down (-1).
template <class Real, int WAY, bool SPLIT>
struct Walker {
    static constexpr int pieces = Four<Real>::pieces;
    const phylo_walk &walk;
    Segment segment;
    unsigned column, own_piece;
    Piece<Real> *vectors, *stack;
    const phylo_places *places; // These three move along, ahead of the arithmetic.
    const uint16_t *codes;
    const Real *entry; // Of the matrix.

    __device__ Walker(const phylo_walk &w, int4 *shared)
        : walk(w), segment(w), column(blockIdx.x * block_threads + threadIdx.x),
          own_piece(column / gpu::warp_lanes * gpu::warp_lanes * pieces + column % gpu::warp_lanes),
          vectors(static_cast<Piece<Real> *>(w.messages) + blockIdx.y * w.tip_stride / 4 * pieces),
          stack(reinterpret_cast<Piece<Real> *>(shared) + threadIdx.x) {
        const int64_t first = WAY > 0 ? segment.first : segment.end - 1;
        places = w.places + first;
        codes = reinterpret_cast<const uint16_t *>(w.codes) + first * w.padded_patterns + w.first +
                column;
        entry = static_cast<const Real *>(w.matrices) +
                (int64_t{blockIdx.y} * w.steps + first) * 16 + threadIdx.x % 16;
    }

    // `left` counts the steps that have not been read yet. Past the end, the last is read again.
    __device__ StepCodes next_codes(int left) {
        const int4 words = __ldg(reinterpret_cast<const int4 *>(places));
        const StepCodes found = {{words.x, words.y, words.z, words.w}, __ldg(codes)};
        if (left > codes_ahead)
            gpu::prefetch_to_l2(codes + WAY * codes_ahead * walk.padded_patterns);
        if (left > 1) {
            places += WAY;
            codes += WAY * walk.padded_patterns;
        }
        return found;
    }

    __device__ Real next_entry(int left) {
        const Real found = __ldg(entry);
        if (left > 1)
            entry += WAY * 16;
        return found;
    }

    // Shared memory broadcasts at twice the rate of L1, whose rate is these kernels' bound.
    __device__ static Matrix<Real> share(Real own_entry) {
        __shared__ Matrix<Real> of_warps[block_threads / gpu::warp_lanes];
        Matrix<Real> *matrix = &of_warps[threadIdx.x / gpu::warp_lanes];
        __syncwarp();
        if (threadIdx.x % gpu::warp_lanes < 16)
            matrix->rows[threadIdx.x / 4 % 4].at[threadIdx.x % 4] = own_entry;
        __syncwarp();
        return Matrix<Real>::load(matrix);
    }

    // A table's row is contiguous. The messages of a tile are interleaved piece by piece.
    __device__ Piece<Real> *address(int place, unsigned code) const {
        const unsigned own = place < 0 ? code % PHYLO_MAX_CLASSES * pieces : own_piece;
        return vectors + ((place & INT32_MAX) * unsigned{pieces} + own);
    }

    __device__ Four<Real> message(int place, unsigned code) const {
        return Four<Real>::load(address(place, code), place < 0 ? 1 : gpu::warp_lanes);
    }

    __device__ void keep(int place, unsigned code, const Four<Real> &message) const {
        if (place >= 0 || code & PHYLO_FIRST_OF_CLASS)
            message.store(address(place, code), place < 0 ? 1 : gpu::warp_lanes);
    }

    // Whole messages lie in the order of the upward pass.
    __device__ void prefetch_before(int place) const {
        const int distance = messages_ahead * static_cast<int>(walk.capacity);
        if (place >= distance)
            gpu::prefetch_to_l2(vectors + (place - distance + column) * pieces);
    }

    __device__ Piece<Real> *handover(int slot) const {
        const int64_t plane = int64_t{slot - walk.slots} * walk.categories + blockIdx.y;
        return static_cast<Piece<Real> *>(walk.stack) + plane * walk.capacity * pieces + own_piece;
    }

    __device__ Four<Real> pop(int slot) const {
        if (SPLIT && slot >= walk.slots)
            return Four<Real>::load(handover(slot), gpu::warp_lanes);
        return Four<Real>::load(stack + slot * pieces * block_threads, block_threads);
    }

    __device__ void push(int slot, const Four<Real> &vector) const {
        if (SPLIT && slot >= walk.slots)
            vector.store(handover(slot), gpu::warp_lanes);
        else
            vector.store(stack + slot * pieces * block_threads, block_threads);
    }
};

// A step that leaves its message on the stack is followed by one that joins two tips.
template <class Real, bool SPLIT>
__global__ void __launch_bounds__(block_threads) walk_up(const __grid_constant__ phylo_walk walk) {
    extern __shared__ int4 shared[];
    Walker<Real, 1, SPLIT> w(walk, shared);
    int left = walk.steps - w.segment.first;
    StepCodes here = w.next_codes(left), next = w.next_codes(left - 1);
    Real entry = w.next_entry(left);
    Four<Real> near = w.message(here.places.near, here.codes);
    Four<Real> far = w.message(here.places.far, here.codes >> 8);
    int exponent = 0;
#pragma unroll 1
    for (; left > walk.steps - w.segment.end; left--) {
        const int own_slot = here.places.own_slot;
        const Matrix<Real> matrix = w.share(entry);
        entry = w.next_entry(left - 1);
        Four<Real> p = near * far;
        here = next;
        next = w.next_codes(left - 2);
        if (own_slot >= 0)
            near = w.message(here.places.near, here.codes);
        far = here.places.far_slot < 0 ? w.message(here.places.far, here.codes >> 8)
                                       : w.pop(here.places.far_slot);
        exponent += p.rescale();
        const Four<Real> message = matrix.times(p);
        if (own_slot >= 0)
            w.push(own_slot, message);
        else
            near = message;
        if (walk.gradient && left > 1 && own_slot < 0)
            w.keep(here.places.near, here.codes, message);
        if (walk.gradient && left > 1 && here.places.far_slot >= 0)
            w.keep(here.places.far, here.codes >> 8, far);
    }
    leave_root(walk, w.column, near.at[0], exponent);
}

template <class Real, bool SPLIT, bool KEEPS_TERMS>
__global__ void __launch_bounds__(block_threads, resident_threads / block_threads)
    walk_down(const __grid_constant__ phylo_walk walk) {
    extern __shared__ int4 shared[];
    Walker<Real, -1, SPLIT> w(walk, shared);
    const Partials partials(walk, w.column / PHYLO_THREAD_TILE, PHYLO_THREAD_TILE);
    const double weight = walk.roots[blockIdx.y * walk.capacity + w.column];
    const auto rates =
        Matrix<Real>::load(static_cast<const Matrix<Real> *>(walk.rate_matrices) + blockIdx.y);
    int left = w.segment.end;
    StepCodes here = w.next_codes(left), next = w.next_codes(left - 1);
    Real entry = w.next_entry(left);
    Four<Real> near = w.message(here.places.near, here.codes);
    Four<Real> far = w.message(here.places.far, here.codes >> 8), u{{1, 0, 0, 0}};
    if (SPLIT && here.places.own_slot >= 0)
        u = w.pop(here.places.own_slot);
    for (; left > w.segment.first; left--) {
        const phylo_step step = load_step(walk, left - 1);
        Four<Real> q = w.share(entry).transposed_times(u);
        entry = w.next_entry(left - 1);
        q.rescale();
        u = q * far;
        const Four<Real> far_u = q * near;
        const Real overlap = u.dot(near), near_slope = u.dot(rates.times(near));
        const Real far_slope = far_u.dot(rates.times(far));
        if (here.places.far_slot >= 0)
            w.push(here.places.far_slot, far_u);
        here = next;
        near = w.message(here.places.near, here.codes);
        far = w.message(here.places.far, here.codes >> 8);
        next = w.next_codes(left - 2);
        w.prefetch_before(here.places.near);
        w.prefetch_before(here.places.far);
        if (here.places.own_slot >= 0)
            u = w.pop(here.places.own_slot);
        const double factor = term_factor(weight, overlap);
        partials.put(step.near, factor * near_slope, step.far, factor * far_slope);
        if constexpr (KEEPS_TERMS) {
            keep_term(walk, step.near, w.column, factor * near_slope);
            keep_term(walk, step.far, w.column, factor * far_slope);
        }
    }
}

template <class Real, bool SPLIT>
tb_status launch_pass(const tb_context *context, const phylo_walk &walk, bool downward) {
    const dim3 blocks(gpu::blocks_for(walk.columns, block_threads), walk.categories,
                      walk.launched_segments);
    const auto down = walk.terms ? walk_down<Real, SPLIT, true> : walk_down<Real, SPLIT, false>;
    return gpu::launch({context->stream, blocks, block_threads, false,
                        walk.slots * block_threads * sizeof(Four<Real>)},
                       downward ? down : walk_up<Real, SPLIT>, walk);
}

template <class Real>
tb_status launch_segments(const tb_context *context, const phylo_walk &walk, bool downward) {
    return walk.segments.count > 1 ? launch_pass<Real, true>(context, walk, downward)
                                   : launch_pass<Real, false>(context, walk, downward);
}

} // namespace

int phylo_resident_thread_columns() {
    return resident_threads;
}

tb_status phylo_launch_threads(const tb_context *context, const phylo_walk *walk, bool downward) {
    return walk->single ? launch_segments<float>(context, *walk, downward)
                        : launch_segments<double>(context, *walk, downward);
}
