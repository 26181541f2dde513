// The fused passes along chains. A block takes 16 samples along one chain, with a warp for each
// band of nodes, and values and flows stay in its registers from one sum to the next. All that it
// reads is known beforehand, so each warp has its next part of that on the way.
#include "gpu/circuit/fragments.cuh"
#include "gpu/runtime/scale.cuh"

namespace {

using namespace circuit;

constexpr int samples = CIRCUIT_CHAIN_SAMPLES, max_warps = CIRCUIT_MAX_CHAIN_WIDTH / CIRCUIT_BAND;

// A warp works on one cell while the next is on its way. More would leave room for fewer warps.
constexpr int depth = 2;

// Between the products, a thread has a quad of nodes for each of four samples. Eight neighbouring
// lanes have the same sample, and so move whole lines of memory.
constexpr int own_rows = 4, row_lanes = CIRCUIT_BAND / 4;

__device__ int own_warp() {
    return threadIdx.x / gpu::warp_lanes;
}

__device__ int own_column() {
    return own_warp() * CIRCUIT_BAND + threadIdx.x % row_lanes * 4;
}

__device__ int own_row(int q) {
    return 4 * q + threadIdx.x % gpu::warp_lanes / row_lanes;
}

// Room for a band by a band. Quads change places within a row, so that no access has a bank
// conflict.
struct Cell {
    Quad quads[CIRCUIT_BAND][row_lanes];

    __device__ Quad &at(int row, int quad) {
        return quads[row][quad ^ ((row & 4) | (row & 8) >> 2)];
    }
    __device__ Quad &own(int q) {
        return at(own_row(q), threadIdx.x % row_lanes);
    }
};

// A block's shared memory.
struct OnChip {
    Cell *ring;              // [warp][slot]
    float *operand;          // [sample][node]
    int (*tops)[samples];    // [warp]
    int (*indices)[samples]; // [feed]
    circuit_feed *feeds;
    circuit_chained_sum *sums;
    int stride; // Of the operand, whose padding avoids bank conflicts.

    __device__ OnChip(void *start, const circuit_stage &stage, int warps)
        : ring(static_cast<Cell *>(start)), stride(stride_for(warps)) {
        operand = reinterpret_cast<float *>(ring + warps * depth);
        tops = reinterpret_cast<int(*)[samples]>(operand + samples * stride);
        indices = tops + warps;
        feeds = reinterpret_cast<circuit_feed *>(indices + stage.max_feeds);
        sums = reinterpret_cast<circuit_chained_sum *>(feeds + stage.max_feeds);
    }

    __host__ __device__ static int stride_for(int warps) {
        return warps * CIRCUIT_BAND + 16;
    }

    static size_t bytes(const circuit_stage &stage, int warps) {
        return warps * (depth * sizeof *ring + sizeof *tops) +
               samples * stride_for(warps) * sizeof *operand +
               stage.max_feeds * (sizeof *indices + sizeof *feeds) + stage.max_sums * sizeof *sums;
    }
};

// A block's chain and samples. Its rows beyond the batch repeat the last sample.
struct Route {
    OnChip chip;
    circuit_chain chain;
    int first_sample, batch;

    __device__ int sample(int row) const {
        return min(first_sample + row, batch - 1);
    }

    // Where the thread's quad for one of its samples goes in a matrix, or -1.
    __device__ int64_t place(int q, int width) const {
        const int own = first_sample + own_row(q);
        return own < batch && own_column() < width ? int64_t{own} * width + own_column() : -1;
    }
};

// Gives the warp's band of each feed in turn, and of weights cell by cell. A warp reads only what
// it has copied itself, so it waits for no other.
template <bool BACKWARD>
class Feeder {
  public:
    __device__ __forceinline__ explicit Feeder(const Route &route)
        : route_(route), ring_(route.chip.ring + own_warp() * depth) {
#pragma unroll 1
        for (int i = 0; i < depth - 1; i++)
            start_copying(ring_[i]);
    }

    // The cell is the caller's until the next call.
    __device__ __forceinline__ Cell &take() {
        __syncwarp();
        start_copying(ring_[slot_]);
        slot_ = slot_ == depth - 1 ? 0 : slot_ + 1;
        gpu::wait_for_copies<depth - 1>();
        __syncwarp();
        return ring_[slot_];
    }

    __device__ __forceinline__ Fragment take_rows() {
        Cell &cell = take();
        return {{cell.own(0), cell.own(1), cell.own(2), cell.own(3)}};
    }

    __device__ __forceinline__ Fragment take_shrunk_rows() {
        Fragment taken = take_rows();
        UNROLL
        for (Quad &quad : taken.of)
            quad = unpack_shrunk({__float_as_uint(quad.at[0]), __float_as_uint(quad.at[1])});
        return taken;
    }

  private:
    __device__ __forceinline__ void start_copying(Cell &cell) {
        if (terms_left_ <= 0 && feed_ < route_.chain.feeds) {
            const circuit_feed feed = route_.chip.feeds[feed_++];
            if (feed.kind == CIRCUIT_WEIGHTS)
                open_weights(feed);
            else
                copy_rows(feed, cell);
        }
        if (terms_left_ > 0)
            copy_weights(cell);
        gpu::end_group_of_copies();
    }

    __device__ __forceinline__ void copy_rows(const circuit_feed &feed, Cell &cell) const {
        const bool exists = own_column() < feed.width;
        int64_t places[own_rows];
        UNROLL
        for (int q = 0; q < own_rows; q++) {
            const int row = !BACKWARD && feed.kind == CIRCUIT_TABLE_ROWS
                                ? route_.chip.indices[feed_ - 1][own_row(q)]
                                : route_.sample(own_row(q));
            places[q] = int64_t{row} * feed.stride + own_column();
        }
        const bool is_packed = BACKWARD && feed.kind == CIRCUIT_PACKED;
        UNROLL
        for (int q = 0; q < own_rows && is_packed; q++)
            gpu::start_copy<8>(&cell.own(q), static_cast<const uint16_t *>(feed.matrix) + places[q],
                               exists);
        UNROLL
        for (int q = 0; q < own_rows && !is_packed; q++)
            gpu::start_copy<16>(&cell.own(q), static_cast<const float *>(feed.matrix) + places[q],
                                exists);
    }

    // The warp's band is one of the weights' rows forward, and one of their columns backward.
    __device__ __forceinline__ void open_weights(const circuit_feed &feed) {
        const int row = own_row(0) + (BACKWARD ? 0 : own_warp() * CIRCUIT_BAND),
                  column = BACKWARD ? own_column() : own_column() % CIRCUIT_BAND;
        stride_ = feed.stride;
        weights_ = static_cast<const float *>(feed.matrix) + row * stride_ + column;
        rows_left_ = feed.rows - row;
        columns_left_ = feed.width - column;
        terms_left_ = BACKWARD ? feed.rows : feed.width;
    }

    __device__ __forceinline__ void copy_weights(Cell &cell) {
        UNROLL
        for (int q = 0; q < CIRCUIT_BAND / 4; q++)
            gpu::start_copy<16>(&cell.own(q), weights_ + 4 * q * stride_,
                                (4 * q < rows_left_) & (columns_left_ > 0));
        weights_ += CIRCUIT_BAND * (BACKWARD ? stride_ : 1);
        (BACKWARD ? rows_left_ : columns_left_) -= CIRCUIT_BAND;
        terms_left_ -= CIRCUIT_BAND;
    }

    const Route &route_;
    Cell *const ring_;
    int slot_ = depth - 1, feed_ = 0;
    const float *weights_ = nullptr;
    int stride_ = 0, terms_left_ = 0, rows_left_ = 0, columns_left_ = 0;
};

// The weights for 16 terms from `first` on.
template <bool BACKWARD>
__device__ __forceinline__ Fragment weights_in(Cell &cell, int first) {
    Fragment read;
    UNROLL
    for (int i = 0; i < 4; i++)
        read.of[i] = BACKWARD ? cell.at(first + 4 * lane_place() + i, lane_group())
                              : cell.at(4 * lane_group() + i, first / 4 + lane_place());
    return (BACKWARD ? read.transposed() : read).regrouped();
}

// Shares the operand among the block's warps, and multiplies it by the weights that come next.
template <bool BACKWARD>
__device__ __forceinline__ Fragment multiply(const OnChip &chip, Feeder<BACKWARD> &feeder,
                                             const Fragment &operand, int terms) {
    UNROLL
    for (int q = 0; q < own_rows; q++)
        Quad::of(chip.operand + own_row(q) * chip.stride + own_column()) = operand.of[q];
    __syncthreads();
    const float *row = chip.operand + lane_group() * chip.stride + 4 * lane_place();
    Eight sums[2];
    Cell *cell = chip.ring;
#pragma unroll 1
    for (int start = 0; start < terms; start += CIRCUIT_BAND) {
        cell = &feeder.take();
        UNROLL
        for (int first = 0; first < CIRCUIT_BAND; first += fragment_terms) {
            const Quad rows[] = {Quad::of(row + start + first),
                                 Quad::of(row + 8 * chip.stride + start + first)};
            const Fragment weights = weights_in<BACKWARD>(*cell, first);
            UNROLL
            for (int i = 0; i < 8; i++)
                sums[i % 2].add(weights, rows[i % 2], i / 2);
        }
    }
    // The result goes through the last cell's even rows, for which its order of quads is made.
    __syncwarp();
    UNROLL
    for (int i = 0; i < 4; i++)
        cell->at(2 * (i / 2 * 8 + 2 * lane_place() + i % 2), lane_group()) =
            sums[i / 2].quad(i % 2);
    __syncwarp();
    Fragment result;
    UNROLL
    for (int q = 0; q < own_rows; q++)
        result.of[q] = cell->at(2 * own_row(q), threadIdx.x % row_lanes);
    return result;
}

__device__ int max_over_row(int value) {
    return over_lanes<row_lanes>(value, [](int a, int b) { return max(a, b); });
}

// A product. Each node has an exponent beside its sample's, since one that falls far behind the
// others may still overtake them.
struct Product {
    Fragment values;
    int exponents[own_rows], own_exponents[own_rows][4];

    template <class Visit>
    __device__ __forceinline__ void each(Visit visit) {
        UNROLL
        for (int i = 0; i < 4 * own_rows; i++)
            visit(values.of[i / 4].at[i % 4], own_exponents[i / 4][i % 4], i / 4);
    }

    // Makes room for a further factor.
    __device__ __forceinline__ void normalise() {
        each([](float &x, int &exponent, int) {
            const gpu::Scale<float> scale(gpu::leading_bits(x));
            x *= scale.factor;
            exponent += scale.exponent;
        });
    }

    // Makes it a shrunk E, with one exponent for all the block's nodes.
    __device__ __forceinline__ void align(const OnChip &chip) {
        const int lane = threadIdx.x % row_lanes, warps = blockDim.x / gpu::warp_lanes;
        int tops[own_rows] = {no_exponent, no_exponent, no_exponent, no_exponent};
        each([&](float &x, int &exponent, int q) {
            const int own = exponent + gpu::Scale<float>(gpu::leading_bits(x)).exponent;
            tops[q] = x > 0 ? max(tops[q], own) : tops[q];
        });
        UNROLL
        for (int q = 0; q < own_rows; q++) {
            tops[q] = max_over_row(tops[q]);
            if (warps > 1 && lane == 0)
                chip.tops[own_warp()][own_row(q)] = tops[q];
        }
        __syncthreads();
        UNROLL
        for (int q = 0; q < own_rows; q++) {
            if (warps > 1)
                tops[q] = max_over_row(chip.tops[min(lane, warps - 1)][own_row(q)]);
            // Zeros keep no exponent, so that adding exponents up cannot overflow.
            exponents[q] = tops[q] > no_exponent ? exponents[q] + tops[q] : 0;
        }
        each([&](float &x, int &exponent, int q) {
            x = x * gpu::power_of_two<float>(min(exponent - tops[q], 127)) * shrinking;
            exponent = 0;
        });
    }
};

__device__ __forceinline__ void ascend(const Route &route, bool keeps_all) {
    const OnChip &chip = route.chip;
    Feeder<false> feeder(route);
    Product product = {};
    product.each([](float &x, int &, int) { x = 1; });
    for (int i = 0, feed = 0; i < route.chain.sums; i++, feed++) {
        const circuit_chained_sum sum = chip.sums[i];
#pragma unroll 1
        for (int k = 0; k < sum.first_feeds; k++, feed++) {
            if (k + (i > 0) > 1)
                product.normalise();
            const Fragment factor = feeder.take_rows();
            UNROLL
            for (int q = 0; q < own_rows; q++) {
                product.values.of[q] = product.values.of[q] * factor.of[q];
                product.exponents[q] +=
                    chip.feeds[feed].kind == CIRCUIT_VALUES ? chip.indices[feed][own_row(q)] : 0;
            }
        }
        product.align(chip);
        UNROLL
        for (int q = 0; q < own_rows; q++) {
            const PackedQuad packed = pack_shrunk(product.values.of[q]);
            product.values.of[q] = unpack_shrunk<false>(packed);
            const int64_t at = route.place(q, sum.columns);
            if (keeps_all && sum.operand && at >= 0)
                PackedQuad::of(static_cast<uint16_t *>(in_global_memory(sum.operand)) + at) =
                    packed;
        }
        product.values = multiply(chip, feeder, product.values, sum.columns);
        UNROLL
        for (int q = 0; q < own_rows; q++) {
            product.values.of[q] = product.values.of[q] * restoring;
            const int64_t at = route.place(q, sum.rows);
            if (at < 0 || !(keeps_all || i == route.chain.sums - 1))
                continue;
            Quad::of(static_cast<float *>(in_global_memory(sum.values)) + at) =
                product.values.of[q];
            if (own_column() == 0)
                in_global_memory(sum.exponents)[route.first_sample + own_row(q)] =
                    product.exponents[q];
        }
    }
}

__device__ __forceinline__ void descend(const Route &route) {
    Feeder<true> feeder(route);
    Fragment flows = {}; // Shrunk.
    for (int i = 0; i < route.chain.sums; i++) {
        const circuit_chained_sum sum = route.chip.sums[i];
#pragma unroll 1
        for (int k = 0; k < sum.first_feeds; k++) {
            const Fragment more = feeder.take_shrunk_rows();
            UNROLL
            for (int q = 0; q < own_rows; q++)
                flows.of[q] = flows.of[q] + more.of[q];
        }
        Fragment ratios = feeder.take_rows();
        UNROLL
        for (int q = 0; q < own_rows && !sum.is_root; q++) {
            ratios.of[q] = ratios_of(flows.of[q] * restoring, ratios.of[q]);
            if (const int64_t at = route.place(q, sum.rows); at >= 0)
                Quad::of(static_cast<float *>(in_global_memory(sum.values)) + at) = ratios.of[q];
        }
        __syncthreads();
        flows = multiply(route.chip, feeder, ratios, sum.rows);
        const Fragment operand = feeder.take_shrunk_rows();
        UNROLL
        for (int q = 0; q < own_rows; q++) {
            flows.of[q] = flows.of[q] * operand.of[q];
            if (const int64_t at = route.place(q, sum.columns); at >= 0)
                PackedQuad::of(static_cast<uint16_t *>(in_global_memory(sum.flows)) + at) =
                    pack_shrunk(flows.of[q]);
        }
    }
}

// The chain's lists do not change, so they need not wait for the previous kernel.
__device__ void stage_lists(const circuit_stage &stage, const Route &route) {
    const OnChip &chip = route.chip;
    for (int i = threadIdx.x; i < route.chain.sums; i += blockDim.x)
        chip.sums[i] = stage.sums[route.chain.first_sum + i];
    for (int i = threadIdx.x; i < route.chain.feeds; i += blockDim.x)
        chip.feeds[i] = stage.feeds[route.chain.first_feed + i];
    __syncthreads();
    gpu::follow_previous_kernel();
    if (stage.backward)
        return;
    for (int i = threadIdx.x; i < route.chain.feeds * samples; i += blockDim.x)
        if (const int32_t *index = chip.feeds[i / samples].index)
            gpu::start_copy<4>(&chip.indices[i / samples][i % samples],
                               index + route.sample(i % samples), true);
    gpu::end_group_of_copies();
    gpu::wait_for_copies<0>();
    __syncthreads();
}

template <bool BACKWARD>
__global__ void __launch_bounds__(max_warps *gpu::warp_lanes, 2)
    walk(const __grid_constant__ circuit_stage stage, int batch) {
    extern __shared__ uint4 shared_memory[];
    const int tiles = (batch + samples - 1) / samples;
    const Route route{OnChip(shared_memory, stage, blockDim.x / gpu::warp_lanes),
                      stage.chain[blockIdx.x / tiles],
                      static_cast<int>(blockIdx.x % tiles * samples), batch};
    stage_lists(stage, route);
    if constexpr (BACKWARD)
        descend(route);
    else
        ascend(route, stage.keeps_all);
}

} // namespace

tb_status circuit_gpu_walk(const tb_context *context, const circuit_job *job,
                           const circuit_stage *stage) {
    const int batch = job->settings.batch;
    const unsigned warps = gpu::blocks_for(stage->widest, CIRCUIT_BAND);
    return gpu::launch({context->stream, stage->chains * gpu::blocks_for(batch, samples),
                        warps * gpu::warp_lanes, true, OnChip::bytes(*stage, warps)},
                       stage->backward ? walk<true> : walk<false>, *stage, batch);
}
