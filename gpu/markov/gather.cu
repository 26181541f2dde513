// A sweep over the terms of terms.h. No sum is shared, so there are no atomic additions.
#include "gpu/markov/kernels.h"
#include "gpu/markov/update.cuh"

namespace {

using gpu::warp_lanes;

#ifndef WARPS
#define WARPS 8
#define AT_ONCE 2
#define RESIDENT 4
#endif
constexpr int lane_rows = MARKOV_LANE_ROWS;
constexpr int warps = WARPS, blocks_a_multiprocessor = RESIDENT;
constexpr int terms_at_once = AT_ONCE; // Their loads are in flight together.

// A term with its instance's column added and its value looked up.
template <class Real>
struct alignas(16) Term {
    int32_t column;
    uint32_t unit;
    Real value; // For a spill, the row.
};

template <class Word>
struct alignas(sizeof(Word) * lane_rows) Words {
    Word of_rows[lane_rows];
};

template <class Real>
struct Gatherer {
    const markov_terms &matrix;
    const Real *__restrict__ in;
    int lane, rows;
    Real sums[lane_rows] = {};

    template <class Word>
    __device__ Words<Word> words_at(uint32_t unit) const {
        return reinterpret_cast<const Words<Word> *>(matrix.words +
                                                     size_t{unit} * MARKOV_UNIT_BYTES)[lane];
    }

    __device__ Real value_at(uint32_t index) const {
        return __ldg(static_cast<const Real *>(matrix.values) + index);
    }

    // A term's weights for this lane's rows, and the entries of the vector that they multiply.
    template <markov_term_kind Kind>
    __device__ void load(Term<Real> term, Real (&weights)[lane_rows], Real (&x)[lane_rows]) const {
        using Word = std::conditional_t<Kind == MARKOV_NARROW, uint16_t, uint32_t>;
        constexpr Word none = static_cast<Word>(~0u);
        const Real *from = in + term.column;
        Words<Word> words = {}, indices = {};
        if constexpr (Kind != MARKOV_RUN)
            words = words_at<Word>(term.unit);
        if constexpr (Kind >= MARKOV_WIDE)
            indices = words_at<Word>(term.unit + 2);
        UNROLL
        for (int j = 0; j < lane_rows; j++) {
            const uint32_t word = Kind == MARKOV_RUN ? lane + j * warp_lanes : words.of_rows[j];
            const bool exists = Kind == MARKOV_RUN ? lane + j * warp_lanes < rows : word != none;
            const uint32_t column = Kind == MARKOV_PACKED ? word >> matrix.value_bits : word;
            const uint32_t index =
                Kind == MARKOV_PACKED ? word - (column << matrix.value_bits) : indices.of_rows[j];
            x[j] = exists ? __ldg(from + column) : 0;
            weights[j] = Kind <= MARKOV_NARROW ? term.value : exists ? value_at(index) : 0;
        }
    }

    // Returns the end of the terms that it added.
    template <markov_term_kind Kind, int AtOnce>
    __device__ const Term<Real> *add(const Term<Real> *terms, int count) {
        _Pragma("unroll 1") for (; count >= AtOnce; count -= AtOnce, terms += AtOnce) {
            Real weights[AtOnce][lane_rows], x[AtOnce][lane_rows];
            UNROLL
            for (int k = 0; k < AtOnce; k++)
                load<Kind>(terms[k], weights[k], x[k]);
            UNROLL
            for (int k = 0; k < AtOnce; k++) {
                UNROLL
                for (int j = 0; j < lane_rows; j++)
                    sums[j] += weights[k][j] * x[k][j];
            }
        }
        if constexpr (AtOnce > 1)
            return add<Kind, AtOnce / 2>(terms, count);
        else
            return terms;
    }

    __device__ void add_spills(const Term<Real> *terms, int count) {
        _Pragma("unroll 1") for (int k = 0; k < count; k++) {
            Real weights[lane_rows], x[lane_rows], part = 0;
            load<MARKOV_SPILL>(terms[k], weights, x);
            UNROLL
            for (int j = 0; j < lane_rows; j++)
                part += weights[j] * x[j];
            const Real total = static_cast<Real>(gpu::warp_sum(part));
            UNROLL
            for (int j = 0; j < lane_rows; j++)
                sums[j] += terms[k].value == static_cast<Real>(lane + j * warp_lanes) ? total : 0;
        }
    }

    // Each lane resolves one of up to 32 terms, and then all of them work through the lot.
    __device__ void add_batch(uint32_t first_term, int count, uint32_t first_instance,
                              Term<Real> *batch) {
        int kind = -1;
        if (lane < count) {
            const int4 bits =
                __ldg(reinterpret_cast<const int4 *>(matrix.terms) + first_term + lane);
            const auto term = reinterpret_cast<const markov_term &>(bits);
            const uint32_t instance = first_instance + (term.instance_and_kind >> MARKOV_KIND_BITS);
            kind = static_cast<int>(term.instance_and_kind % (1 << MARKOV_KIND_BITS));
            batch[lane] = {term.column + __ldg(matrix.columns + instance), term.unit,
                           kind == MARKOV_SPILL ? static_cast<Real>(term.value)
                                                : value_at(term.value)};
        }
        const auto count_of = [&](int wanted) {
            return __popc(__ballot_sync(~0u, kind == wanted));
        };
        __syncwarp();
        const Term<Real> *next = add<MARKOV_RUN, terms_at_once>(batch, count_of(MARKOV_RUN));
        next = add<MARKOV_NARROW, terms_at_once>(next, count_of(MARKOV_NARROW));
        next = add<MARKOV_PACKED, (terms_at_once + 1) / 2>(next, count_of(MARKOV_PACKED));
        next = add<MARKOV_WIDE, 1>(next, count_of(MARKOV_WIDE));
        add_spills(next, count_of(MARKOV_SPILL));
        __syncwarp();
    }
};

template <class Real>
__global__ void __launch_bounds__(warps *warp_lanes, blocks_a_multiprocessor)
    gather(const __grid_constant__ markov_terms matrix,
           const __grid_constant__ markov_sweep sweep) {
    __shared__ Term<Real> batches[warps][warp_lanes];
    const int warp = threadIdx.x / warp_lanes, lane = threadIdx.x % warp_lanes;
    const int64_t number = int64_t{blockIdx.x} * warps + warp;
    const int4 bits = number < matrix.tile_count
                          ? __ldg(reinterpret_cast<const int4 *>(matrix.tiles) + number)
                          : int4{};
    const auto tile = reinterpret_cast<const markov_gpu_tile &>(bits);
    const int rows = tile.terms_and_rows % (1 << MARKOV_ROWS_BITS);
    const int count = static_cast<int>(tile.terms_and_rows >> MARKOV_ROWS_BITS);
    gpu::follow_previous_kernel();
    if (markov::has_stopped(sweep))
        return;

    int classes[lane_rows];
    UNROLL
    for (int j = 0; j < lane_rows; j++)
        classes[j] = lane + j * warp_lanes < rows
                         ? markov::class_of(sweep.diagonal, tile.row + lane + j * warp_lanes)
                         : 0;
    Gatherer<Real> gatherer{matrix, static_cast<const Real *>(sweep.in), lane, rows};
    for (int done = 0; done < count; done += warp_lanes)
        gatherer.add_batch(tile.first_term + done, count - done, tile.first_instance,
                           batches[warp]);
    markov::publish_norm(sweep, markov::update_rows(sweep, tile.row + lane, warp_lanes,
                                                    tile.row + rows, classes, gatherer.sums));
}

} // namespace

tb_status markov_launch_gather(void *stream, tb_precision precision, const markov_terms *terms,
                               const markov_sweep *sweep) {
    const gpu::Launch how{stream, gpu::blocks_for(terms->tile_count, warps), warps * warp_lanes,
                          true};
    return gpu::launch(how, precision == TB_DOUBLE ? gather<double> : gather<float>, *terms,
                       *sweep);
}
