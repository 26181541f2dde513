// How a warp of the walk over paths finds its data, and which warps a stage gets.
#pragma once

#include "gpu/phylo/multipliers.cuh"
#include "gpu/phylo/path_walk.h"

namespace phylo {

// A step, with the rows of its side for a lane's items.
struct Step {
    phylo_path_step own;
    phylo_side_rows rows[2];
};

// What a kernel is compiled for. A multiprocessor should hold BLOCKS of WARPS.
template <class Multiplier, class Stored, int WARPS, int BLOCKS>
struct PathWalker {
    static constexpr int groups = Multiplier::groups, max_threads = WARPS * lanes, blocks = BLOCKS;
    static constexpr bool is_sliced = Multiplier::is_sliced;
    using Loaded = Fragment<Stored>;
    using Place = Both<Stored *>; // This lane's first number in each item's row.

    const phylo_walk &walk;
    const phylo_path_walk &all;
    unsigned category;
    phylo_path path;
    int first_item, first_state; // Of the warp, and of the lane.
    Multiplier multiplier;
    Stored *vectors;

    static size_t shared_bytes(int all_groups, bool downward) {
        return Multiplier::shared_bytes(all_groups, downward);
    }

    __device__ PathWalker(const phylo_walk &w, const phylo_path_walk &paths,
                          const phylo_path_task *tasks, void *shared)
        : walk(w), all(paths), category(blockIdx.x % w.categories),
          path(tasks[blockIdx.x / w.categories].path),
          first_item(tasks[blockIdx.x / w.categories].first_item +
                     (is_sliced ? 0 : threadIdx.y * PHYLO_PATH_TILE)),
          first_state(slice() * groups * PHYLO_GROUP_STATES + threadIdx.x % 4 * 2),
          multiplier(shared, paths.groups),
          vectors(gpu::pinned(static_cast<Stored *>(w.vectors) +
                              uint64_t{category} * w.rows * paths.row_states + first_state)) {}

    __device__ static int slice() {
        return is_sliced ? threadIdx.y : 0;
    }

    // With one group, no other warp waits for this one.
    __device__ bool may_leave() const {
        return groups == 1 && first_item >= path.items;
    }

    __device__ bool has_item(int i) const {
        return first_item + 8 * i + int(threadIdx.x / 4) < path.items;
    }

    // Beyond the path's items, it is the last again.
    __device__ int item(int i) const {
        return min(first_item + 8 * i + int(threadIdx.x / 4), path.items - 1);
    }

    // Whether this lane writes what the item has only one of.
    __device__ bool speaks_for(int i) const {
        return first_state == 0 && has_item(i);
    }

    __device__ int own_row(int s, int i) const {
        return path.first_row + s * path.items + item(i);
    }

    // Among the walk's weights, for the root's path.
    __device__ int root_place(int i) const {
        return (path.first_column + item(i)) * walk.categories + category;
    }

    __device__ Step step(int s) const {
        const unsigned first = path.first_side + s * path.items;
        return {all.steps[unsigned(path.first_step + s)],
                {all.sides[first + item(0)], all.sides[first + item(1)]}};
    }

    __device__ bool is_root(const Step &step) const {
        return step.own.edge == walk.edges;
    }

    __device__ bool side_is_tip(const Step &step) const {
        return step.own.side_edge < walk.taxa;
    }

    __device__ unsigned matrix_words() const {
        return multiplier.all_groups() * multiplier.all_groups() * lanes;
    }

    __device__ const double2 *matrix(const Step &step, bool downward) const {
        const unsigned index =
            (step.own.edge - walk.taxa) * (downward || walk.gradient ? 2 : 1) + downward;
        return static_cast<const double2 *>(walk.matrices) +
               (path.first_category + category) * (walk.matrix_stride / 2) +
               uint64_t{index} * matrix_words();
    }

    __device__ const double2 *rate_matrix() const {
        return static_cast<const double2 *>(walk.rate_matrices) +
               uint64_t{path.first_category + category} * matrix_words();
    }

    // That of all the steps below the row, and that of its own step.
    __device__ int2 &exponents(unsigned row) const {
        return reinterpret_cast<int2 *>(
            walk.exponents)[uint64_t{category} * unsigned(walk.rows) + row];
    }

    __device__ Place place(Stored *table, unsigned first, unsigned second) const {
        const unsigned width = all.row_states;
        return {{table + uint64_t{first} * width, table + uint64_t{second} * width}};
    }

    __device__ Place own_message(int s) const {
        return place(vectors, own_row(s, 0), own_row(s, 1));
    }

    __device__ Place side_message(const Step &step) const {
        Stored *tip =
            static_cast<Stored *>(all.tips) + (path.first_category + category) * all.tip_stride +
            uint64_t{unsigned(step.own.side_edge)} * unsigned(all.tip_entries) + first_state;
        return place(side_is_tip(step) ? tip : vectors, step.rows[0].message, step.rows[1].message);
    }

    // Only a tip has one.
    __device__ Place side_slope(const Step &step) const {
        const Place message = side_message(step);
        const unsigned half = unsigned(all.tip_entries) / 2;
        return {{message.of[0] + half, message.of[1] + half}};
    }

    __device__ Place side_above(const Step &step) const {
        return place(vectors, step.rows[0].above, step.rows[1].above);
    }

    // The rows of a whole vector may lack the last four states.
    __device__ bool has_states(int n) const {
        return is_sliced || n < groups - 1 || first_state + n * PHYLO_GROUP_STATES < all.row_states;
    }

    __device__ static Two<Stored> *address(const Place &at, int n, int i) {
        return reinterpret_cast<Two<Stored> *>(at.of[i] + n * PHYLO_GROUP_STATES);
    }

    // Group n. An item that is not wanted gets zeros.
    __device__ Loaded load(const Place &from, int n, Both<bool> wanted = {{true, true}}) const {
        Loaded found{};
        UNROLL
        for (int i = 0; i < 2; i++)
            gpu::load_if(wanted.of[i] && has_states(n), address(from, n, i), found.of[i]);
        return found;
    }

    __device__ void store_if(bool wanted, const Place &to, int n,
                             const Fragment<> &fragment) const {
        UNROLL
        for (int i = 0; i < 2; i++)
            gpu::store_if(wanted && has_item(i) && has_states(n), address(to, n, i),
                          Two<Stored>{Stored(fragment.of[i].x), Stored(fragment.of[i].y)});
    }

    // The four lanes of an item take a line each.
    __device__ void prefetch(const Place &from) const {
        const int lane = threadIdx.x % 4, state = lane * 128 / sizeof(Stored);
        UNROLL
        for (int i = 0; i < 2; i++)
            if (state < groups * PHYLO_GROUP_STATES)
                gpu::prefetch_to_l2(from.of[i] + state - 2 * lane);
    }
};

template <class T>
struct TypeOf {
    using type = T;
};

// Calls `launch` with the type of the stage's walker.
template <class Stored, class Launcher>
tb_status with_walker(int groups, bool is_sliced, Launcher launch) {
    if (is_sliced)
        return groups == 8 ? launch(TypeOf<PathWalker<SlicedMultiplier<8>, Stored, 4, 3>>{})
                           : launch(TypeOf<PathWalker<SlicedMultiplier<0>, Stored, 16, 1>>{});
    switch (groups) {
    case 1:
        return launch(TypeOf<PathWalker<NarrowMultiplier, Stored, PHYLO_BLOCK_TILES, 4>>{});
    case 3:
        return launch(TypeOf<PathWalker<StagedMultiplier<3>, Stored, PHYLO_BLOCK_TILES, 3>>{});
    case 4:
        return launch(TypeOf<PathWalker<StagedMultiplier<4>, Stored, PHYLO_BLOCK_TILES, 3>>{});
    default:
        return launch(TypeOf<PathWalker<StagedMultiplier<8>, Stored, PHYLO_BLOCK_TILES, 2>>{});
    }
}

// `kernel_for` is given a TypeOf the walker.
template <class KernelFor>
tb_status launch_stage(const tb_context *context, const phylo_walk &walk,
                       const phylo_path_walk &all, const phylo_stage &stage, bool downward,
                       KernelFor kernel_for) {
    const dim3 threads(lanes, stage.is_sliced ? all.slices : int{PHYLO_BLOCK_TILES});
    const auto launch = [&](auto walker) {
        const size_t bytes = decltype(walker)::type::shared_bytes(all.groups, downward);
        return gpu::launch(
            {context->stream, unsigned(stage.tasks) * walk.categories, threads, true, bytes},
            kernel_for(walker), walk, all, stage.task);
    };
    return walk.single ? with_walker<float>(all.groups, stage.is_sliced, launch)
                       : with_walker<double>(all.groups, stage.is_sliced, launch);
}

} // namespace phylo
