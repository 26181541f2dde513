// The operands of a tile's product on their way to the tensor cores, 32 terms of the sum at a time.
// A tile has SIDE rows and SIDE columns. One operand goes to registers, where each warp has 16
// places of the side, and the other is shared. Each way of storing a step spreads every access
// over all banks.
#pragma once

#include "gpu/circuit/packed.cuh"
#include "gpu/runtime/warpgroup.cuh"

namespace circuit {

constexpr int band = CIRCUIT_BAND, warp_places = 16;

template <int SIDE>
constexpr int tile_threads = SIDE / warp_places *gpu::warp_lanes;

// A tile's side within a matrix: bands that start at first + offsets[b].
template <int SIDE>
struct Side {
    static constexpr int bands = SIDE / band;
    int first, offsets[bands];

    __device__ static Side from(int first) {
        Side side{first, {}};
        UNROLL
        for (int b = 0; b < bands; b++)
            side.offsets[b] = b * band;
        return side;
    }

    // The bands that it lacks lie beyond the matrix.
    __device__ static Side of_rows(const circuit_tile &tile) {
        Side side{};
        UNROLL
        for (int b = 0; b < bands; b++)
            side.offsets[b] = b < tile.bands ? tile.first_rows[b] : tile.rows;
        return side;
    }

    // Where its place x is in the matrix. An index, or even a choice, would take the whole product
    // out of registers.
    __device__ int at(int x) const {
        int offset = 0;
        UNROLL
        for (int b = 0; b < bands; b++)
            offset += (b == x / band) * offsets[b];
        return first + offset + x % band;
    }
};

// A matrix in global memory, whose rows either go ALONG the sum or across it.
template <class Stored, bool ALONG>
struct Source {
    const Stored *matrix;
    int rows, columns;

    // Copies the terms from `start` on, with neighbouring threads in a row for so many BANDS. What
    // is beyond the matrix, or in a band without its bit in `present`, becomes zeros. `place` says
    // where a run goes, from its place in the side and its term. Bands that the threads take at
    // once must be neighbours.
    template <int BANDS, int SIDE, class Place>
    __device__ __forceinline__ void start_copying(int start, const Side<SIDE> &side,
                                                  unsigned present, Place place) const {
        constexpr int run = 16 / sizeof(Stored), row_runs = BANDS * band / run,
                      at_once = tile_threads<SIDE> / row_runs,
                      bands_at_once = at_once > band ? at_once / band : BANDS;
        const int own_row = threadIdx.x / row_runs, own_column = threadIdx.x % row_runs * run;
        const int row = (ALONG ? side.first : start) + own_row,
                  column = (ALONG ? start : side.first) + own_column;
        const Stored *own = gpu::pinned(matrix + int64_t{row} * columns + column);
        UNROLL
        for (int b = 0; b < side.bands; b += bands_at_once) {
            UNROLL
            for (int i = 0; i < band; i += at_once) {
                const int down = i + (ALONG ? side.offsets[b] : 0),
                          right = ALONG ? 0 : side.offsets[b];
                gpu::start_copy<16>(ALONG ? place(b * band + i + own_row, own_column)
                                          : place(b * band + own_column, i + own_row),
                                    own + int64_t{down} * columns + right,
                                    (present >> b & 1) & (down < rows - row) &
                                        (right < columns - column));
            }
        }
    }
};

// A step of floats whose rows go along the sum. It can be the shared operand as it is.
template <int SIDE>
struct FloatsAlong {
    using From = Source<float, true>;
    gpu::SharedEight eights[SIDE / 8];

    __device__ float *at(int x, int term) {
        return reinterpret_cast<float *>(eights) + x * band + gpu::SharedEight::place(x, term);
    }

    // A warp's places from x on, and eight terms.
    __device__ float4 fragment(int x, int term) {
        const int lane = threadIdx.x % gpu::warp_lanes;
        return gpu::load_fragment(at(x + lane % warp_places, term + lane / warp_places * 4));
    }

    __device__ __forceinline__ void start_copying(const From &from, int start,
                                                  const Side<SIDE> &side, unsigned present = ~0u) {
        from.template start_copying<1>(start, side, present,
                                       [&](int x, int term) { return at(x, term); });
    }
};

template <int SIDE>
struct alignas(16) FloatsAcross {
    using From = Source<float, false>;
    float cells[SIDE / band][band][band];

    __device__ float *at(int x, int term) {
        return &cells[x / band][term][x % band ^ term % 4 * 8];
    }

    __device__ float4 fragment(int x, int term) {
        x += threadIdx.x % gpu::warp_lanes / 4;
        term += threadIdx.x % 4;
        return {*at(x, term), *at(x + 8, term), *at(x, term + 4), *at(x + 8, term + 4)};
    }

    __device__ __forceinline__ void start_copying(const From &from, int start,
                                                  const Side<SIDE> &side, unsigned present = ~0u) {
        from.template start_copying<1>(start, side, present,
                                       [&](int x, int term) { return at(x, term); });
    }
};

// Packed steps are unpacked into a shared operand, eight numbers at a time.
using PackedEight = Run<PackedQuad, 2>;

template <int SIDE>
struct PackedAlong {
    using From = Source<uint16_t, true>;
    PackedEight runs[SIDE * band / 8];

    __device__ __forceinline__ void start_copying(const From &from, int start,
                                                  const Side<SIDE> &side, unsigned present = ~0u) {
        from.template start_copying<1>(
            start, side, present, [&](int x, int term) { return &runs[(x * band + term) / 8]; });
    }

    __device__ __forceinline__ void unpack(FloatsAlong<SIDE> &to) const {
        constexpr int threads = tile_threads<SIDE>, each = SIDE * band / 8 / threads;
        PackedEight own[each];
        UNROLL
        for (int i = 0; i < each; i++)
            own[i] = runs[i * threads + threadIdx.x];
        UNROLL
        for (int i = 0; i < 2 * each; i++)
            Quad::of(
                to.at(i / 2 * (threads / 4) + threadIdx.x / 4, threadIdx.x % 4 * 8 + i % 2 * 4)) =
                unpack_shrunk<false>(own[i / 2].at[i % 2]);
    }
};

// Its side must be in one piece.
template <int SIDE>
struct PackedAcross {
    using From = Source<uint16_t, false>;
    PackedEight runs[band][SIDE / 8];

    __device__ PackedEight *at(int x, int term) {
        return &runs[term][x / 8 ^ term / 4];
    }

    __device__ __forceinline__ void start_copying(const From &from, int start,
                                                  const Side<SIDE> &side, unsigned present = ~0u) {
        from.template start_copying<SIDE / band>(start, side, present,
                                                 [&](int x, int term) { return at(x, term); });
    }

    // A thread turns four terms of four places round.
    __device__ __forceinline__ void unpack(FloatsAlong<SIDE> &to) {
        const int x = threadIdx.x / 8 * 4, term = threadIdx.x % 8 * 4;
        Quad quads[4];
        UNROLL
        for (int k = 0; k < 4; k++)
            quads[k] = unpack_shrunk<false>(PackedQuad{at(x, term + k)->at[x / 4 % 2]});
        UNROLL
        for (int i = 0; i < 4; i++)
            Quad::of(to.at(x + i, term)) = {
                {quads[0].at[i], quads[1].at[i], quads[2].at[i], quads[3].at[i]}};
    }
};

} // namespace circuit
