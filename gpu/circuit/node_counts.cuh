// The last kernel of the node path, which adds up each parameter's flow over all samples and ties.
#pragma once

#include "gpu/circuit/node_pass.cuh"

namespace circuit {

// Calls `work` with the samples and the flows of each tile in which the node has any.
template <class P, class Work>
__device__ __forceinline__ void over_tiles(const P &pass, int node, Work work) {
    for (int first = 0; first < pass.tiles; first += gpu::warp_lanes) {
        const int tile = first + threadIdx.x;
        unsigned left =
            __ballot_sync(~0u, tile < pass.tiles && Samples<P>{pass, tile}.has_flow(node));
        for (; left; left &= left - 1) {
            const Samples<P> samples{pass, first + __ffs(left) - 1};
            work(samples, samples.load(pass.node_flows, samples.exist ? node : CIRCUIT_NO_NODE));
        }
    }
}

// A tile's categories are taken one by one. Only one thread adds to a table's node, so its atomics
// keep their order; they merely spare it the wait.
template <class P>
__device__ void count_categories(const P &pass, int first_node) {
    for (int n = first_node; n >= 0; n = pass.plan.nodes[n].next_tied) {
        const circuit_node node = pass.plan.nodes[n];
        over_tiles(pass, n, [&](const Samples<P> &samples, const typename P::Values &flow) {
            int categories[P::run];
            UNROLL
            for (int i = 0; i < P::run; i++)
                categories[i] = samples.category(node.first_term, i);
            for (int category = -1;;) {
                int next = INT32_MAX;
                UNROLL
                for (int i = 0; i < P::run; i++)
                    next = flow.at[i] > 0 && categories[i] > category ? min(next, categories[i])
                                                                      : next;
                if ((category = __reduce_min_sync(~0u, next)) == INT32_MAX)
                    return;
                typename P::Real total = 0;
                UNROLL
                for (int i = 0; i < P::run; i++)
                    total += categories[i] == category ? flow.at[i] : 0;
                total = gpu::warp_sum(total);
                if (threadIdx.x == 0)
                    atomicAdd(pass.flows + node.offset + int64_t{category} * node.span, total);
            }
        });
    }
}

template <class P>
__device__ void count_edges(const P &pass, int first_node, int first_edge) {
    using Real = typename P::Real;
    using Values = typename P::Values;
    constexpr int edges = CIRCUIT_SHARE_EDGES;
    Real totals[edges] = {};
    int column;
    for (int n = first_node; n >= 0; n = pass.plan.nodes[n].next_tied) {
        const Edge<Real> found =
            edge_of(pass, pass.plan.nodes[n], first_edge + threadIdx.x % edges, column);
        Edge<Real> own[edges];
        UNROLL
        for (int k = 0; k < edges; k++)
            own[k] = found.of_lane(k);
        over_tiles(pass, n, [&](const Samples<P> &samples, const Values &flow) {
            const Values logarithm = samples.load(pass.logarithms, n);
            Values firsts[edges], seconds[edges];
            UNROLL
            for (int k = 0; k < edges; k++) {
                firsts[k] = samples.load(pass.logarithms,
                                         own[k].weight > 0 ? own[k].first : CIRCUIT_NO_NODE);
                seconds[k] = samples.load(pass.logarithms,
                                          own[k].weight > 0 ? own[k].second : CIRCUIT_NO_NODE);
            }
            UNROLL
            for (int k = 0; k < edges; k++) {
                UNROLL
                for (int i = 0; i < P::run && own[k].weight > 0; i++)
                    totals[k] += edge_flow(flow.at[i], logarithm.at[i], own[k].weight,
                                           firsts[k].at[i] + seconds[k].at[i]);
            }
        });
    }
    UNROLL
    for (int k = 0; k < edges; k++) {
        const Real total = gpu::warp_sum(totals[k]);
        if (static_cast<int>(threadIdx.x) == k && total > 0)
            pass.flows[pass.plan.nodes[first_node].offset + column] += total;
    }
}

// A warp adds up the flows of one share of the parameters.
template <class P>
__global__ void __launch_bounds__(node_warps *gpu::warp_lanes)
    count(const __grid_constant__ P pass) {
    const int64_t index = int64_t{blockIdx.x} * node_warps + threadIdx.y;
    gpu::follow_previous_kernel();
    if (index >= pass.plan.share_count)
        return;
    const circuit_node_share share = pass.plan.shares[index];
    if (pass.plan.nodes[share.node].kind == CIRCUIT_INPUT)
        return count_categories(pass, share.node);
    for (int k = 0; k < share.edges; k += CIRCUIT_SHARE_EDGES)
        count_edges(pass, share.node, share.first_edge + k);
}

} // namespace circuit
