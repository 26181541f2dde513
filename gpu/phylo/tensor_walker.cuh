// How a warp of the tensor-core walks finds its data. The warps of a block share each step's
// matrix, which is copied into shared memory during the step before, along with the step and its
// symbols.
#pragma once

#include "gpu/phylo/fragments.cuh"
#include "gpu/runtime/staging.cuh"

namespace phylo {

constexpr int block_columns = PHYLO_BLOCK_COLUMNS,
              block_threads = block_columns / PHYLO_TENSOR_TILE * gpu::warp_lanes;

// As many as leave each thread the registers for its vectors.
constexpr int resident_blocks(int groups) {
    if (groups == 16)
        return 2;
    return groups == 8 ? 3 : 5;
}

template <int GROUPS>
struct Stage {
    static constexpr int entries = Shape<GROUPS>::matrix_entries;
    struct alignas(128) {
        double matrix[entries];
        phylo_step step;
        unsigned codes[block_columns / 2];
    } turns[2];
    uint64_t barrier;
    alignas(128) double rate_matrix[entries]; // Only the downward pass has room for it.
};

// What a warp needs for one step.
struct StepInputs {
    const double *matrix;
    phylo_step step;
    unsigned codes; // The near and far symbols of both columns.
};

// One warp's view of the buffers.
template <int GROUPS, class Stored>
struct Walker {
    using Form = Shape<GROUPS>;
    using Inner = Place<Stored, false>;
    using Tip = Place<Stored, true>;
    const phylo_walk &walk;
    Segment segment;
    Stage<GROUPS> &stage;
    gpu::Stager stager;
    int tile, column, category;      // The last among the tables'.
    Stored *tips, *messages, *stack; // Each at this lane's first number.
    unsigned vector_stride;          // In vectors of one tile.

    // The shuffle tells the compiler that the whole warp has one tile.
    __device__ Walker(const phylo_walk &w, void *shared)
        : walk(w), segment(w), stage(*static_cast<Stage<GROUPS> *>(shared)), stager(&stage.barrier),
          tile(__shfl_sync(~0u, (blockIdx.x * blockDim.x + threadIdx.x) / gpu::warp_lanes, 0)),
          column(tile * PHYLO_TENSOR_TILE + threadIdx.x % gpu::warp_lanes / 4 * 2),
          category(table_category(w, int64_t{blockIdx.x} * block_columns)) {
        const int64_t tiles = w.capacity / PHYLO_TENSOR_TILE;
        const int64_t own =
            (blockIdx.y * tiles + tile) * Form::vector_entries + Inner::lane_offset();
        tips = static_cast<Stored *>(const_cast<void *>(w.tips)) + category * w.tip_stride +
               Tip::lane_offset();
        messages = static_cast<Stored *>(w.messages) + own;
        stack = static_cast<Stored *>(w.stack) + own;
        vector_stride = w.categories * tiles;
    }

    // A tip's table has its messages, and then its slopes.
    __device__ Tip tip(int taxon, unsigned codes, bool slopes = false) const {
        Stored *table = tips + uint64_t{unsigned(taxon)} * unsigned(walk.tip_entries) +
                        (slopes ? walk.tip_entries / 2 : 0);
        const int row = 4 * GROUPS;
        return {{table + (codes & 0xff) * row, table + (codes >> 16 & 0xff) * row}};
    }

    __device__ Inner vector(Stored *buffer, unsigned index) const {
        Stored *start = buffer + uint64_t{index} * vector_stride * Form::vector_entries;
        return {{start, start + 2 * gpu::warp_lanes}};
    }

    __device__ Inner message(int edge) const {
        return vector(messages, edge - walk.taxa);
    }
    __device__ Inner slot(int index) const {
        return vector(stack, index);
    }

    template <bool TIP>
    __device__ auto child(int edge, unsigned codes) const {
        if constexpr (TIP)
            return tip(edge, codes);
        else
            return message(edge);
    }

    __device__ void prefetch(int edge) const {
        constexpr int line = 128 / sizeof(Stored);
        const int lane = threadIdx.x % gpu::warp_lanes;
        UNROLL
        for (int i = 0; i < Form::vector_entries; i += line * gpu::warp_lanes)
            if (edge >= walk.taxa && i + lane * line < Form::vector_entries)
                gpu::prefetch_to_l2(message(edge).columns[0] + i + lane * (line - 2));
    }

    // A step's table has its matrix for the way up, and then for the way down.
    __device__ const double *stored_matrix(int s, bool downward) const {
        return static_cast<const double *>(walk.matrices) + category * walk.matrix_stride +
               int64_t{s} * walk.matrix_entries + (downward ? Form::matrix_entries : 0);
    }

    // Starts to copy the matrix of step s, and the step and symbols of step `described`.
    __device__ void stage_step(int s, int described, bool downward) const {
        if (s < segment.first || s >= segment.end || !gpu::Stager::takes_part())
            return;
        auto &turn = stage.turns[s & 1];

        const int64_t first = int64_t{blockIdx.x} * block_columns;
        stager.copy(turn.matrix, stored_matrix(s, downward), sizeof turn.matrix);
        stager.copy(&turn.step, walk.step + described, sizeof turn.step);
        stager.copy(turn.codes,
                    walk.codes + 2 * (described * walk.padded_patterns + walk.first + first),
                    sizeof turn.codes);
    }

    // After stager.finish().
    __device__ StepInputs inputs(int s) const {
        const auto &turn = stage.turns[s & 1];
        return {turn.matrix, turn.step, turn.codes[threadIdx.x / 4]};
    }

    __device__ const double *stage_rate_matrix() const {
        const double *stored = static_cast<const double *>(walk.rate_matrices) +
                               int64_t{category} * Form::matrix_entries;
        stager.copy(stage.rate_matrix, stored, sizeof stage.rate_matrix);
        return stage.rate_matrix;
    }
};

} // namespace phylo
