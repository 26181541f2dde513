// The second kernel of piece_walk.h. A block takes 32 columns of one category, and its warps take
// the pieces in turns.
#include <algorithm>

#include "gpu/phylo/piece_walker.cuh"

namespace {

using namespace phylo;

// As many as leave each thread the registers for a matrix.
template <int N>
constexpr int max_warps = N == 4 ? 16 : 8;

// The block's own vector for each piece: its message, and on the way down the u above it. They are
// in shared memory if they fit, and otherwise where that u belongs.
template <class Real, int N>
struct Board {
    using Vector = SmallVector<Real, N>;
    Two<Real> *first;
    uint64_t stride;

    __device__ Vector get(int piece) const {
        return piece < 0 ? Vector::all(1)
                         : Vector::load(first + piece * Vector::words * stride, stride);
    }
    __device__ void put(int piece, const Vector &vector) const {
        vector.store(first + piece * Vector::words * stride, stride);
    }
};

// A piece's matrix, and what it links.
template <class Real, int N>
struct Link {
    using Vector = SmallVector<Real, N>;
    int number, inputs[2], level;
    SmallMatrix<Real, N> map;
    int exponents[N];

    __device__ void load_map(const PieceBuffers<Real, N> &buffers) {
        const uint64_t stride = buffers.capacity;
        map = SmallMatrix<Real, N>::load(buffers.map(number), stride);
        UNROLL
        for (int t = 0; t < N; t++)
            exponents[t] = buffers.map_exponents(number)[t * stride];
    }

    // Returns the exponent that it took out.
    __device__ int pass_up(const PieceBuffers<Real, N> &buffers,
                           const Board<Real, N> &board) const {
        Vector p = board.get(inputs[0]) * board.get(inputs[1]);
        const int exponent = p.rescale(exponents);
        const Vector message = map.times(p);
        board.put(number, message);
        message.store(buffers.message(number), buffers.capacity);
        return exponent;
    }

    __device__ void pass_down(const PieceBuffers<Real, N> &buffers,
                              const Board<Real, N> &board) const {
        const Vector first = board.get(inputs[0]), second = board.get(inputs[1]);
        Vector q = map.transposed_times(board.get(number));
        q.rescale(exponents);
        const auto hand_down = [&](int input, Vector u) {
            u.rescale();
            board.put(input, u);
            u.store(buffers.above(input), buffers.capacity);
        };
        hand_down(inputs[0], q * second);
        if (inputs[1] >= 0)
            hand_down(inputs[1], q * first);
    }
};

// Up (1) or down (-1). A warp loads its next matrix while others work on the levels before that,
// and the description of the piece after it. `start` runs while the first is on its way.
template <int WAY, class Real, int N, class Start, class Pass>
__device__ void link_levels(const PieceBuffers<Real, N> &buffers, Start start, Pass pass) {
    const phylo_pieces &pieces = buffers.all.pieces;
    const int stride = WAY * int(blockDim.y);
    const auto describe = [&](int number) {
        const bool exists = number >= pieces.leaves && number < pieces.count;
        return exists ? __ldg(reinterpret_cast<const int4 *>(pieces.piece + number)) : int4{};
    };
    Link<Real, N> link;
    link.number = (WAY > 0 ? pieces.leaves : pieces.count - 1) + WAY * int(threadIdx.y) - stride;
    int4 next = describe(link.number + stride);
    const auto move_on = [&] {
        link.number += stride;
        link.inputs[0] = next.x;
        link.inputs[1] = next.y;
        link.level = next.z;
        next = describe(link.number + stride);
        if (link.level > 0)
            link.load_map(buffers);
    };
    move_on();
    start();
    __syncthreads();
    bool is_done = false;
    for (int i = 1; i < pieces.levels; i++) {
        const int level = WAY > 0 ? i : pieces.levels - i;
        do {
            if (is_done)
                move_on();
            is_done = link.level == level;
            if (is_done)
                pass(link);
        } while (is_done && next.z == level);
        __syncthreads();
    }
}

// The way down needs no weights, since every piece scales its own u.
template <class Real, int N>
__global__ void __launch_bounds__(max_warps<N> *gpu::warp_lanes)
    link_pieces(const __grid_constant__ phylo_walk walk,
                const __grid_constant__ phylo_piece_walk all, bool board_is_shared) {
    using Vector = SmallVector<Real, N>;
    extern __shared__ int4 shared[];
    auto *exponents = reinterpret_cast<int(*)[gpu::warp_lanes]>(shared); // [warp]
    const PieceBuffers<Real, N> buffers{all, unsigned(walk.capacity),
                                        unsigned(gpu::thread_in_grid())};
    Board<Real, N> board{buffers.above(0), buffers.capacity};
    if (board_is_shared)
        board = {reinterpret_cast<Two<Real> *>(exponents + blockDim.y) + threadIdx.x,
                 gpu::warp_lanes};
    const int root = all.pieces.count - 1;
    int exponent = 0;
    const auto take_leaves = [&] {
#pragma unroll 2
        for (int leaf = threadIdx.y; leaf < all.pieces.leaves; leaf += blockDim.y) {
            exponent += buffers.exponent(leaf);
            board.put(leaf, Vector::load(buffers.message(leaf), buffers.capacity));
        }
    };
    gpu::follow_previous_kernel();
    link_levels<1>(buffers, take_leaves,
                   [&](const auto &link) { exponent += link.pass_up(buffers, board); });
    exponents[threadIdx.y][threadIdx.x] = exponent;
    __syncthreads();
    if (threadIdx.y == 0) {
        const int64_t at = blockIdx.y * walk.capacity + buffers.column;
        for (unsigned warp = 1; warp < blockDim.y; warp++)
            exponent += exponents[warp][threadIdx.x];
        walk.roots[at] = board.get(root).at[0];
        walk.exponents[at] = exponent;
    }
    const auto start_at_root = [&] {
        if (threadIdx.y == 0) {
            board.put(root, Vector::unit(0));
            Vector::unit(0).store(buffers.above(root), buffers.capacity);
        }
    };
    if (walk.gradient)
        link_levels<-1>(buffers, start_at_root,
                        [&](const auto &link) { link.pass_down(buffers, board); });
}

// The blocks get the warps and the shared memory with which all of them still fit the card.
template <class Real, int N>
tb_status launch_links(const tb_context *context, const phylo_walk &walk,
                       const phylo_piece_walk &all) {
    const gpu_description *card = gpu_opened();
    const dim3 blocks(walk.columns / gpu::warp_lanes, walk.categories);
    const unsigned crowd = gpu::blocks_for(int64_t{blocks.x} * blocks.y, card->multiprocessors);
    const dim3 threads(gpu::warp_lanes, std::max(1u, max_warps<N> / crowd));
    const size_t room = card->compute_capability == 90 ? 200 << 10 : 90 << 10;
    const size_t bytes = all.pieces.count * sizeof(SmallVector<Real, N>) * gpu::warp_lanes;
    const size_t bytes_of_exponents = threads.x * threads.y * sizeof(int);
    const bool fits = bytes * crowd <= room;
    return gpu::launch(
        {context->stream, blocks, threads, true, bytes_of_exponents + (fits ? bytes : 0)},
        link_pieces<Real, N>, walk, all, fits);
}

} // namespace

tb_status phylo_launch_links(const tb_context *context, const phylo_walk *walk,
                             const phylo_piece_walk *pieces) {
    return with_small_vector(walk->single, pieces->padded_states, [&](auto real, auto states) {
        return launch_links<decltype(real), decltype(states)::value>(context, *walk, *pieces);
    });
}
