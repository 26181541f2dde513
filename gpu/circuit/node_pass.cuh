// What the kernels of the node path share. They work in logarithms. A warp takes a tile of samples
// through one node, and a thread has a run of them.
#pragma once

#include "gpu/circuit/formats.cuh"

namespace circuit {

constexpr int node_warps = 8; // Of a block.

// Of the logarithms and the flows, which are [node][sample].
inline int node_stride(const circuit_job *job) {
    return static_cast<int>(tb_round_up(job->settings.batch, 4));
}

template <class REAL, int RUN>
struct Pass {
    using Real = REAL;
    using Values = Run<Real, RUN>;
    static constexpr int run = RUN, tile_samples = RUN * gpu::warp_lanes;

    circuit_node_plan plan;
    int batch, stride, tiles;
    const int32_t *rows, *counts;
    const Real *weights;
    Real *flows, *logarithms, *node_flows = nullptr;
    bool *has_flow = nullptr; // [tile][node]
    double *log_likelihoods;

    Pass(const circuit_job *job, const circuit_node_plan *own_plan, void *memory)
        : plan(*own_plan), batch(job->settings.batch), stride(node_stride(job)),
          tiles(gpu::blocks_for(batch, tile_samples)), rows(job->rows),
          counts(rows + job->layout.graph.variables * batch),
          weights(static_cast<const Real *>(job->weights)), flows(static_cast<Real *>(job->flows)),
          logarithms(static_cast<Real *>(memory)), log_likelihoods(job->log_likelihoods) {
        if (!flows)
            return;
        node_flows = logarithms + int64_t{plan.node_count} * stride;
        has_flow = reinterpret_cast<bool *>(node_flows + int64_t{plan.node_count} * stride);
    }
};

inline void mark_layer(const tb_context *context, const circuit_node_layer &layer) {
    const char *const phases[CIRCUIT_KINDS] = {"input_layers", "product_layers", "sum_layers"};
    tb_mark(context, phases[layer.kind]);
}

// The number sum x exp(top), which takes terms in any order with one exponential each.
template <class Real>
struct Total {
    Real top, sum;

    __device__ static Total zero() {
        return {-INFINITY, 0};
    }

    __device__ void add(Real weight, Real own) {
        const Real smaller = own > -INFINITY ? exp(-fabs(own - top)) : 0;
        sum = own > top ? sum * smaller + weight : sum + weight * smaller;
        top = max(top, own);
    }

    __device__ Real logarithm() const {
        return sum == 1 ? top : top + log(sum);
    }
};

// What a sum sends along an edge. A sum that has any flow has a finite logarithm.
template <class Real>
__device__ Real edge_flow(Real flow, Real logarithm, Real weight, Real child_logarithm) {
    return flow > 0 ? flow * min(Real(1), weight * exp(child_logarithm - logarithm)) : 0;
}

// A thread's samples in one tile. Beyond the batch it repeats the first run.
template <class P>
struct Samples {
    using Values = typename P::Values;
    const P &pass;
    const int tile;
    const int own = tile * P::tile_samples + threadIdx.x * P::run;
    const bool exist = own < pass.batch;
    const int first = exist ? own : 0;

    __device__ bool has(int i) const {
        return own + i < pass.batch;
    }
    __device__ Values load(const typename P::Real *all, int node) const {
        return node < 0 ? Values{} : Values::of(all + int64_t{node} * pass.stride + first);
    }
    __device__ void store(typename P::Real *all, int node, const Values &values) const {
        if (exist)
            Values::of(all + int64_t{node} * pass.stride + first) = values;
    }
    __device__ bool &has_flow(int node) const {
        return pass.has_flow[int64_t{tile} * pass.plan.node_count + node];
    }
    __device__ int category(int variable, int i) const {
        return pass.rows[int64_t{variable} * pass.batch + min(first + i, pass.batch - 1)];
    }
};

// To two nodes, of which the second may be none. An edge without weight is absent.
template <class Real>
struct Edge {
    int first, second;
    Real weight;

    __device__ Edge of_lane(int lane) const {
        return {__shfl_sync(~0u, first, lane), __shfl_sync(~0u, second, lane),
                __shfl_sync(~0u, weight, lane)};
    }
};

// Edge k of a sum or a product. `column` gets that of its weight, or -1.
template <class P>
__device__ Edge<typename P::Real> edge_of(const P &pass, const circuit_node &node, int k,
                                          int &column) {
    const int index = node.span == 1 ? k : k / node.span, j = k - index * node.span;
    column = -1;
    if (index >= node.terms)
        return {};
    const circuit_node_term term = pass.plan.terms[node.first_term + index];
    if (j >= term.width)
        return {};
    const bool is_sum = node.kind == CIRCUIT_SUM;
    const int lane = is_sum ? j : node.lane;
    column = term.column + j;
    return {term.first + lane, term.second < 0 ? CIRCUIT_NO_NODE : term.second + lane,
            is_sum ? pass.weights[node.offset + column] : 1};
}

} // namespace circuit
