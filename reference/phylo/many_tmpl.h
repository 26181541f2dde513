// The walks for any number of states. A step takes a tile strip by strip, so that its operands stay
// in the first-level cache, or all at once for BLAS.
#pragma once

#include "reference/phylo/products_tmpl.h"
#include "reference/phylo/strips_tmpl.h"

// What step s will read that the cache has lost, spread over the panels of one product.
INLINE prefetch_queue prefetches_for(const walker *w, int s, bool downward) {
    const int64_t tip_bytes = w->walk->tip_tables.entries * (int64_t)sizeof(real);
    prefetch_queue queue = {0};
    if (s < 0 || s >= w->plan->steps)
        return queue;
    enqueue_prefetch(&queue, table_at(w, &w->walk->matrices, s),
                     w->walk->matrices.entries * (int64_t)sizeof(real));
    for (int side = 0; side < 2; side++) {
        const int edge = side ? w->plan->step[s].near : w->plan->step[s].far;
        if (edge < w->plan->taxa)
            enqueue_prefetch(&queue, tip_table(w, edge, false),
                             downward || !w->tile->messages ? tip_bytes : tip_bytes / 2);
        else if (downward)
            enqueue_prefetch(&queue, message_block(w, edge), w->block_vectors * VECTOR_BYTES);
    }
    for (int i = 0; i < queue.count; i++)
        queue.lines_at_once += (int)(queue.ranges[i].bytes / 64);
    queue.lines_at_once =
        queue.lines_at_once * PHYLO_STRIP * PANEL / (w->walk->rows * w->vectors) + 2;
    return queue;
}

INLINE walker first_part(const walker *w, int span) {
    walker part = *w;
    part.vectors = span;
    return part;
}

// Makes p, the rescaled product of the children's messages.
INLINE void join_children(const walker *w, phylo_step step, int first, vector *p,
                          vector_bits *exponents) {
    strip largest = {0};
    band_room rooms[2];
    for (int row = 0; row < states_of(w); row += LANES) {
        const band near = message_band(w, step.near, row, first, rooms[0]);
        const band far = message_band(w, step.far, row, first, rooms[1]);
        for (int s = 0, height = band_height(w, row); s < height; s++) {
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++) {
                const vector product = band_at(near, s, v) * band_at(far, s, v);
                p[(row + s) * w->vectors + first + v] = product;
                largest.at[v] = vector_max(largest.at[v], product);
            }
        }
    }
    strip_scale(w, p, first, strip_scales_for(largest, exponents + first));
}

INLINE void many_step_up(const walker *w, int s, vector_bits *exponents, prefetch_queue *queue) {
    vector *p = spare_block(w, 0);
    for (int first = 0; first < w->vectors; first += PHYLO_STRIP)
        join_children(w, w->plan->step[s], first, p, exponents + w->first_vector);
    multiply(w, table_at(w, &w->walk->matrices, s), false, p, message_block(w, w->plan->taxa + s),
             queue);
}

INLINE void many_up(const walker *w, int span) {
    vector_bits exponents[PHYLO_MAX_VECTORS] = {0};
    for (int s = 0; s < w->plan->steps; s++) {
        prefetch_queue queue = prefetches_for(w, s + 1, false);
        for (walker part = first_part(w, span); part.first_vector < w->vectors;
             part.first_vector += part.vectors)
            many_step_up(&part, s, exponents, &queue);
    }
    keep_roots(w, span, exponents);
}

// Where a step's sums wait for the categories' weights.
typedef struct {
    vector *overlaps;
    numerators numerators;
} step_sums;

INLINE step_sums sums_of_step(const walker *w, int s) {
    const int64_t step = (int64_t)w->category * w->plan->steps + s, width = w->walk->vectors;
    vector *row =
        (vector *)w->tile->found.waiting + step * PHYLO_STEP_SUMS * width + w->first_vector;
    return (step_sums){row, {row + width, row + 2 * width, row + 3 * width}};
}

// Rescales q, makes p, and gives each child its u. Of a tip, only u.(Q m) is wanted. `tips`
// counts them among the children, and a lone one is `far`.
INLINE void hand_down(const walker *w, phylo_step step, int tips, int first, vector *q, vector *p,
                      step_sums sums) {
    vector *near_u = slot_block(w, -1), *far_u = slot_block(w, step.far_slot);
    const strip scales =
        strip_scales_for(strip_largest(w, q, first), (vector_bits[PHYLO_STRIP]){0});
    strip overlap = {0}, near_sum = {0}, far_sum = {0};
    band_room rooms[4];
    for (int row = 0; row < states_of(w); row += LANES) {
        const band near = message_band(w, step.near, row, first, rooms[0]);
        const band far = message_band(w, step.far, row, first, rooms[1]);
        const band near_slopes =
            tips > 1 ? tip_band(w, step.near, true, row, first, rooms[2]) : near;
        const band far_slopes = tips > 0 ? tip_band(w, step.far, true, row, first, rooms[3]) : far;
        for (int s = 0, height = band_height(w, row); s < height; s++) {
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++) {
                const int i = (row + s) * w->vectors + first + v;
                const vector a = band_at(near, s, v), b = band_at(far, s, v);
                const vector own = q[i] * scales.at[v];
                q[i] = own;
                p[i] = a * b;
                overlap.at[v] += own * (a * b);
                if (tips > 1)
                    near_sum.at[v] += own * b * band_at(near_slopes, s, v);
                else
                    near_u[i] = own * b;
                if (tips > 0)
                    far_sum.at[v] += own * a * band_at(far_slopes, s, v);
                else
                    far_u[i] = own * a;
            }
        }
    }
    strip_store(sums.overlaps + first, overlap);
    if (tips > 1)
        strip_store(sums.numerators.near + first, near_sum);
    if (tips > 0)
        strip_store(sums.numerators.far + first, far_sum);
}

INLINE void many_step_down(const walker *w, int s, prefetch_queue *queue) {
    const phylo_step step = w->plan->step[s];
    const int tips = (step.near < w->plan->taxa) + (step.far < w->plan->taxa);
    const phylo_sparse *sparse = w->walk->sparse_rates;
    vector *q = spare_block(w, 0), *p = spare_block(w, 1), *change = spare_block(w, 2);
    const step_sums sums = sums_of_step(w, s);
    multiply(w, table_at(w, &w->walk->matrices, s), true, slot_block(w, step.own_slot), q, queue);
    // Each kind of step is compiled apart.
    for (int first = 0; first < w->vectors; first += PHYLO_STRIP)
        if (tips == 2)
            hand_down(w, step, 2, first, q, p, sums);
        else if (tips == 1)
            hand_down(w, step, 1, first, q, p, sums);
        else
            hand_down(w, step, 0, first, q, p, sums);
    if (!sparse)
        multiply(w, table_at(w, &w->walk->rate_matrices, 0), false, p, change, queue);
    for (int first = 0; first < w->vectors; first += PHYLO_STRIP)
        strip_store(sums.numerators.own + first,
                    sparse ? strip_sparse_dot(w, q, sparse + table_category(w), p, first)
                           : strip_dot(w, q, change, first));
}

INLINE void many_down(const walker *w, int span) {
    start_at_root(w, span);
    for (int s = w->plan->steps - 1; s >= 0; s--) {
        prefetch_queue queue = prefetches_for(w, s - 1, true);
        for (walker part = first_part(w, span); part.first_vector < w->vectors;
             part.first_vector += part.vectors)
            many_step_down(&part, s, &queue);
    }
}

static void many_add_up(const walker *w) {
    for (int s = 0; s < w->plan->steps; s++) {
        const step_sums sums = sums_of_step(w, s);
        tile_factors factors;
        for (int v = 0; v < w->vectors; v++)
            set_factors(w, v, sums.overlaps[v], factors);
        add_numerators(w, s, factors, sums.numerators);
    }
}
