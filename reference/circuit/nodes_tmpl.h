// The node path: each thread takes a vector of samples through the whole circuit. A value is a
// mantissa and an exponent of its own, so nothing underflows and no logarithm is needed.
#pragma once

#include "reference/circuit/blocks_tmpl.h"

typedef struct {
    vector mantissa; // In [1, 2), or zero.
    vector_bits exponent;
} scaled;

typedef struct {
    const circuit_job *job;
    const circuit_node_plan *plan;
    const real *weights;
    scaled *values;
    vector *flows;
    real *counts;  // This thread's flows of the parameters.
    int64_t first; // Sample.
    int samples;
} tile;

// A sum's terms are scaled up by so many bits, so that a child far below the largest is not lost
// where the largest has the least weight of the range.
enum { HEADROOM = MANTISSA_BITS + 10 };

INLINE vector_bits bits_max(vector_bits a, vector_bits b) {
    return (a & (a > b)) | (b & (a <= b));
}

INLINE scaled normalised(vector mantissa, vector_bits exponent) {
    const vector scale = vector_scale_for(mantissa, &exponent);
    const vector_bits zero = mantissa == 0;
    return (scaled){mantissa * scale, ((exponent - EXPONENT_BIAS) & ~zero) | (NO_EXPONENT & zero)};
}

// Clamped to the range of the format.
INLINE vector powers_of_two(vector_bits exponent) {
    const vector_bits none = {0};
    const vector_bits field =
        -bits_max(-bits_max(exponent + EXPONENT_BIAS, none), none - 2 * EXPONENT_BIAS);
    return (vector)(field << MANTISSA_BITS);
}

INLINE int64_t table_entry(const tile *t, const circuit_node *node, int lane) {
    return node->offset +
           (int64_t)t->job->rows[node->lane * t->job->settings.batch + t->first + lane] *
               node->children;
}

INLINE scaled value_of(const tile *t, circuit_kind kind, const circuit_node *node) {
    const int32_t *children = t->plan->children + node->first_child;
    const real *weights = t->weights + node->offset;
    scaled own = {vector_of(kind == CIRCUIT_PRODUCT ? 1 : 0), {0}};
    if (kind == CIRCUIT_INPUT) {
        for (int lane = 0; lane < t->samples; lane++)
            own.mantissa[lane] = t->weights[table_entry(t, node, lane)];
    } else if (kind == CIRCUIT_PRODUCT) {
        for (int j = 0; j < node->children; j++) {
            const scaled *child = &t->values[children[j] + node->lane];
            own = normalised(own.mantissa * child->mantissa, own.exponent + child->exponent);
        }
        return own;
    } else {
        own.exponent += NO_EXPONENT;
        for (int j = 0; j < node->children; j++)
            if (weights[j] > 0)
                own.exponent = bits_max(own.exponent, t->values[children[j]].exponent);
        own.exponent -= HEADROOM;
        for (int j = 0; j < node->children; j++) {
            const scaled *child = &t->values[children[j]];
            own.mantissa +=
                weights[j] * child->mantissa * powers_of_two(child->exponent - own.exponent);
        }
    }
    return normalised(own.mantissa, own.exponent);
}

INLINE void send_flow(const tile *t, circuit_kind kind, const circuit_node *node) {
    const int32_t *children = t->plan->children + node->first_child;
    const vector flow = t->flows[node->node];
    t->flows[node->node] = vector_of(0);
    for (int lane = 0; lane < t->samples && kind == CIRCUIT_INPUT; lane++)
        t->counts[table_entry(t, node, lane)] += flow[lane];
    for (int j = 0; j < node->children && kind == CIRCUIT_PRODUCT; j++)
        t->flows[children[j] + node->lane] += flow;
    if (kind != CIRCUIT_SUM)
        return;
    const scaled *own = &t->values[node->node];
    const vector ratios = vector_select(own->mantissa > 0, flow / own->mantissa, vector_of(0));
    for (int j = 0; j < node->children; j++) {
        const scaled *child = &t->values[children[j]];
        const vector share = ratios * t->weights[node->offset + j] * child->mantissa *
                             powers_of_two(child->exponent - own->exponent);
        t->flows[children[j]] += share;
        t->counts[node->offset + j] += (real)vector_total(share);
    }
}

// Every flow is zero before and after.
static void pass_tile(const tile *t, bool backward) {
    const circuit_job *job = t->job;
    const circuit_node_plan *plan = t->plan;
    for (const circuit_node_group *g = plan->groups; g < plan->groups + plan->group_count; g++)
        for (const circuit_node *node = plan->nodes + g->first;
             node < plan->nodes + g->first + g->count; node++)
            t->values[node->node] = value_of(t, g->kind, node);
    const scaled *root = &t->values[plan->node_count - 1];
    const int32_t *counts =
        job->rows + job->layout.graph.variables * job->settings.batch + t->first;
    for (int lane = 0; lane < t->samples; lane++) {
        job->log_likelihoods[t->first + lane] =
            log(root->mantissa[lane]) + M_LN2 * (double)root->exponent[lane];
        if (backward)
            t->flows[plan->node_count - 1][lane] = counts[lane] && root->mantissa[lane] > 0 ? 1 : 0;
    }
    for (int64_t g = plan->group_count - 1; g >= 0 && backward; g--)
        for (int64_t i = 0; i < plan->groups[g].count; i++)
            send_flow(t, plan->groups[g].kind, &plan->nodes[plan->groups[g].first + i]);
}

// The values, the nodes' flows and the parameters' flows, one after another.
static size_t node_bytes(const circuit_job *job, const circuit_node_plan *plan) {
    const int64_t flows =
        (int64_t)(plan->node_count * sizeof(vector) + job->layout.entries * sizeof(real));
    return (size_t)tb_round_up(
        plan->node_count * (int64_t)sizeof(scaled) + (job->flows ? flows : 0), 64);
}

static tile tile_of(const circuit_job *job, const circuit_node_plan *plan, char *memory,
                    int thread) {
    tile t = {job, plan, job->weights,
              .values = (scaled *)(memory + thread * node_bytes(job, plan))};
    t.flows = (vector *)(t.values + plan->node_count);
    t.counts = job->flows ? (real *)(t.flows + plan->node_count) : NULL;
    return t;
}

static void pass_nodes(const circuit_job *job, const circuit_node_plan *plan, char *memory,
                       int threads, bool backward) {
#pragma omp parallel num_threads(threads)
    {
        tile t = tile_of(job, plan, memory, omp_get_thread_num());
#pragma omp for schedule(static)
        for (int64_t first = 0; first < job->settings.batch; first += LANES) {
            t.first = first;
            t.samples =
                job->settings.batch - first < LANES ? (int)(job->settings.batch - first) : LANES;
            pass_tile(&t, backward);
        }
        for (int thread = 0; thread < threads && backward; thread++) {
            real *counts = tile_of(job, plan, memory, thread).counts;
#pragma omp for schedule(static) nowait
            for (int64_t i = 0; i < job->layout.entries; i++) {
                ((real *)job->flows)[i] += counts[i];
                counts[i] = 0;
            }
        }
    }
}
