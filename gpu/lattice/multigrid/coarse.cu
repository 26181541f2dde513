// lattice_coarse_product. For one source it is bound by reading the matrix, and for many by its
// arithmetic.
//
// A block takes a site and a tile of sources. The site's blocks are one wide matrix, which it reads
// as one stream: a thread has four rows, and a group of threads with all rows has every so manyth
// column.
#include "gpu/lattice/multigrid/coefficients.cuh"

namespace lattice {
namespace {

constexpr int rows_at_once = 4, loads_at_once = 6, sources_at_once = 6;

// One source wants many loads in flight. Several want few groups, whose sums must be added.
template <int Tile>
constexpr int threads = Tile == 1 ? 384 : 96;

struct Product {
    lattice_coarse_matrix matrix;
    unsigned left_out;
    CoarseField out, in, x, a;
    Coefficient of_product, of_x, of_a;
    gpu::Divisor width, row_threads, tiles;
    int terms_at_once; // Whose inputs fit in shared memory.
    Sources sources;
};

template <int Tile>
struct alignas(Tile % 2 ? 8 : 16) Numbers {
    Coefficient of[Tile];
};

// What the columns of some terms are multiplied by, with their blocks' scales.
template <int Tile>
__device__ void stage_inputs(const Product &p, uint32_t site, int first_term, uint32_t columns,
                             const int (&sources)[Tile], Numbers<Tile> *inputs) {
    for (uint32_t column = threadIdx.x; column < columns; column += threads<Tile>) {
        uint32_t term = column;
        const uint32_t within = p.width.split(term);
        const int64_t block = int64_t{site} * p.matrix.terms + first_term + term,
                      from = int64_t{p.matrix.inputs[block]} * p.width.value + within;
        const float scale =
            p.left_out >> (first_term + term) % LATTICE_NEIGHBOURS & 1 ? 0 : p.matrix.scales[block];
        UNROLL
        for (int s = 0; s < Tile; s++)
            inputs[column].of[s] = p.in.load(sources[s], from) * scale;
    }
}

template <int Tile>
__device__ void add_column(uint4 chunk, const Numbers<Tile> x,
                           Numbers<Tile> (&sums)[rows_at_once]) {
    const Record<Fixed, 2 *rows_at_once> entries = {{chunk.x, chunk.y, chunk.z, chunk.w}};
    UNROLL
    for (int row = 0; row < rows_at_once; row++) {
        const Coefficient entry = {entries.pair(row).re - fixed_bias,
                                   entries.pair(row).im - fixed_bias};
        UNROLL
        for (int s = 0; s < Tile; s++)
            sums[row].of[s] = sums[row].of[s].plus(entry, x.of[s]);
    }
}

// This thread's rows of every `step`-th column, from `first` to before `end`.
template <int Tile>
__device__ void add_columns(const uint4 *rows, uint32_t column_chunks, uint32_t first, uint32_t end,
                            uint32_t step, const Numbers<Tile> *inputs,
                            Numbers<Tile> (&sums)[rows_at_once]) {
    for (; first < end; first += loads_at_once * step) {
        uint4 loaded[loads_at_once];
        UNROLL
        for (uint32_t i = 0; i < loads_at_once; i++) {
            const uint4 *chunk = rows + min(first + i * step, end - 1) * column_chunks;
            loaded[i] = Tile == 1 ? __ldcs(chunk) : *chunk;
        }
        UNROLL
        for (uint32_t i = 0; i < loads_at_once; i++)
            if (first + i * step < end)
                add_column(loaded[i], inputs[first + i * step], sums);
    }
}

// `sums` is [group][padded row].
template <int Tile>
__device__ void finish(const Product &p, uint32_t site, int first_source, uint32_t groups,
                       const Numbers<Tile> *sums) {
    const uint32_t count = min(Tile, p.sources.count - first_source) * p.width.value;
    for (uint32_t i = threadIdx.x; i < count; i += threads<Tile>) {
        uint32_t s = i;
        const uint32_t row = p.width.split(s);
        const int source = p.sources[first_source + s];
        const int64_t at = int64_t{site} * p.width.value + row;
        Coefficient result = p.x ? p.x.load(source, at) * p.of_x : Coefficient{}, total = {};
        if (p.a)
            result = result.plus(p.of_a, p.a.load(source, at));
#pragma unroll 8
        for (uint32_t group = 0; group < groups; group++)
            total = total.plus(1.0f, sums[group * p.row_threads.value * rows_at_once + row].of[s]);
        p.out.store(source, at, result.plus(p.of_product, total));
    }
}

// Shared memory holds the inputs, and then the groups' sums.
template <int Tile>
__global__ void __launch_bounds__(threads<Tile>, Tile == 1 ? 3 : 6) multiply(const Product p) {
    __shared__ Numbers<Tile> shared[threads<Tile> * rows_at_once];
    uint32_t site = blockIdx.x, group = threadIdx.x;
    const int first_source = p.tiles.split(site) * Tile;
    const uint32_t lane = p.row_threads.split(group), groups = threads<Tile> / p.row_threads.value,
                   block_chunks = p.width.value * p.row_threads.value;
    const uint4 *chunks = reinterpret_cast<const uint4 *>(p.matrix.entries) +
                          size_t{site} * p.matrix.terms * block_chunks;
    int sources[Tile];
    UNROLL
    for (int s = 0; s < Tile; s++)
        sources[s] = p.sources[first_source + s];
    gpu::follow_previous_kernel();
    Numbers<Tile> sums[rows_at_once] = {};
    for (int term = 0; term < p.matrix.terms; term += p.terms_at_once) {
        const uint32_t columns = min(p.terms_at_once, p.matrix.terms - term) * p.width.value;
        stage_inputs(p, site, term, columns, sources, shared);
        __syncthreads();
        if (group < groups)
            add_columns(chunks + term * block_chunks + lane, p.row_threads.value, group, columns,
                        groups, shared, sums);
        __syncthreads();
    }
    UNROLL
    for (int row = 0; row < rows_at_once; row++)
        shared[threadIdx.x * rows_at_once + row] = sums[row];
    __syncthreads();
    finish(p, site, first_source, groups, shared);
}

} // namespace
} // namespace lattice

tb_status lattice_gpu_multiply(const lattice_queue *queue, const lattice_coarse_product *p) {
    using namespace lattice;
    const Sources sources(queue->active);
    const int width = p->matrix->width;
    return with_tile<sources_at_once>(sources, [&](auto tile) {
        const unsigned tiles = gpu::blocks_for(sources.count, tile),
                       blocks = static_cast<unsigned>(p->matrix->sites) * tiles;
        return gpu::launch(
            {queue->context->stream, blocks, threads<tile>, true}, multiply<tile>,
            Product{*p->matrix, p->left_out, CoarseField(p->out), CoarseField(p->in),
                    CoarseField(p->x), CoarseField(p->a), coefficient_of(p->of_product),
                    coefficient_of(p->of_x), coefficient_of(p->of_a), gpu::Divisor(width),
                    gpu::Divisor(lattice_padded_rows(width) / rows_at_once), gpu::Divisor(tiles),
                    threads<tile> * rows_at_once / width, sources});
    });
}
