// Multigrid's restriction and prolongation. Warps that read the same near-null vectors are
// neighbours, so those come from memory once for all sources.
#include "gpu/lattice/multigrid/coefficients.cuh"

namespace lattice {
namespace {

constexpr int sources_at_once = 3;

// In a restriction. One source wants many warps, and several want to unpack their spinors seldom.
template <int Tile>
constexpr int vectors_with = Tile == 1 ? 2 : 4;

// What both directions have, beside the fields of the finer level.
struct Aggregates {
    CoarseField even, odd;
    int64_t count;
    int vectors;
    const int32_t *owners;
    lattice_members members;
    bool adds;
    Sources sources;

    Aggregates(const lattice_queue *queue, const lattice_transfer *t)
        : even(&t->coarse[LATTICE_EVEN]), odd(&t->coarse[LATTICE_ODD]),
          count(2 * t->coarse->layout->blocks), vectors(t->basis->count), owners(t->owners),
          members(t->members), adds(t->adds), sources(queue->active) {}

    // A source's coefficients in an aggregate: [chirality][vector].
    __device__ float2 *numbers(int source, int64_t aggregate) const {
        return (aggregate % 2 ? odd.data : even.data) + source * even.length +
               aggregate / 2 * 2 * vectors;
    }

    __device__ void hand_in(int source, int64_t aggregate, int place, Coefficient sum) const {
        float2 &out = numbers(source, aggregate)[place];
        out = adds ? float2{out.x + sum.re, out.y + sum.im} : float2{sum.re, sum.im};
    }
};

__device__ int64_t warp_in_grid() {
    return gpu::thread_in_grid() / gpu::warp_lanes;
}

// The chiralities are upper + lower and upper - lower, over the root of two. Without that factor,
// this turns a spinor into them, and them back into twice the spinor.
template <class Real>
__device__ Spinor<float> turned(const Spinor<Real> &psi) {
    const Spinor<float> narrow = psi.template as<float>();
    Spinor<float> result = {narrow.upper, narrow.upper};
    add_scaled(result.upper, 1.0f, narrow.lower);
    add_scaled(result.lower, -1.0f, narrow.lower);
    return result;
}

// A warp takes four aggregates, whose rows along x then join into long runs of memory.
constexpr int aggregate_lanes = 8, warp_aggregates = gpu::warp_lanes / aggregate_lanes;

template <class Number, int Tile>
__global__ void __launch_bounds__(block_threads, Tile == 1 ? 4 : 3)
    restrict_spinors(const Aggregates t, const SpinorParts<Number> basis,
                     const SpinorParts<Number> in, gpu::Divisor source_tiles,
                     gpu::Divisor vector_tiles) {
    constexpr int vectors_at_once = vectors_with<Tile>;
    auto rest = static_cast<uint32_t>(warp_in_grid());
    const int first_source = source_tiles.split(rest) * Tile,
              first_vector = vector_tiles.split(rest) * vectors_at_once;
    const int64_t aggregate =
        int64_t{rest} * warp_aggregates + threadIdx.x % gpu::warp_lanes / aggregate_lanes;
    gpu::follow_previous_kernel();
    if (aggregate >= t.count) // They are a multiple of 16, so the whole warp leaves.
        return;
    int sources[Tile];
    UNROLL
    for (int s = 0; s < Tile; s++)
        sources[s] = t.sources[first_source + s];
    Coefficient sums[vectors_at_once][Tile][2] = {};
    for (int k = threadIdx.x % aggregate_lanes; k < t.members.max_count; k += aggregate_lanes) {
        const int32_t site = t.members.slots[aggregate * t.members.max_count + k];
        if (site < 0)
            break;
        Spinor<float> psi[Tile];
        UNROLL
        for (int s = 0; s < Tile; s++)
            psi[s] = turned(in[sources[s]].load(site));
        UNROLL
        for (int j = 0; j < vectors_at_once; j++) {
            const Spinor<float> v = turned(basis[min(first_vector + j, t.vectors - 1)].load(site));
            UNROLL
            for (int i = 0; i < 12 * Tile; i++) {
                Coefficient &sum = sums[j][i % Tile][i / Tile / 6];
                sum = sum.plus(v[i / Tile].conj(), psi[i % Tile][i / Tile]);
            }
        }
    }
    UNROLL
    for (int i = 0; i < vectors_at_once * Tile * 2; i++) {
        const int j = i % vectors_at_once, chirality = i / vectors_at_once % 2,
                  s = i / vectors_at_once / 2;
        const Coefficient sum = sum_over_lanes<aggregate_lanes>(sums[j][s][chirality]);
        if (threadIdx.x % aggregate_lanes == i % aggregate_lanes && first_vector + j < t.vectors &&
            first_source + s < t.sources.count)
            t.hand_in(sources[s], aggregate, chirality * t.vectors + first_vector + j, sum * 0.5f);
    }
}

// A thread takes a site.
template <class Number, int Tile>
__global__ void __launch_bounds__(block_threads, Tile == 1 ? 4 : 3)
    prolong_spinors(const Aggregates t, const SpinorParts<Number> basis,
                    const SpinorParts<Number> out, int64_t sites, gpu::Divisor source_tiles) {
    auto rest = static_cast<uint32_t>(warp_in_grid());
    const int first_source = source_tiles.split(rest) * Tile;
    const uint32_t site = rest * gpu::warp_lanes + threadIdx.x % gpu::warp_lanes;
    gpu::follow_previous_kernel();
    if (site >= sites)
        return;
    const float2 *numbers[Tile];
    UNROLL
    for (int s = 0; s < Tile; s++)
        numbers[s] = t.numbers(t.sources[first_source + s], t.owners[site]);
    Spinor<float> sums[Tile] = {};
#pragma unroll Tile == 1 ? 3 : 2
    for (int j = 0; j < t.vectors; j++) {
        const Spinor<float> v = turned(basis[j].load(site));
        UNROLL
        for (int s = 0; s < Tile; s++) {
            const float2 plus = numbers[s][j], minus = numbers[s][t.vectors + j];
            add_scaled(sums[s].upper, Coefficient{plus.x, plus.y}, v.upper);
            add_scaled(sums[s].lower, Coefficient{minus.x, minus.y}, v.lower);
        }
    }
    UNROLL
    for (int s = 0; s < Tile; s++)
        if (first_source + s < t.sources.count)
            out[t.sources[first_source + s]].store(
                site, (turned(sums[s]) * 0.5f).template as<RealOf<Number>>());
}

// A warp takes one coefficient of one source. A site has `length` numbers of each chirality.
__global__ void __launch_bounds__(block_threads)
    restrict_coarse(const Aggregates t, const CoarseField basis, const CoarseField in,
                    gpu::Divisor length) {
    const int64_t aggregate = warp_in_grid() / (2 * t.vectors);
    const int place = warp_in_grid() % (2 * t.vectors), source = t.sources[blockIdx.y];
    const int32_t *members = t.members.slots + aggregate * t.members.max_count;
    gpu::follow_previous_kernel();
    Coefficient sum = {};
#pragma unroll 4
    for (uint32_t i = threadIdx.x % gpu::warp_lanes; i < t.members.max_count * length.value;
         i += gpu::warp_lanes) {
        uint32_t k = i;
        const uint32_t within = length.split(k);
        const int64_t at =
            (2 * int64_t{max(members[k], 0)} + place / t.vectors) * length.value + within;
        const Coefficient term = basis.load(place % t.vectors, at).conj() * in.load(source, at);
        sum = members[k] < 0 ? sum : sum.plus(1.0f, term);
    }
    sum = sum_over_lanes<gpu::warp_lanes>(sum);
    if (threadIdx.x % gpu::warp_lanes == 0)
        t.hand_in(source, aggregate, place, sum);
}

// A thread takes one number of one source.
__global__ void __launch_bounds__(block_threads)
    prolong_coarse(const Aggregates t, const CoarseField basis, const CoarseField out, int length) {
    const int64_t at = gpu::thread_in_grid(), piece = at / length;
    const int source = t.sources[blockIdx.y];
    gpu::follow_previous_kernel();
    if (at >= out.length)
        return;
    const float2 *numbers = t.numbers(source, t.owners[piece / 2]) + piece % 2 * t.vectors;
    Coefficient sum = {};
#pragma unroll 8
    for (int j = 0; j < t.vectors; j++)
        sum = sum.plus(Coefficient{numbers[j].x, numbers[j].y}, basis.load(j, at));
    out.store(source, at, sum);
}

gpu::Launch for_warps(const lattice_queue *queue, int64_t warps, int rows = 1) {
    return {queue->context->stream,
            dim3(gpu::blocks_for(warps, block_threads / gpu::warp_lanes), rows), block_threads,
            true};
}

// Calls `function` with the Number of the spinors, the tile, and the number of tiles.
template <class Function>
tb_status with_spinors(const lattice_transfer *t, const Sources &sources, Function function) {
    return with_number(t->fine->layout->precision, [&](auto number) {
        return with_tile<sources_at_once>(sources, [&](auto tile) {
            return function(number, tile, gpu::Divisor(gpu::blocks_for(sources.count, tile)));
        });
    });
}

} // namespace
} // namespace lattice

using namespace lattice;

tb_status lattice_gpu_restrict(const lattice_queue *queue, const lattice_transfer *t) {
    const Aggregates all(queue, t);
    if (t->fine->layout->width)
        return gpu::launch(for_warps(queue, all.count * 2 * all.vectors, all.sources.count),
                           restrict_coarse, all, CoarseField(t->basis), CoarseField(t->fine),
                           gpu::Divisor(t->fine->layout->width / 2));
    return with_spinors(t, all.sources, [&](auto number, auto tile, gpu::Divisor tiles) {
        using Number = decltype(number);
        const gpu::Divisor vector_tiles(gpu::blocks_for(all.vectors, vectors_with<tile>));
        return gpu::launch(
            for_warps(queue, all.count / warp_aggregates * vector_tiles.value * tiles.value),
            restrict_spinors<Number, tile>, all, SpinorParts<Number>(t->basis),
            SpinorParts<Number>(t->fine), tiles, vector_tiles);
    });
}

tb_status lattice_gpu_prolong(const lattice_queue *queue, const lattice_transfer *t) {
    const Aggregates all(queue, t);
    if (t->fine->layout->width)
        return gpu::launch(
            for_warps(queue, gpu::blocks_for(lattice_coarse_length(t->fine), gpu::warp_lanes),
                      all.sources.count),
            prolong_coarse, all, CoarseField(t->basis), CoarseField(t->fine),
            t->fine->layout->width / 2);
    return with_spinors(t, all.sources, [&](auto number, auto tile, gpu::Divisor tiles) {
        using Number = decltype(number);
        return gpu::launch(for_warps(queue, t->fine->layout->blocks * tiles.value),
                           prolong_spinors<Number, tile>, all, SpinorParts<Number>(t->basis),
                           SpinorParts<Number>(t->fine), queue->geometry->sites / 2, tiles);
    });
}
