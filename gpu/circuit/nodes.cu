// The layers of the node path. Every node collects its own flow from its parents, so no order is
// left to chance. A flag tells whether a node has any flow in a tile; in a deterministic circuit
// few have, and the others are passed over.
#include "gpu/circuit/node_counts.cuh"

namespace {

using namespace circuit;

// The node and the tile of a warp. In a split layer, a block's warps share one node's edges out.
struct Layer {
    int first, count, ways;
    gpu::Divisor groups; // Of nodes that have a block.

    struct Place {
        int node, tile, way;
    };

    __device__ Place place() const {
        uint32_t tile = blockIdx.x;
        const int group = groups.split(tile);
        const int index = ways > 1 ? group : group * node_warps + threadIdx.y;
        return {index < count ? first + index : CIRCUIT_NO_NODE, static_cast<int>(tile),
                ways > 1 ? static_cast<int>(threadIdx.y) : 0};
    }
};

// The lanes look up an edge each. Then the warp takes those that exist in their order, with the
// loads of several on their way at ONCE.
template <int ONCE, class Find, class Load, class Add>
__device__ __forceinline__ void over_edges(int edges, int way, int ways, Find find, Load load,
                                           Add add) {
    for (int first = way; first < edges; first += ways * gpu::warp_lanes) {
        const auto own = find(first + threadIdx.x * ways);
        for (unsigned left = __ballot_sync(~0u, own.weight > 0); left;) {
            const int count = __popc(left);
            decltype(find(0)) taken[ONCE];
            decltype(load(own)) loaded[ONCE];
            UNROLL
            for (int i = 0; i < ONCE && i < count; i++, left &= left - 1) {
                taken[i] = own.of_lane(__ffs(left) - 1);
                loaded[i] = load(taken[i]);
            }
            UNROLL
            for (int i = 0; i < ONCE && i < count; i++)
                add(taken[i], loaded[i]);
        }
    }
}

// The first warp of a split layer's block gets to `add` the others' parts, in their order.
template <class Part, class Add>
__device__ __forceinline__ void join_ways(int ways, const Part &own, Add add) {
    __shared__ Part parts[node_warps][gpu::warp_lanes];
    if (ways == 1)
        return;
    parts[threadIdx.y][threadIdx.x] = own;
    __syncthreads();
    for (int way = 1; way < ways && threadIdx.y == 0; way++)
        add(parts[way][threadIdx.x]);
}

// A sum or a product.
template <int ONCE, class P>
__device__ __forceinline__ typename P::Values combine(const Samples<P> &samples,
                                                      const circuit_node &node, int way, int ways) {
    using Real = typename P::Real;
    using Values = typename P::Values;
    const P &pass = samples.pass;
    const bool is_sum = node.kind == CIRCUIT_SUM;
    Run<Total<Real>, P::run> totals;
    UNROLL
    for (Total<Real> &total : totals.at)
        total = is_sum ? Total<Real>::zero() : Total<Real>{0, 1};
    int column;
    over_edges<ONCE>(
        is_sum || way == 0 ? node.terms * node.span : 0, way, is_sum ? ways : 1,
        [&](int k) { return edge_of(pass, node, k, column); },
        [&](const Edge<Real> &edge) {
            return Run<Values, 2>{{samples.load(pass.logarithms, edge.first),
                                   samples.load(pass.logarithms, edge.second)}};
        },
        [&](const Edge<Real> &edge, const Run<Values, 2> &factors) {
            UNROLL
            for (int i = 0; i < P::run; i++) {
                const Real logarithm = factors.at[0].at[i] + factors.at[1].at[i];
                if (is_sum)
                    totals.at[i].add(edge.weight, logarithm);
                else
                    totals.at[i].top += logarithm;
            }
        });
    join_ways(is_sum ? ways : 1, totals, [&](const auto &part) {
        UNROLL
        for (int i = 0; i < P::run; i++)
            totals.at[i].add(part.at[i].sum, part.at[i].top);
    });
    Values logarithms;
    UNROLL
    for (int i = 0; i < P::run; i++)
        logarithms.at[i] = totals.at[i].logarithm();
    return logarithms;
}

template <class P, int ONCE>
__global__ void __launch_bounds__(node_warps *gpu::warp_lanes)
    evaluate(const __grid_constant__ P pass, const Layer layer) {
    const Layer::Place at = layer.place();
    const circuit_node node = pass.plan.nodes[max(at.node, 0)];
    gpu::follow_previous_kernel();
    if (at.node < 0)
        return;
    const Samples<P> samples{pass, at.tile};
    typename P::Values own;
    if (node.kind != CIRCUIT_INPUT)
        own = combine<ONCE>(samples, node, at.way, layer.ways);
    UNROLL
    for (int i = 0; i < P::run && node.kind == CIRCUIT_INPUT; i++)
        own.at[i] = log(
            pass.weights[node.offset + int64_t{samples.category(node.first_term, i)} * node.span]);
    if (at.way > 0)
        return;
    samples.store(pass.logarithms, at.node, own);
    UNROLL
    for (int i = 0; i < P::run && at.node == pass.plan.root; i++)
        if (samples.has(i))
            pass.log_likelihoods[samples.own + i] = own.at[i];
}

// In place of the other factor, on an edge that comes from a product.
constexpr int from_product = CIRCUIT_NO_NODE - 1;

// Edge k from the parents, as the parent and the other factor. It is absent if it brings no flow.
template <class P>
__device__ Edge<typename P::Real> use_of(const Samples<P> &samples, const circuit_node_uses &uses,
                                         int k) {
    const int index = uses.span == 1 ? k : k / uses.span, j = k - index * uses.span;
    if (index >= uses.count)
        return {};
    const circuit_node_use use = samples.pass.plan.uses[uses.first + index];
    if (j >= use.parents)
        return {};
    if (use.offset < 0)
        return {use.parent + uses.lane, from_product,
                typename P::Real(samples.has_flow(use.parent + uses.lane))};
    const auto weight = samples.pass.weights[use.offset + int64_t{j} * use.stride + uses.lane];
    return {use.parent + j, use.sibling < 0 ? CIRCUIT_NO_NODE : use.sibling + uses.lane,
            samples.has_flow(use.parent + j) ? weight : 0};
}

template <class P, int ONCE>
__global__ void __launch_bounds__(node_warps *gpu::warp_lanes)
    collect(const __grid_constant__ P pass, const Layer layer) {
    using Real = typename P::Real;
    using Values = typename P::Values;
    const Layer::Place at = layer.place();
    const circuit_node_uses uses = pass.plan.uses_of[max(at.node, 0)];
    gpu::follow_previous_kernel();
    if (at.node < 0)
        return;
    const Samples<P> samples{pass, at.tile};
    Values flow{};
    over_edges<ONCE>(
        uses.count * uses.span, at.way, layer.ways, [&](int k) { return use_of(samples, uses, k); },
        [&](const Edge<Real> &edge) {
            const bool from_sum = edge.second != from_product;
            return Run<Values, 4>{
                {samples.load(pass.node_flows, edge.first),
                 samples.load(pass.logarithms, from_sum ? edge.first : CIRCUIT_NO_NODE),
                 samples.load(pass.logarithms, from_sum ? at.node : CIRCUIT_NO_NODE),
                 samples.load(pass.logarithms, edge.second)}};
        },
        [&](const Edge<Real> &edge, const Run<Values, 4> &loaded) {
            const auto &[sent, parent, own, sibling] = loaded.at;
            UNROLL
            for (int i = 0; i < P::run; i++)
                flow.at[i] +=
                    edge_flow(sent.at[i], parent.at[i], edge.weight, own.at[i] + sibling.at[i]);
        });
    join_ways(layer.ways, flow, [&](const Values &part) {
        UNROLL
        for (int i = 0; i < P::run; i++)
            flow.at[i] += part.at[i];
    });
    if (at.way > 0)
        return;
    bool has_flow = false;
    UNROLL
    for (int i = 0; i < P::run; i++) {
        if (at.node == pass.plan.root)
            flow.at[i] = samples.has(i) && pass.counts[samples.own + i] &&
                         pass.log_likelihoods[samples.own + i] > -INFINITY;
        has_flow |= samples.exist && flow.at[i] > 0;
    }
    has_flow = __any_sync(~0u, has_flow);
    if (has_flow)
        samples.store(pass.node_flows, at.node, flow);
    if (threadIdx.x == 0)
        samples.has_flow(at.node) = has_flow;
}

// A layer is split if its nodes have very many edges, or if it would leave the device half idle.
template <class P>
tb_status launch_layer(const tb_context *context, const P &pass, const circuit_node_layer &nodes,
                       bool backward) {
    const int64_t edges = nodes.edges[backward] / nodes.count;
    const bool has_few_warps =
        int64_t{nodes.count} * pass.tiles < 16 * gpu_opened()->multiprocessors;
    const bool splits = edges >= (has_few_warps ? 16 : 512);
    const unsigned groups = gpu::blocks_for(nodes.count, splits ? 1 : node_warps);
    void (*const kernels[2][2])(P, Layer) = {{evaluate<P, 1>, evaluate<P, 4>},
                                             {collect<P, 1>, collect<P, 3>}};
    mark_layer(context, nodes);
    return gpu::launch(
        {context->stream, groups * pass.tiles, dim3(gpu::warp_lanes, node_warps), true},
        kernels[backward][edges >= 3], pass,
        Layer{nodes.first, nodes.count, splits ? node_warps : 1, gpu::Divisor(groups)});
}

template <class P>
tb_status launch_pass(const tb_context *context, const circuit_job *job,
                      const circuit_node_plan *plan, void *memory, bool backward) {
    const P pass(job, plan, memory);
    for (int i = 0; i < plan->layer_count; i++)
        TB_TRY(launch_layer(context, pass, plan->layers[i], false));
    if (!backward)
        return TB_OK;
    for (int i = plan->layer_count - 1; i >= 0; i--)
        TB_TRY(launch_layer(context, pass, plan->layers[i], true));
    tb_mark(context, "sum_layers");
    return gpu::launch({context->stream, gpu::blocks_for(plan->share_count, node_warps),
                        dim3(gpu::warp_lanes, node_warps), true},
                       count<P>, pass);
}

} // namespace

tb_status circuit_gpu_open_nodes(const tb_context *context, const circuit_job *job,
                                 const circuit_node_plan *plan, void **memory) {
    const size_t line = node_stride(job) * tb_precision_bytes(job->real);
    const size_t flags = gpu::blocks_for(job->settings.batch, gpu::warp_lanes);
    return tb_pool_take(context->device, plan->node_count, job->flows ? 2 * line + flags : line,
                        memory);
}

tb_status circuit_gpu_nodes(const tb_context *context, const circuit_job *job,
                            const circuit_node_plan *plan, void *memory, bool backward) {
    if (job->settings.path == CIRCUIT_NAIVE)
        return circuit_gpu_naive(context, job, plan, memory, backward);
    const bool is_small = job->settings.batch <= gpu::warp_lanes;
    const auto in_double = is_small ? launch_pass<Pass<double, 1>> : launch_pass<Pass<double, 2>>;
    const auto in_single = is_small ? launch_pass<Pass<float, 1>> : launch_pass<Pass<float, 4>>;
    return (job->real == TB_DOUBLE ? in_double : in_single)(context, job, plan, memory, backward);
}
