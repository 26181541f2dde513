// The walks for any number of states. A step takes a tile strip by strip, so that its operands stay
// in the first-level cache, or all at once for BLAS.
#pragma once

#include "reference/phylo/products_tmpl.h"

// Turns the rows that the columns' symbols pick into a block.
INLINE const vector *expand_tip(const walker *w, int taxon, bool slopes, vector *block) {
    const int rows = w->walk->rows;
    const real *table = tip_table(w, taxon, slopes);
    const uint8_t *symbols = tip_symbols(w, taxon);
    for (int v = 0; v < w->vectors; v++, symbols += LANES)
        for (int first = 0; first < rows; first += LANES) {
            vector square[LANES];
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                square[lane] = *(const vector *)(table + symbols[lane] * rows + first);
            vector_transpose(square);
            UNROLL
            for (int s = 0; s < LANES; s++)
                block[(first + s) * w->vectors + v] = square[s];
        }
    return block;
}

INLINE const vector *child_block(const walker *w, int edge, vector *spare) {
    return edge < w->plan->taxa ? expand_tip(w, edge, false, spare) : message_block(w, edge);
}

INLINE int used_vectors(const walker *w) {
    return w->walk->job->problem.states * w->vectors;
}

INLINE void block_product(const walker *w, const vector *a, const vector *b, vector *product) {
    for (int i = 0, count = used_vectors(w); i < count; i++)
        product[i] = a[i] * b[i];
}

INLINE void block_dot(const walker *w, const vector *a, const vector *b, vector *dots) {
    const int count = used_vectors(w);
    for (int first = 0; first < w->vectors; first += PHYLO_STRIP) {
        vector sums[PHYLO_STRIP] = {0};
        for (int i = first; i < count; i += w->vectors) {
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++)
                sums[v] += a[i + v] * b[i + v];
        }
        memcpy(dots + first, sums, sizeof sums);
    }
}

INLINE void block_rescale(const walker *w, vector *block, vector_bits *exponents) {
    const int count = used_vectors(w), vectors = w->vectors;
    for (int first = 0; first < vectors; first += PHYLO_STRIP) {
        vector scales[PHYLO_STRIP] = {0};
        for (int i = first; i < count; i += vectors) {
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++)
                scales[v] = vector_max(scales[v], block[i + v]);
        }
        UNROLL
        for (int v = 0; v < PHYLO_STRIP; v++)
            scales[v] = vector_scale_for(scales[v], &exponents[first + v]);
        for (int i = first; i < count; i += vectors) {
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++)
                block[i + v] *= scales[v];
        }
    }
}

// What step s will read that the cache has lost, spread over the panels of one product.
INLINE errands errands_for(const walker *w, int s, bool downward) {
    const int64_t tip_bytes = w->walk->tip_tables.entries * (int64_t)sizeof(real);
    errands list = {0};
    if (s < 0 || s >= w->plan->steps)
        return list;
    add_errand(&list, table_at(w, &w->walk->matrices, s),
               w->walk->matrices.entries * (int64_t)sizeof(real));
    for (int side = 0; side < 2; side++) {
        const int edge = side ? w->plan->step[s].near : w->plan->step[s].far;
        if (edge < w->plan->taxa)
            add_errand(&list, tip_table(w, edge, false),
                       downward || !w->tile->messages ? tip_bytes : tip_bytes / 2);
        else if (downward)
            add_errand(&list, message_block(w, edge), w->block_vectors * VECTOR_BYTES);
    }
    for (int i = 0; i < list.count; i++)
        list.lines_at_once += (int)(list.ranges[i].bytes / 64);
    list.lines_at_once =
        list.lines_at_once * PHYLO_STRIP * PANEL / (w->walk->rows * w->vectors) + 2;
    return list;
}

INLINE walker first_part(const walker *w, int span) {
    walker part = *w;
    part.vectors = span;
    return part;
}

INLINE void many_step_up(const walker *w, int s, vector_bits *exponents, errands *list) {
    const phylo_step step = w->plan->step[s];
    vector *p = spare_block(w, 0);
    block_product(w, child_block(w, step.near, p), child_block(w, step.far, spare_block(w, 1)), p);
    block_rescale(w, p, exponents + w->first_vector);
    multiply(w, table_at(w, &w->walk->matrices, s), false, p, message_block(w, w->plan->taxa + s),
             list);
}

INLINE void many_up(const walker *w, int span) {
    vector_bits exponents[PHYLO_MOST_VECTORS] = {0};
    for (int s = 0; s < w->plan->steps; s++) {
        errands list = errands_for(w, s + 1, false);
        for (walker part = first_part(w, span); part.first_vector < w->vectors;
             part.first_vector += part.vectors)
            many_step_up(&part, s, exponents, &list);
    }
    keep_roots(w, span, exponents);
}

// Gives a child its u. Of a tip, only the numerator u.(Q m) is wanted.
INLINE void hand_down(const walker *w, int edge, int slot, const vector *q, const vector *sibling,
                      vector *numerator) {
    vector *u = edge < w->plan->taxa ? spare_block(w, 3) : slot_block(w, slot);
    block_product(w, q, sibling, u);
    if (edge < w->plan->taxa)
        block_dot(w, u, expand_tip(w, edge, true, spare_block(w, 4)), numerator);
}

INLINE void many_step_down(const walker *w, int s, numerators *sums, errands *list) {
    const phylo_step step = w->plan->step[s];
    vector *q = spare_block(w, 0), *p = spare_block(w, 3), *change = spare_block(w, 4);
    vector_bits unused[PHYLO_MOST_VECTORS];
    memset(unused, 0, (size_t)w->vectors * sizeof *unused);
    multiply(w, table_at(w, &w->walk->matrices, s), true, slot_block(w, step.own_slot), q, list);
    block_rescale(w, q, unused);
    const vector *near = child_block(w, step.near, spare_block(w, 1));
    const vector *far = child_block(w, step.far, spare_block(w, 2));
    block_product(w, near, far, p);
    vector overlaps[PHYLO_MOST_VECTORS];
    block_dot(w, q, p, overlaps);
    for (int v = 0; v < w->vectors; v++)
        set_factors(w, w->first_vector + v, overlaps[v], sums);
    if (w->walk->sparse_rates)
        multiply_sparse(w, &w->walk->sparse_rates[w->category], p, change);
    else
        multiply(w, table_at(w, &w->walk->rate_matrices, 0), false, p, change, list);
    block_dot(w, q, change, sums->own + w->first_vector);
    hand_down(w, step.near, -1, q, far, sums->near + w->first_vector);
    hand_down(w, step.far, step.far_slot, q, near, sums->far + w->first_vector);
}

INLINE void many_down(const walker *w, int span) {
    start_at_root(w, span);
    for (int s = w->plan->steps - 1; s >= 0; s--) {
        errands list = errands_for(w, s - 1, true);
        numerators sums;
        for (walker part = first_part(w, span); part.first_vector < w->vectors;
             part.first_vector += part.vectors)
            many_step_down(&part, s, &sums, &list);
        add_numerators(w, s, &sums);
    }
}
