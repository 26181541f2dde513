// How a thread of the walks over pieces finds its data.
#pragma once

#include "gpu/phylo/piece_walk.h"
#include "gpu/phylo/small_vector.cuh"
#include "gpu/runtime/staging.cuh"

namespace phylo {

// What the pieces hand each other, for one column and category.
template <class Real, int N>
struct PieceBuffers {
    using Vector = SmallVector<Real, N>;
    const phylo_piece_walk &all;
    unsigned capacity, column;

    __device__ uint64_t place(unsigned piece, unsigned rows) const {
        return uint64_t{(blockIdx.y * all.pieces.count + piece) * rows} * capacity + column;
    }
    __device__ uint64_t map_place(unsigned piece, unsigned rows) const {
        const unsigned maps = all.pieces.count - all.pieces.leaves;
        return uint64_t{blockIdx.y * maps + piece - all.pieces.leaves} * rows * capacity + column;
    }

    __device__ Two<Real> *message(int piece) const {
        return static_cast<Two<Real> *>(all.messages) + place(piece, Vector::words);
    }
    __device__ Two<Real> *above(int piece) const {
        return static_cast<Two<Real> *>(all.above) + place(piece, Vector::words);
    }
    __device__ int32_t &exponent(int leaf) const {
        return all.exponents[place(leaf, 1)];
    }
    __device__ Two<Real> *map(int piece) const {
        return static_cast<Two<Real> *>(all.maps) + map_place(piece, N * Vector::words);
    }
    __device__ int32_t *map_exponents(int piece) const {
        return all.map_exponents + map_place(piece, N);
    }
};

// A block has one piece, and all that it needs in shared memory. Places are offsets there, in
// bytes.
template <class Real, int N>
struct PieceWalker {
    using Vector = SmallVector<Real, N>;
    using Matrix = SmallMatrix<Real, N>;
    static constexpr int threads = PHYLO_BLOCK_COLUMNS;
    static constexpr unsigned vectors_bytes = threads * sizeof(Vector); // Of one step.

    struct Children {
        Vector near, far;
    };

    char *shared;
    const phylo_piece_memory &memory;
    int number; // Those with inputs take longest, and go first.
    phylo_piece piece;
    PieceBuffers<Real, N> buffers;
    unsigned own_place; // Of the first step's vector.

    __device__ PieceWalker(const phylo_walk &walk, const phylo_piece_walk &all, void *start)
        : shared(static_cast<char *>(start)), memory(all.memory),
          number(all.pieces.count - 1 - blockIdx.x),
          piece(all.pieces.piece[number]), buffers{all, unsigned(walk.capacity),
                                                   blockIdx.z * threads + threadIdx.x},
          own_place(phylo_piece_place(N, sizeof(Real), 0, threadIdx.x)) {}

    // Waits for the previous kernel, and starts to copy what the block reads.
    __device__ gpu::Stager stage(const phylo_walk &walk) const {
        const int64_t category = table_category(walk, blockIdx.z * threads);
        const int64_t block = walk.first / threads + blockIdx.z;
        if (threadIdx.x < N)
            at<Real>(memory.ones)[threadIdx.x] = 1;
        const gpu::Stager stager(at<uint64_t>(memory.barrier));
        stager.copy(shared + memory.codes,
                    walk.codes +
                        (block * walk.steps + piece.first_step) * threads * sizeof(uint32_t),
                    piece.steps * threads * sizeof(uint32_t));
        stager.copy(shared + memory.rates,
                    static_cast<const Matrix *>(walk.rate_matrices) + category, sizeof(Matrix));
        gpu::follow_previous_kernel();
        stager.copy(shared + memory.matrices,
                    static_cast<const Matrix *>(walk.matrices) +
                        category * (walk.taxa + walk.steps) + piece.first_matrix,
                    (piece.tips + piece.steps) * sizeof(Matrix));
        return stager;
    }

    template <class T>
    __device__ T *at(unsigned place) const {
        return reinterpret_cast<T *>(shared + place);
    }

    // A step before the first or after the last gives any code.
    __device__ uint32_t codes(int s) const {
        return at<uint32_t>(memory.codes)[s * threads + int(threadIdx.x)];
    }

    __device__ Matrix matrix(int s) const {
        return Matrix::load(at<Two<Real>>(memory.matrices + (piece.tips + s) * sizeof(Matrix)));
    }

    __device__ unsigned place_of(int s) const {
        return own_place + s * vectors_bytes;
    }

    __device__ Two<Real> &word(unsigned place, int i) const {
        const unsigned offset = i * sizeof(Two<Real>);
        return *at<Two<Real>>(N == 6 ? place + offset : place ^ offset);
    }

    __device__ Vector vector(unsigned place) const {
        Vector found;
        UNROLL
        for (int i = 0; i < Vector::words; i++)
            found.set_word(i, word(place, i));
        return found;
    }

    __device__ void keep(unsigned place, const Vector &vector) const {
        UNROLL
        for (int i = 0; i < Vector::words; i++)
            word(place, i) = vector.word(i);
    }

    // For a code of either kind.
    __device__ Vector any_child(unsigned code) const {
        if (code % 2 == 0)
            return vector(code);
        const unsigned first = memory.matrices + code % 256 / 2 * sizeof(Matrix);
        Vector sum = Vector::all(0);
#pragma unroll 1
        for (unsigned allowed = code >> 8; allowed; allowed &= allowed - 1)
            sum.add(vector(first + (__ffs(allowed) - 1) * sizeof(Vector)), 1);
        return sum;
    }

    __device__ Children children(uint32_t both) const {
        if (both & 0x10001)
            return {any_child(both & 0xffff), any_child(both >> 16)};
        return {vector(both & 0xffff), vector(both >> 16)};
    }

    // Takes the steps before `end`, and returns the last one's message.
    __device__ Vector walk_up(int end, int &exponent) const {
        Vector message = Vector::all(1);
        uint32_t next = codes(0);
        for (int s = 0; s < end; s++) {
            const Matrix own = matrix(s);
            Vector far;
            if (next & 0x10001) {
                message = any_child(next & 0xffff);
                far = any_child(next >> 16);
            } else {
                if ((next & 0xffff) != place_of(s - 1))
                    message = vector(next & 0xffff);
                far = vector(next >> 16);
            }
            next = codes(s + 1);
            message = own.rescaled_times(message * far, exponent);
            keep(place_of(s), message);
        }
        return message;
    }
};

} // namespace phylo
