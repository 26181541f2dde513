// The node path: each thread takes a vector of samples through the whole circuit. A value is a
// mantissa and an exponent of its own, so nothing underflows and no logarithm is needed. In a
// deterministic circuit most nodes have no flow in any lane, and these are passed over.
#pragma once

#include "reference/circuit/blocks_tmpl.h"

typedef struct {
    vector mantissa; // In [1, 2), or zero.
    vector_bits exponent;
} scaled;

typedef struct {
    const circuit_job *job;
    const circuit_node_plan *plan;
    const circuit_node_term *terms;
    const real *weights;
    // These three also have an entry for CIRCUIT_NO_NODE, whose value is 1.
    scaled *values;
    vector *flows;
    bool *has_flow;
    real *counts;  // This thread's flows of the parameters.
    int64_t first; // Sample.
    int samples;
} tile;

// A sum's terms are scaled up by so many bits, so that a child far below the largest is not lost
// where the largest has the least weight of the range.
enum { HEADROOM = MANTISSA_BITS + 10 };

INLINE vector_bits bits_max(vector_bits a, vector_bits b) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
    return a;
}

INLINE scaled normalised(vector mantissa, vector_bits exponent) {
    const vector scale = vector_scale_for(mantissa, &exponent);
    const vector_bits zero = mantissa == 0;
    return (scaled){mantissa * scale, ((exponent - EXPONENT_BIAS) & ~zero) | (NO_EXPONENT & zero)};
}

// For exponents that are not too large for the format. What would be subnormal is zero.
INLINE vector powers_of_two(vector_bits exponent) {
    return (vector)((vector_unsigned)bits_max(exponent + EXPONENT_BIAS, (vector_bits){0})
                    << MANTISSA_BITS);
}

INLINE real total_of(vector a) {
    UNROLL
    for (int flip = LANES / 2; flip > 0; flip /= 2)
        a += vector_flip_lanes(a, flip);
    return a[0];
}

INLINE const int32_t *categories_of(const tile *t, const circuit_node *input) {
    return t->job->rows + input->first_term * t->job->settings.batch + t->first;
}

INLINE int32_t second_of(const circuit_node_term *term, int lane) {
    return term->second + (term->second < 0 ? 0 : lane);
}

// Its mantissa is under 4.
INLINE scaled product_of(const tile *t, const circuit_node_term *term, int lane) {
    const scaled *first = &t->values[term->first + lane],
                 *second = &t->values[second_of(term, lane)];
    return (scaled){first->mantissa * second->mantissa, first->exponent + second->exponent};
}

INLINE scaled input_value(const tile *t, const circuit_node *node) {
    const int32_t *categories = categories_of(t, node);
    real entries[LANES] = {0};
    for (int lane = 0; lane < t->samples; lane++)
        entries[lane] = t->weights[node->offset + (int64_t)categories[lane] * node->span];
    vector mantissa;
    memcpy(&mantissa, entries, sizeof mantissa);
    return normalised(mantissa, (vector_bits){0});
}

INLINE scaled product_value(const tile *t, const circuit_node *node) {
    scaled own = t->values[CIRCUIT_NO_NODE];
    for (int i = 0; i < node->terms; i++) {
        const scaled pair = product_of(t, &t->terms[node->first_term + i], node->lane);
        own = normalised(own.mantissa * pair.mantissa, own.exponent + pair.exponent);
    }
    return own;
}

// A sum `is_narrow` if all its children are single nodes, as in a file. It then needs no inner
// loop.
INLINE scaled sum_value(const tile *t, const circuit_node *node, bool is_narrow) {
    const circuit_node_term *first = t->terms + node->first_term, *end = first + node->terms;
    const real *weights = t->weights + node->offset;
    if (is_narrow && node->terms == 1) {
        const scaled only = product_of(t, first, 0);
        return normalised(*weights * only.mantissa, only.exponent);
    }
    scaled own = {vector_of(0), (vector_bits){0} + 2 * NO_EXPONENT};
    for (const circuit_node_term *term = first; term < end; term++)
        for (int j = 0; j < (is_narrow ? 1 : term->width); j++)
            if (weights[term->column + j] > 0)
                own.exponent = bits_max(own.exponent, product_of(t, term, j).exponent);
    own.exponent -= HEADROOM;
    for (const circuit_node_term *term = first; term < end; term++)
        for (int j = 0; j < (is_narrow ? 1 : term->width); j++)
            if (weights[term->column + j] > 0) {
                const scaled child = product_of(t, term, j);
                own.mantissa += weights[term->column + j] * child.mantissa *
                                powers_of_two(child.exponent - own.exponent);
            }
    return normalised(own.mantissa, own.exponent);
}

INLINE scaled value_of(const tile *t, const circuit_node *node) {
    if (node->kind == CIRCUIT_SUM)
        return node->span == 1 ? sum_value(t, node, true) : sum_value(t, node, false);
    return node->kind == CIRCUIT_PRODUCT ? product_value(t, node) : input_value(t, node);
}

INLINE void send_to_pair(const tile *t, const circuit_node_term *term, int lane, vector flow,
                         bool is_any) {
    const int32_t factors[] = {term->first + lane, second_of(term, lane)};
    for (int k = 0; k < 2; k++) {
        t->flows[factors[k]] += flow;
        t->has_flow[factors[k]] |= is_any;
    }
}

INLINE void send_from_sum(const tile *t, const circuit_node *node, const scaled own, vector flow,
                          bool is_narrow) {
    const circuit_node_term *first = t->terms + node->first_term, *end = first + node->terms;
    const real *weights = t->weights + node->offset;
    real *counts = t->counts + node->offset;
    const vector_bits is_positive = own.mantissa > 0;
    const vector ratios = vector_select(is_positive, flow / own.mantissa, vector_of(0));
    for (const circuit_node_term *term = first; term < end; term++)
        for (int j = 0; j < (is_narrow ? 1 : term->width); j++) {
            const int32_t at = term->column + j;
            if (weights[at] == 0)
                continue;
            const scaled child = product_of(t, term, j);
            const vector share = ratios * weights[at] * child.mantissa *
                                 powers_of_two((child.exponent - own.exponent) & is_positive);
            const real total = total_of(share);
            counts[at] += total;
            send_to_pair(t, term, j, share, total > 0);
        }
}

INLINE void send_flow(const tile *t, int32_t n) {
    const circuit_node *node = &t->plan->nodes[n];
    const vector flow = t->flows[n];
    t->flows[n] = vector_of(0);
    t->has_flow[n] = false;
    if (node->kind == CIRCUIT_SUM && node->span == 1)
        send_from_sum(t, node, t->values[n], flow, true);
    else if (node->kind == CIRCUIT_SUM)
        send_from_sum(t, node, t->values[n], flow, false);
    for (int i = 0; i < node->terms && node->kind == CIRCUIT_PRODUCT; i++)
        send_to_pair(t, &t->terms[node->first_term + i], node->lane, flow, true);
    for (int lane = 0; lane < t->samples && node->kind == CIRCUIT_INPUT; lane++)
        t->counts[node->offset + (int64_t)categories_of(t, node)[lane] * node->span] += flow[lane];
}

// Every node's flow is zero before and after.
INLINE void pass_tile(const tile *t, bool backward) {
    const circuit_job *job = t->job;
    const circuit_node_plan *plan = t->plan;
    t->values[CIRCUIT_NO_NODE] = (scaled){vector_of(1), {0}};
    for (int32_t n = 0; n < plan->node_count; n++)
        t->values[n] = value_of(t, &plan->nodes[n]);
    const scaled *root = &t->values[plan->root];
    for (int lane = 0; lane < t->samples; lane++)
        job->log_likelihoods[t->first + lane] =
            log(root->mantissa[lane]) + M_LN2 * (double)root->exponent[lane];
    if (!backward)
        return;
    const int32_t *counts =
        job->rows + job->layout.graph.variables * job->settings.batch + t->first;
    for (int lane = 0; lane < t->samples; lane++)
        t->flows[plan->root][lane] = counts[lane] && root->mantissa[lane] > 0 ? 1 : 0;
    t->has_flow[plan->root] = true;
    for (int32_t n = plan->root; n >= 0; n--)
        if (t->has_flow[n])
            send_flow(t, n);
}

// The values, the nodes' flows, the parameters' flows and the flags, one after another.
static size_t node_bytes(const circuit_job *job, const circuit_node_plan *plan) {
    const int64_t nodes = plan->node_count + 1;
    const int64_t flows =
        (int64_t)(nodes * (sizeof(vector) + sizeof(bool)) + job->layout.entries * sizeof(real));
    return (size_t)tb_round_up(nodes * (int64_t)sizeof(scaled) + (job->flows ? flows : 0), 64);
}

static tile tile_of(const circuit_job *job, const circuit_node_plan *plan, char *memory,
                    int thread) {
    tile t = {job, plan, plan->terms, job->weights,
              .values = (scaled *)(memory + thread * node_bytes(job, plan)) + 1};
    if (!job->flows)
        return t;
    t.flows = (vector *)(t.values + plan->node_count) + 1;
    t.counts = (real *)(t.flows + plan->node_count);
    t.has_flow = (bool *)(t.counts + job->layout.entries) + 1;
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
