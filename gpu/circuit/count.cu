// The tables' flows on the block path, without atomics. One kernel sorts each table's readings,
// which are its uses' samples, by their rows. A second adds up each row's in that order. It leaves
// the crowded rows, such as that of missing values, to a third, which gives each a whole block.
#include <algorithm>

#include "gpu/circuit/packed.cuh"

namespace {

using namespace circuit;

constexpr int block_warps = 8, block_threads = block_warps * gpu::warp_lanes;

struct Work {
    circuit_counting counting;
    gpu::Divisor batch;
};

// A stable counting sort for a range of rows. Each warp takes its share of the readings in order.
class Sorter {
  public:
    static constexpr int rows = 2 * block_threads;

    struct OnChip {
        int places[block_warps][rows]; // First the counts, and then where the next reading goes.
        int before[block_warps], totals[block_warps]; // Each warp's readings of earlier rows, and
                                                      // the readings of its part of the range.
    };

    __device__ Sorter(const Work &work, const circuit_tally &table, int first_row, OnChip &chip)
        : work_(work), table_(table), first_row_(first_row), chip_(chip) {}

    __device__ void count() const {
        for (int row = lane_; row < rows; row += gpu::warp_lanes)
            chip_.places[warp_][row] = 0;
        __syncwarp();
        int before = 0;
        over_readings([&](int, int row) {
            before += row < 0;
            if (row >= 0 && row < rows)
                atomicAdd(&chip_.places[warp_][row], 1);
        });
        chip_.before[warp_] = __reduce_add_sync(~0u, before);
    }

    // A thread takes two rows.
    __device__ void find_starts() const {
        const int first = 2 * threadIdx.x;
        int own = 0;
        for (int w = 0; w < block_warps; w++)
            own += chip_.places[w][first] + chip_.places[w][first + 1];
        int end = own;
        for (int distance = 1; distance < gpu::warp_lanes; distance *= 2) {
            const int earlier = __shfl_sync(~0u, end, lane_ - distance);
            end += lane_ >= distance ? earlier : 0;
        }
        if (lane_ == gpu::warp_lanes - 1)
            chip_.totals[warp_] = end;
        __syncthreads();
        int start = end - own;
        for (int w = 0; w < block_warps; w++)
            start += chip_.before[w] + (w < warp_ ? chip_.totals[w] : 0);
        for (int row = first; row < first + 2; row++) {
            if (first_row_ + row <= table_.rows)
                work_.counting.starts[table_.first_start + first_row_ + row] = start;
            for (int w = 0; w < block_warps; w++) {
                const int count = chip_.places[w][row];
                chip_.places[w][row] = start;
                start += count;
            }
        }
    }

    __device__ void place() const {
        int32_t *order = work_.counting.order + int64_t{table_.first_use} * work_.batch.value;
        over_readings([&](int reading, int row) {
            const bool is_own = row >= 0 && row < rows;
            const unsigned peers = __match_any_sync(~0u, is_own ? row : -1);
            const int rank = __popc(peers & ((1u << lane_) - 1));
            if (is_own)
                order[chip_.places[warp_][row] + rank] = reading;
            __syncwarp();
            if (is_own && rank == 0)
                chip_.places[warp_][row] += __popc(peers);
            __syncwarp();
        });
    }

  private:
    // Gives each lane a reading and its row within the range. Past the end, the row is beyond that.
    template <class Visit>
    __device__ __forceinline__ void over_readings(Visit visit) const {
        constexpr int once = 8;
        const int all = table_.uses * work_.batch.value,
                  each = (all + block_threads - 1) / block_threads * gpu::warp_lanes;
        const int end = min(all, (warp_ + 1) * each);
        for (int first = warp_ * each; first < end; first += once * gpu::warp_lanes) {
            int found[once];
            UNROLL
            for (int k = 0; k < once; k++) {
                const int reading = first + k * gpu::warp_lanes + lane_;
                uint32_t use = min(reading, end - 1);
                const int sample = work_.batch.split(use);
                const int row = __ldg(work_.counting.uses[table_.first_use + use].index + sample);
                found[k] = reading < end ? row - first_row_ : rows;
            }
            UNROLL
            for (int k = 0; k < once; k++)
                if (first + k * gpu::warp_lanes < end)
                    visit(first + k * gpu::warp_lanes + lane_, found[k]);
        }
    }

    const Work &work_;
    const circuit_tally &table_;
    const int first_row_, warp_ = threadIdx.x / gpu::warp_lanes,
                          lane_ = threadIdx.x % gpu::warp_lanes;
    OnChip &chip_;
};

// Blocks are (table, range of rows).
__global__ void __launch_bounds__(block_threads) sort(const __grid_constant__ Work work) {
    __shared__ Sorter::OnChip chip;
    const circuit_tally table = work.counting.table[blockIdx.x];
    const int first_row = blockIdx.y * Sorter::rows;
    gpu::follow_previous_kernel();
    if (first_row > table.rows)
        return;
    const Sorter sorter(work, table, first_row, chip);
    sorter.count();
    __syncthreads();
    sorter.find_starts();
    __syncthreads();
    sorter.place();
}

// Four of a reading's flows, as the unfused steps leave them.
template <class F>
struct Unfused {
    using Real = typename F::Real;
    static constexpr Real scale = 1;
    Run<typename F::Stored, 4> operand, adjoint;

    __device__ __forceinline__ void load(const circuit_use &use, int64_t at) {
        using Stored = const typename F::Stored;
        operand = operand.of(static_cast<Stored *>(in_global_memory(use.operand)) + at);
        adjoint = adjoint.of(static_cast<Stored *>(in_global_memory(use.adjoint)) + at);
    }
    __device__ __forceinline__ Real flow(int i) const {
        return F::widened(operand.at[i]) * F::widened(adjoint.at[i]);
    }
};

struct Fused {
    using Real = float;
    static constexpr Real scale = restoring;
    PackedQuad packed;

    __device__ __forceinline__ void load(const circuit_use &use, int64_t at) {
        packed = PackedQuad::of(static_cast<const uint16_t *>(in_global_memory(use.adjoint)) + at);
    }
    __device__ __forceinline__ Real flow(int i) const {
        return unpack_shrunk(packed).at[i];
    }
};

// A thread's QUADS of a slice of a table's row. They are a block's width apart.
template <class Reading, int QUADS>
struct Totals {
    using Real = typename Reading::Real;
    // So many readings are on their way together. More would leave room for fewer warps.
    static constexpr int once = std::clamp<int>(64 / (QUADS * sizeof(Reading)), 1, 8);
    Run<Real, 4> of[QUADS];

    __device__ static int column(int slice, int q) {
        return 4 * ((slice * QUADS + q) * blockDim.x + threadIdx.x);
    }

    // Every `step`th of the sorted readings from `first` to before `end`.
    __device__ __forceinline__ void add(const Work &work, const circuit_tally &table, int slice,
                                        int first, int end, int step) {
        const int32_t *order = work.counting.order + int64_t{table.first_use} * work.batch.value;
        for (; first < end; first += once * step) {
            uint32_t numbers[once];
            Reading readings[once][QUADS];
            UNROLL
            for (int k = 0; k < once; k++)
                numbers[k] = order[min(first + k * step, end - 1)];
            UNROLL
            for (int k = 0; k < once && first + k * step < end; k++) {
                const int sample = work.batch.split(numbers[k]);
                const circuit_use use = work.counting.uses[table.first_use + numbers[k]];
                UNROLL
                for (int q = 0; q < QUADS; q++)
                    readings[k][q].load(use, sample * use.stride +
                                                 min(column(slice, q), table.width - 4));
            }
            UNROLL
            for (int k = 0; k < once && first + k * step < end; k++)
                each([&](Real &total, int q, int i) { total += readings[k][q].flow(i); });
        }
    }

    // Those of the other ways follow its own in `parts`.
    __device__ __forceinline__ void add_ways(const Totals *parts) {
        for (unsigned way = 1; way < blockDim.y; way++)
            each([&](Real &total, int q, int i) { total += parts[way * blockDim.x].of[q].at[i]; });
    }

    __device__ __forceinline__ void store(const Work &work, const circuit_tally &table, int slice,
                                          int row) {
        Real *flows =
            static_cast<Real *>(in_global_memory(table.flows)) + int64_t{row} * table.width;
        Totals earlier = {};
        UNROLL
        for (int q = 0; q < QUADS && work.counting.accumulates && column(slice, q) < table.width;
             q++)
            earlier.of[q] = Run<Real, 4>::of(flows + column(slice, q));
        each([&](Real &total, int q, int i) {
            total = total * Reading::scale + earlier.of[q].at[i];
        });
        UNROLL
        for (int q = 0; q < QUADS && column(slice, q) < table.width; q++)
            Run<Real, 4>::of(flows + column(slice, q)) = of[q];
    }

    template <class Visit>
    __device__ __forceinline__ void each(Visit visit) {
        UNROLL
        for (int i = 0; i < 4 * QUADS; i++)
            visit(of[i / 4].at[i % 4], i / 4, i % 4);
    }
};

// Threads are (quad, way, row): where each row has many readings, several ways share them out.
// Blocks are (table and group of rows, slice of columns), so what tables share is found in L2.
// A row with `crowd` readings or more is left out.
template <class Reading, int QUADS>
__global__ void __launch_bounds__(block_threads, 4)
    add_up(const __grid_constant__ Work work, int crowd, gpu::Divisor groups) {
    using Own = Totals<Reading, QUADS>;
    __shared__ Own parts[block_threads];
    uint32_t index = blockIdx.x;
    const int row = groups.split(index) * blockDim.z + threadIdx.z, way = threadIdx.y,
              ways = blockDim.y;
    const circuit_tally table = work.counting.table[index];
    const bool exists = row < table.rows && Own::column(blockIdx.y, 0) < table.width;
    gpu::follow_previous_kernel();
    const int32_t *starts = work.counting.starts + table.first_start + row;
    const int first = exists ? starts[0] : 0, end = exists ? starts[1] : 0;
    const bool is_crowded = end - first >= crowd;
    Own totals = {};
    totals.add(work, table, blockIdx.y, first + way, is_crowded ? 0 : end, ways);
    Own *own = parts + (threadIdx.z * ways + way) * blockDim.x + threadIdx.x;
    if (ways > 1) {
        *own = totals;
        __syncthreads();
    }
    if (!exists || is_crowded || way > 0 || (work.counting.accumulates && first == end))
        return;
    totals.add_ways(own);
    totals.store(work, table, blockIdx.y, row);
}

// Every crowded row holds a multiple of the crowd among the sorted readings. This gives the row
// whose first such multiple is `place`, or -1.
__device__ int crowded_row_at(const Work &work, int crowd, const circuit_tally &table,
                              int64_t place) {
    if (place >= int64_t{table.uses} * work.batch.value)
        return -1;
    uint32_t use = work.counting.order[int64_t{table.first_use} * work.batch.value + place];
    const int sample = work.batch.split(use);
    const int row = work.counting.uses[table.first_use + use].index[sample];
    const int32_t *starts = work.counting.starts + table.first_start + row;
    return starts[1] - starts[0] >= crowd && place - starts[0] < crowd ? row : -1;
}

// Threads are (quad, way). Blocks are (table and stretch of its readings, share of the slices).
template <class Reading>
__global__ void __launch_bounds__(block_threads)
    add_up_crowds(const __grid_constant__ Work work, int crowd, gpu::Divisor stretches,
                  int stretch_crowds) {
    using Own = Totals<Reading, 1>;
    __shared__ Own parts[block_threads];
    uint32_t index = blockIdx.x;
    const int thread = threadIdx.y * blockDim.x + threadIdx.x, lane = thread % gpu::warp_lanes;
    const int64_t place = (int64_t{stretches.split(index)} * stretch_crowds + lane) * crowd;
    const circuit_tally table = work.counting.table[index];
    gpu::follow_previous_kernel();
    const int found = lane < stretch_crowds ? crowded_row_at(work, crowd, table, place) : -1;
    for (unsigned left = __ballot_sync(~0u, found >= 0); left; left &= left - 1) {
        const int row = __shfl_sync(~0u, found, __ffs(left) - 1);
        const int32_t *starts = work.counting.starts + table.first_start + row;
        for (int slice = blockIdx.y; 4 * slice * blockDim.x < table.width; slice += gridDim.y) {
            Own totals = {};
            totals.add(work, table, slice, starts[0] + threadIdx.y, starts[1], blockDim.y);
            parts[thread] = totals;
            __syncthreads();
            if (threadIdx.y == 0) {
                totals.add_ways(parts + thread);
                totals.store(work, table, slice, row);
            }
            __syncthreads();
        }
    }
}

int power_of_two_from(int64_t least, int most) {
    int power = 1;
    while (power < least && power < most)
        power *= 2;
    return power;
}

// Most blocks find nothing to do, so there are only enough to fill the device. Few tables get
// narrow slices, and so more blocks and more ways.
template <class Reading>
tb_status launch_add_up_crowds(const tb_context *context, const Work &work, int crowd) {
    const circuit_counting &counting = work.counting;
    const int64_t readings = int64_t{work.batch.value} * counting.max_uses;
    if (readings < crowd)
        return TB_OK;
    const unsigned wanted = gpu::blocks_for(4 * gpu_opened()->multiprocessors, counting.tables),
                   crowds = gpu::blocks_for(readings, crowd);
    const int lanes = power_of_two_from(counting.widest / 4, wanted > 8 ? 4 : 16);
    const unsigned shares = std::min(wanted, gpu::blocks_for(counting.widest, 4 * lanes));
    const int stretch_crowds =
        std::min<int>(gpu::blocks_for(crowds, wanted / shares), gpu::warp_lanes);
    const unsigned stretches = gpu::blocks_for(crowds, stretch_crowds);
    return gpu::launch({context->stream, dim3(counting.tables * stretches, shares),
                        dim3(lanes, block_threads / lanes), true},
                       add_up_crowds<Reading>, work, crowd, gpu::Divisor(stretches),
                       stretch_crowds);
}

template <class Reading, int QUADS>
tb_status launch_add_up(const tb_context *context, const Work &work) {
    constexpr int max_lanes = 16, max_rows = 64, readings_of_a_way = 32, crowd_of_a_way = 48;
    const circuit_counting &counting = work.counting;
    const int lanes = power_of_two_from(counting.widest / (4 * QUADS), max_lanes);
    const int64_t readings = int64_t{work.batch.value} * counting.max_uses / counting.max_rows;
    const int ways = power_of_two_from(readings / readings_of_a_way, block_threads / lanes);
    const dim3 threads(lanes, ways, std::min(block_threads / lanes / ways, max_rows));
    const unsigned groups = gpu::blocks_for(counting.max_rows, threads.z);
    const dim3 blocks(counting.tables * groups,
                      gpu::blocks_for(counting.widest, 4 * QUADS * lanes));
    const int crowd = crowd_of_a_way * ways;
    TB_TRY(gpu::launch({context->stream, blocks, threads, true}, add_up<Reading, QUADS>, work,
                       crowd, gpu::Divisor(groups)));
    return launch_add_up_crowds<Reading>(context, work, crowd);
}

} // namespace

tb_status circuit_gpu_count(const tb_context *context, const circuit_job *job,
                            const circuit_counting *counting) {
    const Work work{*counting, gpu::Divisor(job->settings.batch)};
    const dim3 blocks(counting->tables, gpu::blocks_for(counting->max_rows + 1, Sorter::rows));
    TB_TRY(gpu::launch({context->stream, blocks, block_threads, true}, sort, work));
    if (job->fused && counting->widest <= 16)
        return launch_add_up<Fused, 1>(context, work);
    if (job->fused)
        return (counting->widest <= 64 ? launch_add_up<Fused, 2> : launch_add_up<Fused, 4>)(context,
                                                                                            work);
    return in_format(job->stored, [&](auto format) {
        return launch_add_up<Unfused<decltype(format)>, 2>(context, work);
    });
}
