// A piece of one sample, spread over LANES neighbouring lanes of a warp.
#pragma once

#include "gpu/circuit/packed.cuh"

namespace circuit {

// Blocks run through all the pieces of a few samples before the next, so that what pieces share is
// found in L2. `samples` is how many one block takes.
template <class Kernel, class Work>
tb_status launch_over_samples(const tb_context *context, const circuit_job *job, Kernel kernel,
                              const Work &work, int items, dim3 threads, int samples) {
    constexpr unsigned max_grid_rows = 65535;
    const int batch = job->settings.batch;
    for (int first = 0; first < batch; first += max_grid_rows * samples) {
        const dim3 blocks(items, min(gpu::blocks_for(batch - first, samples), max_grid_rows));
        TB_TRY(gpu::launch({context->stream, blocks, threads, true}, kernel, work, batch, first));
    }
    return TB_OK;
}

template <class F, int LANES, int SIZE>
struct Share {
    using Real = typename F::Real;
    using Stored = typename F::Stored;
    static constexpr int runs = SIZE / F::run;
    Real at[SIZE];

    __device__ static int column(int run) {
        return (run * LANES + threadIdx.x % LANES) * F::run;
    }

    // Beyond the width, it repeats the first run.
    __device__ __forceinline__ static Share load(const void *row, int width) {
        Share share;
        UNROLL
        for (int r = 0; r < runs; r++) {
            const Stored *from =
                static_cast<const Stored *>(row) + (column(r) < width ? column(r) : 0);
            __builtin_assume(__isGlobal(from));
            F::unpack(*reinterpret_cast<const uint4 *>(from), share.at + r * F::run);
        }
        return share;
    }

    // Only an operand of a product need be rounded to tf32.
    __device__ __forceinline__ void store(void *row, int width, bool is_operand) const {
        UNROLL
        for (int r = 0; r < runs; r++) {
            Stored *to = static_cast<Stored *>(row) + column(r);
            __builtin_assume(__isGlobal(to));
            if (column(r) < width)
                *reinterpret_cast<uint4 *>(to) = F::pack(at + r * F::run, is_operand);
        }
    }

    // These two are for the fused steps.

    __device__ __forceinline__ static Share load_shrunk(const uint16_t *row, int width) {
        Share share;
        UNROLL
        for (int r = 0; r < runs; r++) {
            const Quad quad = unpack_shrunk(
                PackedQuad::of(in_global_memory(row) + (column(r) < width ? column(r) : 0)));
            memcpy(share.at + r * F::run, &quad, sizeof quad);
        }
        return share;
    }

    __device__ __forceinline__ void store_packed(uint16_t *row, int width) const {
        UNROLL
        for (int r = 0; r < runs; r++) {
            const float *own = at + r * F::run;
            if (column(r) < width)
                PackedQuad::of(in_global_memory(row) + column(r)) =
                    pack_shrunk(Quad{{own[0], own[1], own[2], own[3]}} * shrinking);
        }
    }

    template <class Operation>
    __device__ __forceinline__ void each(Operation operation) {
        UNROLL
        for (int i = 0; i < SIZE; i++)
            operation(at[i], i);
    }
};

} // namespace circuit
