#include "gpu/circuit/backend.h"

#include "gpu/circuit/kernels.h"
#include "gpu/runtime/blas.h"
#include "gpu/runtime/check.h"
#include "gpu/runtime/replay.h"

static tb_status copy(const tb_context *context, void *to, const void *from, size_t bytes) {
    return gpu_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, context->stream),
                     "to copy");
}

static tb_status clear(const tb_context *context, void *data, size_t bytes) {
    return gpu_check(cudaMemsetAsync(data, 0, bytes, context->stream), "to clear memory");
}

static tb_status multiply(const tb_context *context, const circuit_job *job,
                          const circuit_multiplication *call) {
    return gpu_multiply(&(gpu_products){job->stored, !call->makes_flows, call->m, call->n, call->k,
                                        call->count, call->transposes_a, call->transposes_b,
                                        call->accumulates, call->host_pointers, call->pointers});
}

const circuit_backend circuit_gpu_backend = {
    .nodes_are_logarithms = true,
    .nodes_collect_flows = true,
    .has_costly_steps = true,
    .copy = copy,
    .clear = clear,
    .replay = gpu_replay,
    .open_blas = gpu_open_blas,
    .gather = circuit_gpu_gather,
    .multiply = multiply,
    .read_root = circuit_gpu_read_root,
    .collect = circuit_gpu_collect,
    .count = circuit_gpu_count,
    .check_values = circuit_gpu_check_values,
    .tile = circuit_gpu_tile,
    .walk = circuit_gpu_walk,
    .open_nodes = circuit_gpu_open_nodes,
    .pass_nodes = circuit_gpu_nodes,
    .weigh_flows = circuit_gpu_weigh_flows,
    .share_missing = circuit_gpu_share_missing,
    .update = circuit_gpu_update,
};
