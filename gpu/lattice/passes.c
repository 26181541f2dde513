// The host's side of the solvers' passes: their queue, and waiting for it without stalling it.
#include "gpu/lattice/kernels.h"
#include "gpu/runtime/check.h"
#include "gpu/runtime/device.h"

static tb_status open_queue(lattice_queue *queue) {
    lattice_gpu_queue *own = NULL;
    TB_TRY(tb_pool_take(queue->context->host, 1, sizeof *own, &own));
    queue->own = own;
    // A batch's hop has the smallest blocks. A tiny lattice still has room for one of products.
    const int64_t blocks = queue->geometry->sites / 2 / LATTICE_GPU_LANES + LATTICE_MAX_TERMS;
    own->sums_stride = (size_t)blocks * LATTICE_SUMS;
    TB_TRY(tb_pool_take(queue->context->device, queue->batch, own->sums_stride * sizeof(double),
                        &own->partial_sums));
    TB_TRY(gpu_take_pinned(queue->context->host, queue->batch, sizeof(int), &own->progress));
    return gpu_take_pinned(queue->context->host, queue->batch, sizeof *own->products,
                           &own->products);
}

// An event between two kernels would keep them from overlapping, so this watches a progress word.
// Now and then it asks the stream, in case a kernel has failed.
static tb_status watch(const lattice_queue *queue, const volatile int *progress, int laps) {
    for (unsigned spins = 1; *progress % 2 == 0 && *progress / 2 < laps; spins++) {
        const cudaError_t state =
            spins % (1 << 20) ? cudaErrorNotReady : cudaStreamQuery(queue->context->stream);
        if (state != cudaErrorNotReady)
            return gpu_check(state, "in a kernel");
    }
    return TB_OK;
}

static tb_status await(lattice_queue *queue, int laps) {
    volatile int *progress = ((lattice_gpu_queue *)queue->own)->progress;
    LATTICE_EACH_SOURCE (k, queue->active) {
        TB_TRY(watch(queue, &progress[k], laps));
        const int seen = progress[k];
        if (seen % 2 == 1 && seen / 2 <= laps)
            queue->active &= ~lattice_only(k);
    }
    return TB_OK;
}

static tb_status settle(lattice_queue *queue) {
    volatile int *progress = ((lattice_gpu_queue *)queue->own)->progress;
    TB_TRY(gpu_wait());
    for (int k = 0; k < queue->batch; k++) {
        queue->active &= progress[k] % 2 ? ~lattice_only(k) : ~0u;
        progress[k] = 0;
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
    if (lattice_is_split(queue->geometry))
        return lattice_gpu_slab_hop(queue, pass, control);
    if (lattice_source_count(queue->active) > 1 || pass->left_out)
        return lattice_gpu_batch_hop(queue, pass, control);
    return lattice_gpu_hop(queue, pass, control);
}

const lattice_passes lattice_gpu_passes = {
    .open = open_queue,
    .hop = hop,
    .add = lattice_gpu_add,
    .sum = lattice_gpu_sum,
    .end = lattice_gpu_end,
    .await = await,
    .settle = settle,
    .add_slice_norms = lattice_gpu_add_slice_norms,
};
