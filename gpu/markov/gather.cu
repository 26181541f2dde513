// A sweep over the terms of terms.h. No sum is shared, so there are no atomic additions.
#include "gpu/markov/kernels.h"
#include "gpu/markov/update.cuh"

namespace {

using gpu::warp_lanes;

constexpr int lane_rows = MARKOV_LANE_ROWS;

constexpr int warps = 4;

// More resident warps hide the loads better than more terms in flight do.
constexpr int blocks_a_multiprocessor(int vectors) {
    return vectors == 1 ? 10 : 8;
}

// A term with its instance's column added and its value looked up.
template <class Real>
struct alignas(16) Term {
    int32_t column;
    uint32_t unit;
    union {
        Real value;
        int32_t row; // Of a spill.
    };
};

template <int Count>
struct alignas(4 * Count) Words {
    uint32_t at[Count];
};

// Each term is decoded once for all the vectors.
template <class Real, int Vectors>
struct Gatherer {
    const markov_terms &matrix;
    const markov_sweep *sweeps;
    int lane, rows;
    Real sums[Vectors][lane_rows] = {};

    using Entries = Real[Vectors][lane_rows];

    template <int Count>
    __device__ Words<Count> words_at(uint32_t unit) const {
        const auto *own = gpu::pinned(reinterpret_cast<const Words<Count> *>(matrix.words) + lane);
        return own[size_t{unit} * (MARKOV_UNIT_BYTES / sizeof *own)];
    }

    __device__ Real value_at(uint32_t index) const {
        return __ldg(static_cast<const Real *>(matrix.values) + index);
    }

    // A term's weights for this lane's rows, and the entries of the vectors that they multiply.
    template <markov_term_kind Kind>
    __device__ void load(Term<Real> term, Real (&weights)[lane_rows], Entries &x) const {
        constexpr int words_a_lane = Kind == MARKOV_NARROW ? lane_rows / 2 : lane_rows;
        const Real *from[Vectors];
        UNROLL
        for (int v = 0; v < Vectors; v++)
            from[v] = gpu::pinned(static_cast<const Real *>(sweeps[v].in) +
                                  (term.column + (Kind == MARKOV_RUN ? lane : 0)));
        const auto fetch = [&](int j, bool exists, uint32_t column) {
            UNROLL
            for (int v = 0; v < Vectors; v++)
                x[v][j] = exists ? from[v][column] : 0;
        };
        Words<words_a_lane> words = {}, indices = {};
        if constexpr (Kind != MARKOV_RUN)
            words = words_at<words_a_lane>(term.unit);
        if constexpr (Kind >= MARKOV_WIDE)
            indices = words_at<words_a_lane>(term.unit + 2);
        UNROLL
        for (int j = 0; j < lane_rows; j++) {
            if constexpr (Kind == MARKOV_RUN) {
                fetch(j, j * warp_lanes < rows - lane, j * warp_lanes);
                weights[j] = term.value;
            } else if constexpr (Kind == MARKOV_NARROW) {
                const uint32_t column = __byte_perm(words.at[j / 2], 0, j % 2 ? 0x4432 : 0x4410);
                fetch(j, column != UINT16_MAX, column);
                weights[j] = term.value;
            } else {
                const int shift = Kind == MARKOV_PACKED ? matrix.value_bits : 0;
                const uint32_t word = words.at[j], index = indices.at[j] | (word & ~(~0u << shift));
                fetch(j, word != UINT32_MAX, word >> shift);
                weights[j] = word != UINT32_MAX ? value_at(index) : 0;
            }
        }
    }

    // Returns the end of the terms that it added.
    template <markov_term_kind Kind>
    __device__ const Term<Real> *add(const Term<Real> *terms, int count) {
        _Pragma("unroll 1") for (; count >= 1; count--, terms++) {
            Real weights[lane_rows];
            Entries x;
            load<Kind>(*terms, weights, x);
            UNROLL
            for (int v = 0; v < Vectors; v++) {
                UNROLL
                for (int j = 0; j < lane_rows; j++)
                    sums[v][j] += weights[j] * x[v][j];
            }
        }
        return terms;
    }

    __device__ void add_spills(const Term<Real> *terms, int count) {
        _Pragma("unroll 1") for (int k = 0; k < count; k++) {
            Real weights[lane_rows];
            Entries x;
            load<MARKOV_SPILL>(terms[k], weights, x);
            UNROLL
            for (int v = 0; v < Vectors; v++) {
                Real part = 0;
                UNROLL
                for (int j = 0; j < lane_rows; j++)
                    part += weights[j] * x[v][j];
                const Real total = static_cast<Real>(gpu::warp_sum(part));
                UNROLL
                for (int j = 0; j < lane_rows; j++)
                    sums[v][j] += terms[k].row == lane + j * warp_lanes ? total : 0;
            }
        }
    }

    // Each lane resolves one of up to 32 terms, and then all of them work through the lot.
    __device__ void add_batch(uint32_t first_term, int count, uint32_t first_instance,
                              Term<Real> *batch) {
        int kind = -1;
        if (lane < count) {
            const int4 bits =
                __ldg(reinterpret_cast<const int4 *>(matrix.terms) + (first_term + lane));
            const auto term = reinterpret_cast<const markov_gpu_term &>(bits);
            const uint32_t instance = first_instance + (term.instance_and_kind >> MARKOV_KIND_BITS);
            kind = static_cast<int>(term.instance_and_kind % (1 << MARKOV_KIND_BITS));
            batch[lane] = {term.column + __ldg(matrix.columns + instance),
                           term.unit,
                           {value_at(kind == MARKOV_SPILL ? 0 : term.value)}};
            if (kind == MARKOV_SPILL)
                batch[lane].row = static_cast<int32_t>(term.value);
        }
        const auto count_of = [&](int wanted) {
            return __popc(__ballot_sync(~0u, kind == wanted));
        };
        __syncwarp();
        const Term<Real> *next = add<MARKOV_RUN>(batch, count_of(MARKOV_RUN));
        next = add<MARKOV_NARROW>(next, count_of(MARKOV_NARROW));
        if (next < batch + min(count, warp_lanes)) {
            next = add<MARKOV_PACKED>(next, count_of(MARKOV_PACKED));
            next = add<MARKOV_WIDE>(next, count_of(MARKOV_WIDE));
            add_spills(next, count_of(MARKOV_SPILL));
        }
        __syncwarp();
    }
};

// Past the last, an empty one.
__device__ markov_gpu_tile tile_at(const markov_terms &matrix, uint32_t number) {
    const int4 bits = number < matrix.tile_count
                          ? __ldg(reinterpret_cast<const int4 *>(matrix.tiles) + number)
                          : int4{};
    return reinterpret_cast<const markov_gpu_tile &>(bits);
}

// By one warp. The sweeps have the same diagonal.
template <int Vectors, class Real>
__device__ __forceinline__ void sweep_tile(const markov_terms &matrix, const markov_sweep *sweeps,
                                           markov_gpu_tile tile, Term<Real> *batch) {
    const int lane = threadIdx.x % warp_lanes;
    const int rows = tile.terms_and_rows % (1 << MARKOV_ROWS_BITS);
    const int count = static_cast<int>(tile.terms_and_rows >> MARKOV_ROWS_BITS);
    const markov::Rows<lane_rows, warp_lanes, Real> own(sweeps->diagonal, tile.row + lane,
                                                        tile.row + rows);
    Gatherer<Real, Vectors> gatherer{matrix, sweeps, lane, rows};
    for (int done = 0; done < count; done += warp_lanes)
        gatherer.add_batch(tile.first_term + done, count - done, tile.first_instance, batch);
    UNROLL
    for (int v = 0; v < Vectors; v++)
        own.update(sweeps[v], gatherer.sums[v]);
}

template <int Vectors>
struct Sweeps {
    markov_sweep at[Vectors];
};

template <class Real, int Vectors>
__global__ void __launch_bounds__(warps *warp_lanes, blocks_a_multiprocessor(Vectors))
    gather(const __grid_constant__ markov_terms matrix,
           const __grid_constant__ Sweeps<Vectors> sweeps) {
    __shared__ Term<Real> batches[warps][warp_lanes];
    const int warp = threadIdx.x / warp_lanes;
    const markov_gpu_tile tile = tile_at(matrix, blockIdx.x * warps + warp);
    gpu::follow_previous_kernel();
    if (!markov::has_stopped(sweeps.at[0]))
        sweep_tile<Vectors>(matrix, sweeps.at, tile, batches[warp]);
}

template <int Vectors>
tb_status launch_gather(void *stream, tb_precision precision, const markov_terms &terms,
                        const Sweeps<Vectors> &sweeps) {
    const gpu::Launch how{stream, gpu::blocks_for(terms.tile_count, warps), warps * warp_lanes,
                          true};
    return gpu::launch(how,
                       precision == TB_DOUBLE ? gather<double, Vectors> : gather<float, Vectors>,
                       terms, sweeps);
}

struct Walks {
    markov_walk at[2];
};

// The steps of a small chain are parted by a block's barrier, and its matrix stays in L1.
template <class Real>
__global__ void __launch_bounds__(MARKOV_MAX_BLOCK_TILES *warp_lanes)
    walk_in_block(const __grid_constant__ markov_terms matrix,
                  const __grid_constant__ Walks walks) {
    __shared__ Term<Real> batches[MARKOV_MAX_BLOCK_TILES][warp_lanes];
    const markov_walk &walk = walks.at[blockIdx.x];
    const int warp = threadIdx.x / warp_lanes;
    const markov_gpu_tile tile = tile_at(matrix, warp);
    gpu::follow_previous_kernel();
    for (int64_t k = 0; k < walk.steps; k++) {
        const markov_sweep sweep = markov_walk_step(&walk, k);
        if (!markov::has_stopped(sweep))
            sweep_tile<1>(matrix, &sweep, tile, batches[warp]);
        __syncthreads();
    }
}

constexpr int long_tile_warps = 16;

// A block's warps each take a stretch of one tile's terms, and the first adds up their sums.
template <class Real>
__global__ void __launch_bounds__(long_tile_warps *warp_lanes)
    gather_long(const __grid_constant__ markov_terms matrix,
                const __grid_constant__ markov_sweep sweep) {
    __shared__ Term<Real> batches[long_tile_warps][warp_lanes];
    __shared__ Real sums[long_tile_warps][lane_rows][warp_lanes];
    const int warp = threadIdx.x / warp_lanes, lane = threadIdx.x % warp_lanes;
    const markov_gpu_tile tile = matrix.tiles[blockIdx.x];
    const int rows = tile.terms_and_rows % (1 << MARKOV_ROWS_BITS);
    const int count = static_cast<int>(tile.terms_and_rows >> MARKOV_ROWS_BITS);
    gpu::follow_previous_kernel();
    if (markov::has_stopped(sweep))
        return;

    Gatherer<Real, 1> gatherer{matrix, &sweep, lane, rows};
    const int end = count * (warp + 1) / long_tile_warps;
    for (int done = count * warp / long_tile_warps; done < end; done += warp_lanes)
        gatherer.add_batch(tile.first_term + done, end - done, tile.first_instance, batches[warp]);
    UNROLL
    for (int j = 0; j < lane_rows; j++)
        sums[warp][j][lane] = gatherer.sums[0][j];
    __syncthreads();
    if (warp > 0)
        return;
    for (int other = 1; other < long_tile_warps; other++) {
        UNROLL
        for (int j = 0; j < lane_rows; j++)
            gatherer.sums[0][j] += sums[other][j][lane];
    }
    const markov::Rows<lane_rows, warp_lanes, Real> own(sweep.diagonal, tile.row + lane,
                                                        tile.row + rows);
    own.update(sweep, gatherer.sums[0]);
}

} // namespace

tb_status markov_launch_gather_pair(void *stream, tb_precision precision, const markov_terms *terms,
                                    const markov_sweep sweeps[2]) {
    return launch_gather<2>(stream, precision, *terms, {{sweeps[0], sweeps[1]}});
}

tb_status markov_launch_walks(void *stream, tb_precision precision, const markov_terms *terms,
                              const markov_walk *walks, int count) {
    const gpu::Launch how{stream, static_cast<unsigned>(count),
                          static_cast<unsigned>(terms->tile_count) * warp_lanes, true};
    return gpu::launch(how, precision == TB_DOUBLE ? walk_in_block<double> : walk_in_block<float>,
                       *terms, Walks{{walks[0], walks[count - 1]}});
}

tb_status markov_launch_gather_long(void *stream, tb_precision precision, const markov_terms *terms,
                                    const markov_sweep *sweep) {
    const gpu::Launch how{stream, static_cast<unsigned>(terms->tile_count),
                          long_tile_warps * warp_lanes, true};
    return gpu::launch(how, precision == TB_DOUBLE ? gather_long<double> : gather_long<float>,
                       *terms, *sweep);
}

tb_status markov_launch_gather(void *stream, tb_precision precision, const markov_terms *terms,
                               const markov_sweep *sweep) {
    return launch_gather<1>(stream, precision, *terms, {{*sweep}});
}
