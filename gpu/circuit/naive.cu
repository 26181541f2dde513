// The baseline: a thread for each node and sample, in logarithms, and a launch for each layer. A
// warp is 32 samples of one node. Flows are sent with atomics, so their last bits vary.
#include "gpu/circuit/node_pass.cuh"

namespace {

using namespace circuit;

template <class Real>
struct Thread {
    const Pass<Real, 1> &pass;
    int index, sample;
    bool has_node, active;
    circuit_node node;

    __device__ Thread(const Pass<Real, 1> &own_pass, const circuit_node_layer &layer)
        : pass(own_pass) {
        const int place = blockIdx.x / pass.tiles * node_warps + threadIdx.y;
        const int own_sample = blockIdx.x % pass.tiles * gpu::warp_lanes + threadIdx.x;
        has_node = place < layer.count;
        active = has_node && own_sample < pass.batch;
        index = layer.first + min(place, layer.count - 1);
        sample = min(own_sample, pass.batch - 1);
        node = pass.plan.nodes[index];
    }

    __device__ int64_t cell(int n) const {
        return int64_t{n} * pass.stride + sample;
    }

    __device__ int64_t table_entry() const {
        return node.offset +
               int64_t{pass.rows[int64_t{node.first_term} * pass.batch + sample]} * node.span;
    }

    // With the cell of each factor of a product.
    template <class Visit>
    __device__ void over_factors(Visit visit) const {
        for (int i = 0; i < node.terms; i++) {
            const circuit_node_term term = pass.plan.terms[node.first_term + i];
            visit(cell(term.first + node.lane));
            if (term.second >= 0)
                visit(cell(term.second + node.lane));
        }
    }

    // With the cell of each child of a sum, and the place of its weight.
    template <class Visit>
    __device__ void over_children(Visit visit) const {
        for (int i = 0; i < node.terms; i++) {
            const circuit_node_term term = pass.plan.terms[node.first_term + i];
#pragma unroll 4
            for (int j = 0; j < term.width; j++)
                visit(cell(term.first + j), node.offset + term.column + j);
        }
    }
};

template <class Real, circuit_kind KIND>
__global__ void forward(const __grid_constant__ Pass<Real, 1> pass,
                        const circuit_node_layer layer) {
    const Thread<Real> t(pass, layer);
    if (!t.active)
        return;
    Real logarithm = 0;
    if constexpr (KIND == CIRCUIT_INPUT) {
        logarithm = log(pass.weights[t.table_entry()]);
    } else if constexpr (KIND == CIRCUIT_PRODUCT) {
        t.over_factors([&](int64_t factor) { logarithm += pass.logarithms[factor]; });
    } else {
        Total<Real> total = Total<Real>::zero();
        t.over_children([&](int64_t child, int64_t at) {
            const Real weight = pass.weights[at], own = pass.logarithms[child];
            total.add(weight, weight > 0 ? own : -INFINITY);
        });
        logarithm = total.logarithm();
    }
    pass.logarithms[t.cell(t.index)] = logarithm;
    if (t.index != pass.plan.root)
        return;
    pass.log_likelihoods[t.sample] = logarithm;
    if (pass.flows)
        pass.node_flows[t.cell(t.index)] = pass.counts[t.sample] && logarithm > -INFINITY;
}

template <class Real>
__device__ void send_to_children(const Thread<Real> &t, Real flow) {
    const Pass<Real, 1> &pass = t.pass;
    const Real own = pass.logarithms[t.cell(t.index)];
    t.over_children([&](int64_t child, int64_t at) {
        const Real weight = pass.weights[at];
        if (weight == 0)
            return;
        const Real share = edge_flow(flow, own, weight, pass.logarithms[child]);
        if (share > 0)
            atomicAdd(pass.node_flows + child, share);
        const Real total = gpu::warp_sum(share);
        if (threadIdx.x == 0)
            atomicAdd(pass.flows + at, total);
    });
}

template <class Real, circuit_kind KIND>
__global__ void backward(const __grid_constant__ Pass<Real, 1> pass,
                         const circuit_node_layer layer) {
    const Thread<Real> t(pass, layer);
    const Real flow = t.active ? pass.node_flows[t.cell(t.index)] : 0;
    if (!__any_sync(~0u, flow > 0))
        return;
    if constexpr (KIND == CIRCUIT_SUM)
        send_to_children(t, flow);
    if (KIND == CIRCUIT_INPUT && flow > 0)
        atomicAdd(pass.flows + t.table_entry(), flow);
    if (KIND == CIRCUIT_PRODUCT && flow > 0)
        t.over_factors([&](int64_t factor) { atomicAdd(pass.node_flows + factor, flow); });
}

template <class Real>
tb_status launch_layer(const tb_context *context, const Pass<Real, 1> &pass,
                       const circuit_node_layer &layer, bool is_backward) {
    void (*const kernels[CIRCUIT_KINDS][2])(Pass<Real, 1>, circuit_node_layer) = {
        {forward<Real, CIRCUIT_INPUT>, backward<Real, CIRCUIT_INPUT>},
        {forward<Real, CIRCUIT_PRODUCT>, backward<Real, CIRCUIT_PRODUCT>},
        {forward<Real, CIRCUIT_SUM>, backward<Real, CIRCUIT_SUM>}};
    mark_layer(context, layer);
    return gpu::launch({context->stream, gpu::blocks_for(layer.count, node_warps) * pass.tiles,
                        dim3(gpu::warp_lanes, node_warps)},
                       kernels[layer.kind][is_backward], pass, layer);
}

template <class Real>
tb_status launch_pass(const tb_context *context, const circuit_job *job,
                      const circuit_node_plan *plan, void *memory, bool is_backward) {
    const Pass<Real, 1> pass(job, plan, memory);
    if (is_backward)
        TB_TRY(gpu_check(cudaMemsetAsync(pass.node_flows, 0,
                                         sizeof(Real) * plan->node_count * pass.stride,
                                         static_cast<cudaStream_t>(context->stream)),
                         "to clear memory"));
    for (int i = 0; i < plan->layer_count; i++)
        TB_TRY(launch_layer(context, pass, plan->layers[i], false));
    for (int i = plan->layer_count - 1; i >= 0 && is_backward; i--)
        TB_TRY(launch_layer(context, pass, plan->layers[i], true));
    return TB_OK;
}

} // namespace

tb_status circuit_gpu_naive(const tb_context *context, const circuit_job *job,
                            const circuit_node_plan *plan, void *memory, bool backward) {
    return (job->real == TB_DOUBLE ? launch_pass<double> : launch_pass<float>)(context, job, plan,
                                                                               memory, backward);
}
