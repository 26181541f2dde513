// Between side segments that are walked by class (core/phylo/repeats.h) and a trunk that is walked
// by column. A thread moves two numbers of one hand-over and category.
#include <type_traits>

#include "gpu/phylo/walk.cuh"

namespace {

constexpr int block_threads = 256;

template <class Stored>
struct Mover {
    using Two = std::conditional_t<sizeof(Stored) == 8, double2, float2>;
    const phylo_walk &walk;
    phylo_handover handover;
    unsigned column, word; // Among the columns or the classes, and within it.

    __device__ explicit Mover(const phylo_walk &w)
        : walk(w), handover(w.repeats.handovers[blockIdx.z]),
          column((blockIdx.x * block_threads + threadIdx.x) / (2 * w.groups)),
          word((blockIdx.x * block_threads + threadIdx.x) % (2 * w.groups)) {}

    // The layout is that of fragments.cuh.
    __device__ Two *at(void *buffer, int index, unsigned c) const {
        const unsigned pair = word / 4, in_tile = c % PHYLO_TENSOR_TILE;
        const unsigned width = pair < unsigned(walk.groups) / 2 ? 4 : 2;
        const int64_t first = (int64_t{index} * walk.categories + blockIdx.y) * walk.capacity;
        return static_cast<Two *>(buffer) + (first + c - in_tile) * 2 * walk.groups +
               pair * 4 * PHYLO_TENSOR_TILE + (in_tile % 2 * 8 + in_tile / 2) * width + word % 4;
    }
};

template <class Stored>
__global__ void spread_messages(const __grid_constant__ phylo_walk walk) {
    const Mover<Stored> m(walk);
    if (m.column >= walk.columns)
        return;
    const int own_class = walk.repeats.classes[m.handover.segment * walk.capacity + m.column];
    if (walk.gradient)
        *m.at(walk.messages, walk.steps + blockIdx.z, m.column) =
            *m.at(walk.messages, m.handover.step, own_class);
    else
        *m.at(walk.stack, walk.repeats.first_slot + blockIdx.z, m.column) =
            *m.at(walk.stack, blockIdx.z, own_class);
}

// A class gets the sum of its columns' weights, and the weighted mean of their u / u.m.
template <class Stored>
__global__ void gather_classes(const __grid_constant__ phylo_walk walk) {
    const Mover<Stored> m(walk);
    const phylo_repeat_walk &repeats = walk.repeats;
    const int segment = m.handover.segment;
    if (m.column >= unsigned(repeats.columns[segment]))
        return;
    const int32_t *start = repeats.starts + segment * (walk.capacity + 1) + m.column;
    const double *factors =
        repeats.factors + (int64_t{blockIdx.z} * walk.categories + blockIdx.y) * walk.capacity;
    double weight = 0;
    double2 sum{0, 0};
#pragma unroll 4
    for (int i = start[0]; i < start[1]; i++) {
        const int member = repeats.members[segment * walk.capacity + i];
        const auto u = *m.at(walk.stack, repeats.first_slot + blockIdx.z, member);
        weight += walk.roots[blockIdx.y * walk.capacity + member];
        sum = {sum.x + factors[member] * u.x, sum.y + factors[member] * u.y};
    }
    const double divisor = weight == 0 ? 1 : weight;
    *m.at(walk.stack, blockIdx.z, m.column) = {Stored(sum.x / divisor), Stored(sum.y / divisor)};
    if (m.word == 0 && m.handover.is_first)
        repeats
            .weights[(int64_t{segment} * walk.categories + blockIdx.y) * walk.capacity + m.column] =
            weight;
}

template <class Stored>
tb_status launch_pass(const tb_context *context, const phylo_walk &walk, bool downward) {
    const int64_t columns = downward ? walk.repeats.max_columns : walk.columns;
    const dim3 blocks(gpu::blocks_for(columns * 2 * walk.groups, block_threads), walk.categories,
                      walk.repeats.handover_count);
    return gpu::launch({context->stream, blocks, block_threads},
                       downward ? gather_classes<Stored> : spread_messages<Stored>, walk);
}

} // namespace

tb_status phylo_launch_handovers(const tb_context *context, const phylo_walk *walk, bool downward) {
    return walk->single ? launch_pass<float>(context, *walk, downward)
                        : launch_pass<double>(context, *walk, downward);
}
