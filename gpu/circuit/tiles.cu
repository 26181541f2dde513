// The fused matrix products, a part of a tile for each block. The operands come through shared
// memory a step of the sum at a time, with the next steps on their way. Absent cells are not read,
// and steps that have no others are left out.
#include "gpu/circuit/operands.cuh"

namespace {

using namespace circuit;

struct Work {
    circuit_tiling tiling;
    const float *weights;
    float *flows;
    int64_t sum_entries;
    int batch, parts; // Of each tile.
};

// Among many others, a plain store may be split into its words.
__device__ void store_whole(float *to, const Quad &quad) {
    __stwb(reinterpret_cast<float4 *>(to), float4{quad.at[0], quad.at[1], quad.at[2], quad.at[3]});
}

// The three products follow. Each has the operand of which every warp has its Own part, the Shared
// one, its steps, and the Factor that a quad of the result meets at the end.

// What S and P have in common. The shared operand is a part of the samples.
template <int SIDE>
struct OverSamples {
    static constexpr bool owns_rows = false;
    const Side<SIDE> rows, columns;
    const circuit_tile_step *const step_list;
    const int steps, height;

    __device__ OverSamples(const Work &work, const circuit_tile &tile, int part, Side<SIDE> own)
        : rows(Side<SIDE>::from(part * SIDE)), columns(own),
          step_list(work.tiling.steps + tile.first_step), steps(tile.steps), height(work.batch) {}

    __device__ circuit_tile_step step(int i) const {
        return step_list[i];
    }
};

template <int SIDE>
struct Values : OverSamples<SIDE> {
    using Own = FloatsAlong<SIDE>;
    using Shared = PackedAlong<SIDE>;
    struct Factor {};
    const typename Own::From own;
    const typename Shared::From shared;
    float *const values;
    const int width;

    __device__ Values(const Work &work, const circuit_tile &tile, int part)
        : OverSamples<SIDE>(work, tile, part, Side<SIDE>::of_rows(tile)), own{work.weights +
                                                                                  tile.offset,
                                                                              tile.rows,
                                                                              tile.columns},
          shared{static_cast<const uint16_t *>(tile.operand), work.batch, tile.columns},
          values(static_cast<float *>(in_global_memory(tile.values))), width(tile.rows) {}

    __device__ void prefetch(int64_t) const {}
    __device__ Factor factor(int64_t) const {
        return {};
    }
    __device__ void store(int64_t at, const Quad &sums, Factor) const {
        store_whole(values + at, sums * restoring);
    }
};

template <int SIDE>
struct ProductFlows : OverSamples<SIDE> {
    using Own = FloatsAcross<SIDE>;
    using Shared = FloatsAlong<SIDE>;
    using Factor = PackedQuad;
    const typename Own::From own;
    const typename Shared::From shared;
    const uint16_t *const operand;
    uint16_t *const flows;
    const int width;

    __device__ ProductFlows(const Work &work, const circuit_tile &tile, int part)
        : OverSamples<SIDE>(work, tile, part, Side<SIDE>::from(tile.first_column)),
          own{work.weights + tile.offset, tile.rows, tile.columns},
          shared{static_cast<const float *>(tile.values), work.batch, tile.rows},
          operand(static_cast<const uint16_t *>(in_global_memory(tile.operand))),
          flows(static_cast<uint16_t *>(in_global_memory(tile.flows))), width(tile.columns) {}

    __device__ void prefetch(int64_t at) const {
        gpu::prefetch_to_l2(operand + at);
    }
    __device__ Factor factor(int64_t at) const {
        return PackedQuad::of(operand + at);
    }
    __device__ void store(int64_t at, const Quad &sums, const Factor &factor) const {
        const PackedQuad packed = pack_shrunk(unpack_shrunk(factor) * sums);
        __stwb(reinterpret_cast<uint2 *>(flows + at), uint2{packed.at[0], packed.at[1]});
    }
};

// A part is one way's share of the samples.
template <int SIDE>
struct WeightFlows {
    using Own = FloatsAcross<SIDE>;
    using Shared = PackedAcross<SIDE>;
    using Factor = Quad;
    static constexpr bool owns_rows = true;
    const typename Own::From own;
    const typename Shared::From shared;
    const Side<SIDE> rows, columns;
    const float *const weights;
    float *const flows;
    const int height, width;
    const bool accumulates;
    int first_step, steps;

    __device__ WeightFlows(const Work &work, const circuit_tile &tile, int part)
        : own{static_cast<const float *>(tile.values), tile.samples, tile.rows},
          shared{static_cast<const uint16_t *>(tile.operand), tile.samples, tile.columns},
          rows(Side<SIDE>::of_rows(tile)), columns(Side<SIDE>::from(tile.first_column)),
          weights(work.weights + tile.offset),
          flows((work.tiling.ways > 1 ? work.tiling.partial_flows + part * work.sum_entries
                                      : work.flows) +
                tile.offset),
          height(tile.rows), width(tile.columns),
          accumulates(work.tiling.accumulates && work.tiling.ways == 1) {
        const int all = (tile.samples + band - 1) / band,
                  each = (all + work.tiling.ways - 1) / work.tiling.ways;
        first_step = part * each;
        steps = min(each, all - first_step);
    }

    __device__ circuit_tile_step step(int i) const {
        return {(first_step + i) * band, ~0};
    }
    __device__ void prefetch(int64_t at) const {
        gpu::prefetch_to_l2(weights + at);
    }
    __device__ Factor factor(int64_t at) const {
        return Quad::of(weights + at);
    }
    __device__ void store(int64_t at, const Quad &sums, const Factor &factor) const {
        const Quad fresh = sums * restoring * factor;
        if (accumulates) // No other thread adds here. This only spares the wait for the old flows.
            gpu::add_atomically<4>(flows + at, fresh.at);
        else
            store_whole(flows + at, fresh);
    }
};

template <template <int> class Kind, int SIDE>
class Multiplier {
  public:
    using Product = Kind<SIDE>;
    static constexpr bool unpacks = !std::is_same_v<typename Product::Shared, FloatsAlong<SIDE>>;
    static constexpr int depth = 3; // Of the ring of steps.

    struct Slot {
        typename Product::Shared shared;
        typename Product::Own own;
    };

    // The result goes through shared memory too, so that warps store whole rows.
    union OnChip {
        struct {
            Slot slots[depth];
            gpu::SharedEight unpacked[unpacks ? SIDE / 8 : 1];
        } operands;
        float results[SIDE][SIDE + (Product::owns_rows ? 8 : 4)];
    };
    static_assert(sizeof(OnChip) <= gpu::max_shared_bytes);

    __device__ __forceinline__ Multiplier(const Product &product, OnChip &chip)
        : product_(product), chip_(chip) {
        if (product.steps > 0)
            next_ = product.step(0);
    }

    __device__ __forceinline__ void multiply() {
        UNROLL
        for (int i = 0; i < depth - 1; i++)
            start_copying(i, chip_.operands.slots[i]);
        for (int i = 0, slot = 0, last = depth - 1; i < product_.steps;
             i++, last = slot, slot = slot + 1 < depth ? slot + 1 : 0) {
            if (i == max(0, product_.steps - 2 * depth))
                prefetch_factors();
            gpu::wait_for_copies<depth - 2>();
            if (!unpacks)
                gpu::publish_operand();
            __syncthreads();
            add(chip_.operands.slots[slot],
                [&] { start_copying(i + depth - 1, chip_.operands.slots[last]); });
        }
    }

    // A thread takes the same quad of every few rows, and has all their factors on the way at once.
    __device__ __forceinline__ void store() const {
        constexpr int quads = SIDE / 4, at_once = tile_threads<SIDE> / quads, each = SIDE / at_once;
        const int own_row = threadIdx.x / quads, own_column = threadIdx.x % quads * 4;
        const int first_row = product_.rows.first + own_row,
                  column = product_.columns.at(own_column);
        const int rows = column < product_.width ? product_.height - first_row : 0;
        const int64_t first = int64_t{first_row} * product_.width + column;
        const auto down = [&](int i) {
            return product_.rows.offsets[i * at_once / band] + i * at_once % band;
        };
        __syncthreads();
        stage_result();
        typename Product::Factor factors[each] = {};
        UNROLL
        for (int i = 0; i < each; i++)
            if (down(i) < rows)
                factors[i] = product_.factor(first + int64_t{down(i)} * product_.width);
        __syncthreads();
        UNROLL
        for (int start = 0; start < each; start += 4) {
            Quad sums[4];
            UNROLL
            for (int i = start; i < start + 4; i++)
                sums[i % 4] = Quad::of(chip_.results[i * at_once + own_row] + own_column);
            UNROLL
            for (int i = start; i < start + 4; i++)
                if (down(i) < rows)
                    product_.store(first + int64_t{down(i)} * product_.width, sums[i % 4],
                                   factors[i]);
        }
    }

  private:
    __device__ static int warp_place() {
        return threadIdx.x / gpu::warp_lanes * warp_places;
    }

    __device__ __forceinline__ void start_copying(int i, Slot &slot) {
        const circuit_tile_step step = next_;
        if (i + 1 < product_.steps)
            next_ = product_.step(i + 1);
        if (i < product_.steps) {
            slot.own.start_copying(product_.own, step.start,
                                   Product::owns_rows ? product_.rows : product_.columns,
                                   step.bands);
            slot.shared.start_copying(product_.shared, step.start,
                                      Product::owns_rows ? product_.columns : product_.rows);
        }
        gpu::end_group_of_copies();
    }

    template <class Work>
    __device__ __forceinline__ void add(Slot &slot, Work meanwhile) {
        if constexpr (unpacks) {
            slot.shared.unpack(reinterpret_cast<FloatsAlong<SIDE> &>(chip_.operands.unpacked));
            gpu::publish_operand();
        }
        float4 own[4];
        UNROLL
        for (int i = 0; i < 4; i++)
            own[i] = slot.own.fragment(warp_place(), 8 * i);
        if constexpr (unpacks) {
            __syncthreads();
            gpu::multiply_shared(sums_, own, chip_.operands.unpacked, meanwhile);
        } else {
            gpu::multiply_shared(sums_, own, slot.shared.eights, meanwhile);
        }
    }

    // A thread takes a row of each band.
    __device__ __forceinline__ void prefetch_factors() const {
        const int column = product_.columns.first + threadIdx.x / band * band;
        UNROLL
        for (int offset : product_.rows.offsets) {
            const int row = product_.rows.first + offset + threadIdx.x % band;
            if (threadIdx.x < SIDE && row < product_.height && column < product_.width)
                product_.prefetch(int64_t{row} * product_.width + column);
        }
    }

    __device__ __forceinline__ void stage_result() const {
        UNROLL
        for (int i = 0; i < SIDE / 2; i++) {
            const int own = warp_place() + threadIdx.x % gpu::warp_lanes / 4 + i % 4 / 2 * 8,
                      shared = i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2;
            (Product::owns_rows ? chip_.results[own][shared] : chip_.results[shared][own]) =
                sums_[i / 4][i % 4];
        }
    }

    const Product &product_;
    OnChip &chip_;
    circuit_tile_step next_ = {};
    float sums_[SIDE / 8][4] = {};
};

template <template <int> class Kind, int SIDE>
__global__ void __launch_bounds__(tile_threads<SIDE>, 512 / tile_threads<SIDE>)
    multiply(const __grid_constant__ Work work) {
    using Own = Multiplier<Kind, SIDE>;
    extern __shared__ __align__(1024) uint4 shared_memory[];
    const Kind<SIDE> product(work, work.tiling.tile[blockIdx.x / work.parts],
                             blockIdx.x % work.parts);
    Own multiplier(product, *reinterpret_cast<typename Own::OnChip *>(shared_memory));
    gpu::follow_previous_kernel();
    multiplier.multiply();
    multiplier.store();
}

__global__ void add_parts(const Work work) {
    const int64_t at = 4 * gpu::thread_in_grid();
    gpu::follow_previous_kernel();
    if (at >= work.sum_entries)
        return;
    Quad total = work.tiling.accumulates ? Quad::of(work.flows + at) : Quad{};
#pragma unroll 8
    for (int way = 0; way < work.tiling.ways; way++)
        total = total + Quad::of(work.tiling.partial_flows + way * work.sum_entries + at);
    Quad::of(work.flows + at) = total;
}

template <template <int> class Kind, int SIDE>
tb_status launch_tiles(const tb_context *context, const Work &work) {
    return gpu::launch({context->stream, dim3(work.tiling.tiles * work.parts), tile_threads<SIDE>,
                        true, sizeof(typename Multiplier<Kind, SIDE>::OnChip)},
                       multiply<Kind, SIDE>, work);
}

template <template <int> class Kind>
tb_status launch_tiles(const tb_context *context, const Work &work) {
    constexpr int large = CIRCUIT_MAX_TILE_BANDS * band;
    return work.tiling.bands == CIRCUIT_MAX_TILE_BANDS
               ? launch_tiles<Kind, large>(context, work)
               : launch_tiles<Kind, large / 2>(context, work);
}

} // namespace

tb_status circuit_gpu_tile(const tb_context *context, const circuit_job *job,
                           const circuit_tiling *tiling) {
    constexpr int threads = 128;
    const int batch = job->settings.batch;
    Work work{*tiling,
              static_cast<const float *>(job->weights),
              static_cast<float *>(job->flows),
              job->layout.sum_entries,
              batch,
              static_cast<int>(gpu::blocks_for(batch, tiling->bands * band))};
    if (tiling->result == CIRCUIT_MAKES_VALUES)
        return launch_tiles<Values>(context, work);
    if (tiling->result == CIRCUIT_MAKES_ADJOINTS)
        return launch_tiles<ProductFlows>(context, work);
    work.parts = tiling->ways;
    TB_TRY(launch_tiles<WeightFlows>(context, work));
    if (tiling->ways == 1)
        return TB_OK;
    return gpu::launch(
        {context->stream, gpu::blocks_for(work.sum_entries, 4 * threads), threads, true}, add_parts,
        work);
}
