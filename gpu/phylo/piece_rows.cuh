// The vectors that the kernels of piece_walk.h hand each other.
#pragma once

#include "gpu/phylo/piece_walk.h"
#include "gpu/phylo/small_vector.cuh"

namespace phylo {

// Those of one category.
template <class Real, int N>
struct PieceRows {
    using Vector = SmallVector<Real, N>;
    const phylo_walk &walk;
    const phylo_piece_walk &all;
    unsigned category;

    __device__ uint64_t place(unsigned row) const {
        return uint64_t{row} * unsigned(walk.categories) + category;
    }

    __device__ Two<Real> *words(int row) const {
        return static_cast<Two<Real> *>(walk.vectors) + place(row) * Vector::words;
    }

    __device__ Vector get(int row) const {
        return Vector::load(words(row));
    }

    __device__ void put(int row, const Vector &vector) const {
        vector.store(words(row));
    }

    __device__ int32_t &exponent(int row) const {
        return walk.exponents[place(row)];
    }

    // The row of a piece's u, whose overlap with its message is the same in all of a class.
    __device__ int above(int piece, int column) const {
        return (all.contraction.vectors + 2 * piece) * walk.columns + column;
    }

    __device__ int inputs(int piece, int column) const {
        return above(piece, column) + walk.columns;
    }
};

} // namespace phylo
