// How a lane of a piece's task finds its data.
#pragma once

#include "gpu/phylo/piece_rows.cuh"
#include "gpu/runtime/staging.cuh"

namespace phylo {

// A block is one warp, with all that it needs in shared memory. Places are offsets there, in bytes.
template <class Real, int N>
struct PieceWalker {
    using Vector = SmallVector<Real, N>;
    using Matrix = SmallMatrix<Real, N>;
    static constexpr unsigned vectors_bytes = PHYLO_TASK_ITEMS * sizeof(Vector); // Of one step.

    struct Children {
        Vector near, far;
    };

    char *shared;
    const phylo_piece_memory &memory;
    PieceRows<Real, N> rows;
    phylo_piece_task task;
    unsigned own_place; // Of the first step's vector.
    gpu::Stager stager;

    // Waits for its lines, and starts to copy the matrices once the previous kernel is done.
    __device__ PieceWalker(const phylo_walk &walk, const phylo_piece_walk &all,
                           const phylo_piece_tasks &tasks, void *start)
        : shared(static_cast<char *>(start)),
          memory(all.memory), rows{walk, all, blockIdx.x % walk.categories},
          task(tasks.task[blockIdx.x / walk.categories]),
          own_place(phylo_piece_place(N, sizeof(Real), 0, threadIdx.x)),
          stager(at<uint64_t>(memory.barrier)) {
        const int64_t category = task.first_category + rows.category;
        if (threadIdx.x < N)
            at<Real>(memory.ones)[threadIdx.x] = 1;
        stager.copy(shared + memory.lines, tasks.line + task.first_line,
                    task.lines * sizeof(phylo_line));
        stager.copy(shared + memory.rates,
                    static_cast<const Matrix *>(walk.rate_matrices) + category, sizeof(Matrix));
        stager.finish();
        gpu::follow_previous_kernel();
        stager.copy(shared + memory.matrices,
                    static_cast<const Matrix *>(walk.matrices) + category * (walk.edges + 1) +
                        task.piece.first_matrix,
                    (task.piece.tips + task.piece.steps) * sizeof(Matrix));
    }

    template <class T>
    __device__ T *at(unsigned place) const {
        return reinterpret_cast<T *>(shared + place);
    }

    // A step before the first or after the last gives any code.
    __device__ uint32_t codes(int s) const {
        return at<uint32_t>(memory.lines)[s * PHYLO_TASK_ITEMS + int(threadIdx.x)];
    }

    // A column, or -1.
    __device__ int member(int m, int item) const {
        return at<phylo_line>(memory.lines)[task.piece.steps + m].of[item];
    }

    __device__ Matrix matrix(int s) const {
        return Matrix::load(
            at<Two<Real>>(memory.matrices + (task.piece.tips + s) * sizeof(Matrix)));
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
