// The node path: a thread for each node and sample, in logarithms. A warp is 32 samples of one
// node. A sum with many children is split among the warps of a block.
#include "gpu/circuit/formats.cuh"

namespace {

constexpr int block_warps = 8;

template <class Real>
struct Layer {
    const circuit_node *nodes;
    const int32_t *children, *rows;
    const Real *weights;
    Real *logarithms, *node_flows, *flows;
    int64_t count, batch;
    bool split;
};

template <class Real>
struct Thread {
    const Layer<Real> &layer;
    circuit_node node;
    int64_t sample;
    bool has_node, active;
    int first_edge, edge_step;

    __device__ explicit Thread(const Layer<Real> &l) : layer(l) {
        const unsigned tiles = (l.batch + gpu::warp_lanes - 1) / gpu::warp_lanes,
                       group = blockIdx.x / tiles;
        const int64_t index = l.split ? group : int64_t{group} * block_warps + threadIdx.y;
        const int64_t own_sample = int64_t{blockIdx.x % tiles} * gpu::warp_lanes + threadIdx.x;
        has_node = index < l.count;
        active = has_node && own_sample < l.batch;
        node = l.nodes[min(index, l.count - 1)];
        sample = min(own_sample, l.batch - 1);
        first_edge = l.split ? threadIdx.y : 0;
        edge_step = l.split ? block_warps : 1;
    }

    __device__ int64_t own() const {
        return node.node * layer.batch + sample;
    }
    __device__ int64_t child(int j) const {
        return (layer.children[node.first_child + j] + node.lane) * layer.batch + sample;
    }
    __device__ int64_t table_entry() const {
        return node.offset + int64_t{layer.rows[node.lane * layer.batch + sample]} * node.children;
    }
};

// The number sum x exp(top), which takes terms in any order with one exponential each.
template <class Real>
struct Total {
    Real top, sum;

    __device__ void add(Real weight, Real logarithm) {
        if (!(weight > 0 && logarithm > -INFINITY))
            return;
        const Real smaller = exp(-fabs(logarithm - top));
        sum = logarithm > top ? sum * smaller + weight : sum + weight * smaller;
        top = max(top, logarithm);
    }
};

template <class Real>
__device__ Real add_children(const Thread<Real> &t) {
    __shared__ Total<Real> parts[block_warps][gpu::warp_lanes];
    Total<Real> total{-INFINITY, 0};
#pragma unroll 4
    for (int j = t.first_edge; j < t.node.children; j += t.edge_step)
        total.add(t.layer.weights[t.node.offset + j], t.layer.logarithms[t.child(j)]);
    if (t.layer.split) {
        parts[threadIdx.y][threadIdx.x] = total;
        __syncthreads();
        for (int w = 1; w < block_warps && threadIdx.y == 0; w++)
            total.add(parts[w][threadIdx.x].sum, parts[w][threadIdx.x].top);
    }
    return log(total.sum) + total.top;
}

template <class Real, circuit_kind KIND>
__global__ void forward(const __grid_constant__ Layer<Real> layer) {
    const Thread<Real> t(layer);
    if (!t.has_node)
        return;
    Real logarithm = 0;
    if constexpr (KIND == CIRCUIT_INPUT)
        logarithm = log(layer.weights[t.table_entry()]);
    else if constexpr (KIND == CIRCUIT_SUM)
        logarithm = add_children(t);
    else
        for (int j = 0; j < t.node.children; j++)
            logarithm += layer.logarithms[t.child(j)];
    if (t.active && t.first_edge == 0)
        layer.logarithms[t.own()] = logarithm;
}

// A node that has any flow has a finite logarithm.
template <class Real>
__device__ void send_to_children(const Thread<Real> &t, Real flow) {
    const Layer<Real> &layer = t.layer;
    const Real own = layer.logarithms[t.own()];
    for (int j = t.first_edge; j < t.node.children; j += t.edge_step) {
        const Real weight = layer.weights[t.node.offset + j];
        if (weight == 0)
            continue;
        const Real share =
            flow > 0 ? flow * min(Real(1), weight * exp(layer.logarithms[t.child(j)] - own)) : 0;
        if (share > 0)
            atomicAdd(layer.node_flows + t.child(j), share);
        const Real total = gpu::warp_sum(share);
        if (threadIdx.x == 0)
            atomicAdd(layer.flows + t.node.offset + j, total);
    }
}

template <class Real, circuit_kind KIND>
__global__ void backward(const __grid_constant__ Layer<Real> layer) {
    const Thread<Real> t(layer);
    const Real flow = t.active ? layer.node_flows[t.own()] : 0;
    if (!__any_sync(~0u, flow > 0))
        return;
    if constexpr (KIND == CIRCUIT_SUM)
        send_to_children(t, flow);
    if (KIND == CIRCUIT_INPUT && flow > 0)
        atomicAdd(layer.flows + t.table_entry(), flow);
    for (int j = 0; KIND == CIRCUIT_PRODUCT && j < t.node.children && flow > 0; j++)
        atomicAdd(layer.node_flows + t.child(j), flow);
}

template <class Real>
__global__ void read_root(const Real *root, Real *root_flows, const int32_t *counts, int64_t batch,
                          double *log_likelihoods) {
    const int64_t sample = gpu::thread_in_grid();
    if (sample < batch)
        log_likelihoods[sample] = root[sample];
    if (sample < batch && root_flows)
        root_flows[sample] = counts[sample] && root[sample] > -INFINITY;
}

template <class Real>
tb_status launch_group(const tb_context *context, Layer<Real> layer, circuit_node_group group,
                       bool is_backward) {
    void (*const kernels[CIRCUIT_KINDS][2])(Layer<Real>) = {
        {forward<Real, CIRCUIT_INPUT>, backward<Real, CIRCUIT_INPUT>},
        {forward<Real, CIRCUIT_PRODUCT>, backward<Real, CIRCUIT_PRODUCT>},
        {forward<Real, CIRCUIT_SUM>, backward<Real, CIRCUIT_SUM>}};
    const char *const phases[CIRCUIT_KINDS] = {"input_layers", "product_layers", "sum_layers"};
    layer.nodes += group.first;
    layer.count = group.count;
    layer.split = group.has_many_children;
    const unsigned blocks = gpu::blocks_for(group.count, layer.split ? 1 : block_warps) *
                            gpu::blocks_for(layer.batch, gpu::warp_lanes);
    tb_mark(context, phases[group.kind]);
    return gpu::launch({context->stream, blocks, dim3(gpu::warp_lanes, block_warps)},
                       kernels[group.kind][is_backward], layer);
}

template <class Real>
tb_status pass(const tb_context *context, const circuit_job *job, const circuit_node_plan *plan,
               Real *memory, bool is_backward) {
    constexpr int threads = 128;
    const int64_t batch = job->settings.batch, cells = plan->node_count * batch;
    const Layer<Real> layer{plan->nodes,
                            plan->children,
                            job->rows,
                            static_cast<const Real *>(job->weights),
                            memory,
                            memory + cells,
                            static_cast<Real *>(job->flows),
                            0,
                            batch,
                            false};
    for (int64_t g = 0; g < plan->group_count; g++)
        TB_TRY(launch_group(context, layer, plan->groups[g], false));
    if (is_backward)
        TB_TRY(gpu_check(cudaMemsetAsync(layer.node_flows, 0, cells * sizeof(Real),
                                         static_cast<cudaStream_t>(context->stream)),
                         "to clear memory"));
    TB_TRY(gpu::launch(
        {context->stream, gpu::blocks_for(batch, threads), threads}, read_root<Real>,
        memory + cells - batch, is_backward ? layer.node_flows + cells - batch : nullptr,
        job->rows + job->layout.graph.variables * batch, batch, job->log_likelihoods));
    for (int64_t g = plan->group_count - 1; g >= 0 && is_backward; g--)
        TB_TRY(launch_group(context, layer, plan->groups[g], true));
    return TB_OK;
}

} // namespace

tb_status circuit_gpu_nodes(const tb_context *context, const circuit_job *job,
                            const circuit_node_plan *plan, void *memory, bool backward) {
    return job->real == TB_DOUBLE
               ? pass(context, job, plan, static_cast<double *>(memory), backward)
               : pass(context, job, plan, static_cast<float *>(memory), backward);
}
