// How a warp of the sliced walks finds its data. It has 16 of the states, which are two pairs of
// groups (fragments.cuh), for every tile of its block.
#pragma once

#include "gpu/phylo/fragments.cuh"

namespace phylo {

constexpr int slice_pairs = 2;

// A warp's part of one tile's vector.
struct Slice {
    Pair pair[slice_pairs];

    __device__ Slice operator*(const Slice &b) const {
        return {{pair[0] * b.pair[0], pair[1] * b.pair[1]}};
    }

    __device__ Dots dot(const Slice &b) const {
        Dots dots;
        UNROLL
        for (int n = 0; n < slice_pairs; n++)
            dots.add(pair[n], b.pair[n], true);
        return dots;
    }

    __device__ void scale(double first, double second) {
        UNROLL
        for (Pair &own : pair)
            own = own * Pair{{first, first, second, second}};
    }
};

// A slice in memory: its first two numbers in each column, and how far the next are.
template <class Stored>
struct SlicePlace {
    using Two = std::conditional_t<sizeof(Stored) == 8, double2, float2>;
    Two *columns[2];
    int stride;

    // Of a vector that is [pair][column][lane][group].
    __device__ static SlicePlace within(Stored *vector) {
        constexpr int stride = 2 * gpu::warp_lanes;
        Two *own = reinterpret_cast<Two *>(vector) +
                   threadIdx.x / gpu::warp_lanes * slice_pairs * stride +
                   threadIdx.x % gpu::warp_lanes;
        return {{own, own + gpu::warp_lanes}, stride};
    }

    __device__ Slice load() const {
        Slice slice;
        UNROLL
        for (int n = 0; n < slice_pairs; n++) {
            const Two first = columns[0][n * stride], second = columns[1][n * stride];
            slice.pair[n] = {{first.x, first.y, second.x, second.y}};
        }
        return slice;
    }

    __device__ void store(const Slice &slice) const {
        UNROLL
        for (int n = 0; n < slice_pairs; n++) {
            const double(&at)[4] = slice.pair[n].at;
            columns[0][n * stride] = {Stored(at[0]), Stored(at[1])};
            columns[1][n * stride] = {Stored(at[2]), Stored(at[3])};
        }
    }

    __device__ void prefetch() const {
        gpu::prefetch_to_l2(columns[0] + threadIdx.x % 2 * stride);
        gpu::prefetch_to_l2(columns[1] + threadIdx.x % 2 * stride);
    }
};

// A step, with the near and far symbols of both columns in each tile.
template <int TILES>
struct SlicedStep {
    phylo_step step;
    int near_slot;
    unsigned codes[TILES];
};

// The rows of the matrices come straight from L2 into registers, DEPTH pairs ahead of their use and
// on into the next product. With 0 GROUPS, their number is known only at run time.
template <int GROUPS, int TILES, int DEPTH, class Stored>
struct SliceWalker {
    static constexpr int columns = TILES * PHYLO_TENSOR_TILE;
    const phylo_walk &walk;
    Segment segment;
    int pairs, vector_entries, category; // The last among the tables'.
    int64_t first_column;
    double *shared; // Two vectors for each tile, and then the kernel's own.
    double2 ahead[DEPTH][slice_pairs];

    __device__ SliceWalker(const phylo_walk &w, void *memory)
        : walk(w), segment(w), pairs((GROUPS ? GROUPS : w.groups) / 2),
          vector_entries(pairs * 8 * PHYLO_TENSOR_TILE),
          first_column(int64_t{blockIdx.x} * columns), shared(static_cast<double *>(memory)) {
        category = table_category(w, first_column);
    }

    // Within the block, the first of this lane's two in a tile.
    __device__ static int column(int tile) {
        return tile * PHYLO_TENSOR_TILE + threadIdx.x % gpu::warp_lanes / 4 * 2;
    }

    // Beyond the segment, it is the nearest step again.
    __device__ int within_segment(int s) const {
        return min(max(s, segment.first), segment.end - 1);
    }

    __device__ SlicedStep<TILES> step(int s) const {
        s = within_segment(s);
        SlicedStep<TILES> found{load_step(walk, s), __ldg(walk.near_slots + s), {}};
        const uint8_t *row =
            walk.codes + 2 * (s * walk.padded_patterns + walk.first + first_column);
        UNROLL
        for (int t = 0; t < TILES; t++)
            found.codes[t] = __ldg(reinterpret_cast<const unsigned *>(row + 2 * column(t)));
        return found;
    }

    // A tip's table has its messages, and then its slopes.
    __device__ SlicePlace<Stored> tip(int taxon, unsigned codes, bool slopes = false) const {
        Stored *table = static_cast<Stored *>(const_cast<void *>(walk.tips)) +
                        category * walk.tip_stride + int64_t{taxon} * walk.tip_entries +
                        (slopes ? walk.tip_entries / 2 : 0);
        auto *own = reinterpret_cast<typename SlicePlace<Stored>::Two *>(table) +
                    threadIdx.x / gpu::warp_lanes * slice_pairs * 4 + threadIdx.x % 4;
        return {{own + (codes & 0xff) * pairs * 4, own + (codes >> 16 & 0xff) * pairs * 4}, 4};
    }

    __device__ SlicePlace<Stored> vector(void *buffer, int index, int tile) const {
        const int64_t first = (int64_t{index} * walk.categories + blockIdx.y) * walk.capacity;
        return SlicePlace<Stored>::within(static_cast<Stored *>(buffer) +
                                          (first + first_column) * 8 * pairs +
                                          tile * vector_entries);
    }

    __device__ SlicePlace<Stored> child(int edge, unsigned codes, int tile) const {
        return edge < walk.taxa ? tip(edge, codes) : vector(walk.messages, edge - walk.taxa, tile);
    }

    // The likelihood alone keeps no messages but those on the stack.
    __device__ SlicePlace<Stored> child_on_way_up(int edge, int slot, unsigned codes,
                                                  int tile) const {
        return edge < walk.taxa || walk.gradient ? child(edge, codes, tile)
                                                 : vector(walk.stack, slot, tile);
    }

    __device__ double *operand(int buffer, int tile) const {
        return shared + (buffer * TILES + tile) * vector_entries;
    }

    __device__ void share(int buffer, int tile, const Slice &slice) const {
        SlicePlace<double>::within(operand(buffer, tile)).store(slice);
    }

    __device__ const double2 *own_rows(const double *matrix) const {
        return reinterpret_cast<const double2 *>(matrix) +
               threadIdx.x / gpu::warp_lanes * slice_pairs * pairs * gpu::warp_lanes +
               threadIdx.x % gpu::warp_lanes;
    }

    __device__ int matrix_entries() const {
        return 2 * pairs * pairs * gpu::warp_lanes;
    }

    __device__ const double2 *matrix(int s, bool downward) const {
        return own_rows(static_cast<const double *>(walk.matrices) + category * walk.matrix_stride +
                        int64_t{within_segment(s)} * walk.matrix_entries +
                        (downward ? matrix_entries() : 0));
    }

    __device__ const double2 *rate_matrix() const {
        return own_rows(static_cast<const double *>(walk.rate_matrices) +
                        int64_t{category} * matrix_entries());
    }

    __device__ void load_ahead(int place, const double2 *from) {
        UNROLL
        for (int n = 0; n < slice_pairs; n++)
            ahead[place][n] = __ldg(from + n * pairs * gpu::warp_lanes);
    }

    // Before the first product.
    __device__ void start_on(const double2 *rows) {
        UNROLL
        for (int j = 0; j < DEPTH; j++)
            load_ahead(j, rows + j * gpu::warp_lanes);
    }

    // Calls `inspect` with each tile, column and two numbers of the operand.
    template <class Inspector>
    __device__ __forceinline__ void multiply(const double2 *rows, const double2 *next_rows,
                                             int buffer, Slice (&out)[TILES], Inspector inspect) {
        const auto *in =
            reinterpret_cast<const double2 *>(operand(buffer, 0)) + threadIdx.x % gpu::warp_lanes;
        UNROLL
        for (Slice &slice : out)
            slice = {};
#pragma unroll 1
        for (int first = 0; first < pairs; first += DEPTH) {
            UNROLL
            for (int j = 0; j < DEPTH; j++) {
                const int k = first + j;
                if (j % 2 == 0 && j > 0 && k >= pairs)
                    break;
                UNROLL
                for (int t = 0; t < TILES; t++) {
                    const double2 *both = in + (t * pairs + k) * 2 * gpu::warp_lanes;
                    const double2 a = both[0], b = both[gpu::warp_lanes];
                    UNROLL
                    for (int n = 0; n < slice_pairs; n++)
                        gpu::mma_16x8x8(out[t].pair[n].at, a.x, b.x, a.y, b.y, ahead[j][n]);
                    inspect(t, 0, a);
                    inspect(t, 1, b);
                }
                load_ahead(j, k + DEPTH < pairs ? rows + (k + DEPTH) * gpu::warp_lanes
                                                : next_rows + j * gpu::warp_lanes);
            }
        }
    }

    // The product with the rescaled operand, whose exponents it adds to these. Every warp sees all
    // of the operand, so they agree without a word.
    __device__ __forceinline__ void multiply_rescaled(const double2 *rows, const double2 *next_rows,
                                                      int buffer, Slice (&out)[TILES],
                                                      int (&exponents)[TILES][2]) {
        int tops[TILES][2] = {};
        multiply(rows, next_rows, buffer, out, [&](int t, int c, double2 two) {
            tops[t][c] = max(tops[t][c], max(leading_bits(two.x), leading_bits(two.y)));
        });
        UNROLL
        for (int t = 0; t < TILES; t++) {
            const Scale<double> first = scale_of_column(tops[t][0]),
                                second = scale_of_column(tops[t][1]);
            out[t].scale(first.factor, second.factor);
            exponents[t][0] += first.exponent;
            exponents[t][1] += second.exponent;
        }
    }
};

} // namespace phylo
