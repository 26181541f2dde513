// The host's side of the solvers' passes: their queue, and waiting for it without stalling it.
#include "gpu/lattice/kernels.h"
#include "gpu/runtime/check.h"
#include "gpu/runtime/device.h"

static void release_pinned(void *data, size_t bytes) {
    cudaFreeHost(data);
}

static tb_status open_queue(lattice_queue *queue) {
    lattice_gpu_queue *own = NULL;
    TB_TRY(tb_pool_take(queue->context->host, 1, sizeof *own, &own));
    queue->own = own;
    const int64_t blocks = queue->geometry->sites / 2 / LATTICE_GPU_BLOCK_THREADS + 1;
    TB_TRY(tb_pool_take(queue->context->device, blocks * LATTICE_SUMS, sizeof(double),
                        &own->partial_sums));
    void *pinned = NULL;
    TB_TRY(gpu_check(cudaHostAlloc(&pinned, sizeof(int), cudaHostAllocMapped), "to pin memory"));
    tb_pool_adopt(queue->context->host, pinned, sizeof(int), release_pinned);
    own->progress = pinned;
    *own->progress = 0;
    return TB_OK;
}

// An event between two kernels would keep them from overlapping, so this watches the progress word.
// Now and then it asks the stream, in case a kernel has failed.
static tb_status await(const lattice_queue *queue, int iterations, bool *halted) {
    volatile int *progress = ((lattice_gpu_queue *)queue->own)->progress;
    for (unsigned spins = 1; *progress % 2 == 0 && *progress / 2 < iterations; spins++) {
        const cudaError_t state =
            spins % (1 << 20) ? cudaErrorNotReady : cudaStreamQuery(queue->context->stream);
        if (state != cudaErrorNotReady) {
            TB_TRY(gpu_check(state, "in a kernel"));
            break;
        }
    }
    *halted = *progress % 2;
    if (*halted) {
        TB_TRY(gpu_wait());
        *progress = 0;
    }
    return TB_OK;
}

tb_status lattice_gpu_advance_together(const lattice_queue *queue, lattice_step step) {
    const tb_memory *memory = tb_device_memory(queue->context);
    double sums[LATTICE_SUMS];
    if (step == LATTICE_KEEP_ADDING)
        return TB_OK;
    TB_TRY(memory->copy(sums, queue->scalars->sums, sizeof sums));
    tb_sum_over(queue->geometry->communicator, sums, LATTICE_SUMS);
    TB_TRY(memory->copy(queue->scalars->sums, sums, sizeof sums));
    TB_TRY(lattice_gpu_advance_alone(queue, 0, (lattice_control){LATTICE_NEVER, 0, step}));
    return gpu_wait();
}

static tb_status hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                     lattice_control control) {
    return (lattice_is_split(queue->geometry) ? lattice_gpu_slab_hop : lattice_gpu_hop)(queue, pass,
                                                                                        control);
}

const lattice_passes lattice_gpu_passes = {
    .open = open_queue,
    .hop = hop,
    .add = lattice_gpu_add,
    .sum = lattice_gpu_sum,
    .end = lattice_gpu_end,
    .await = await,
    .add_slice_norms = lattice_gpu_add_slice_norms,
};
