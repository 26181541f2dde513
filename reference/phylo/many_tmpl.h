// The walks for any number of states: a step is a few operations on blocks.
#pragma once

#include "reference/phylo/products_tmpl.h"

// Turns the rows that the columns' symbols pick into a block.
static const vector *expand_tip(const walker *w, int taxon, bool slopes, vector *block) {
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

static void block_product(const walker *w, const vector *a, const vector *b, vector *product) {
    for (int i = 0, count = used_vectors(w); i < count; i++)
        product[i] = a[i] * b[i];
}

static void block_dot(const walker *w, const vector *a, const vector *b, vector *dots) {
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

static void block_rescale(const walker *w, vector *block, vector_bits *exponents) {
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
            scales[v] = scale_for(scales[v], &exponents[first + v]);
        for (int i = first; i < count; i += vectors) {
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++)
                block[i + v] *= scales[v];
        }
    }
}

static void many_up(const walker *w) {
    vector_bits exponents[MOST_VECTORS] = {0};
    vector *p = spare_block(w, 0);
    for (int s = 0; s < w->plan->steps; s++) {
        const phylo_step step = w->plan->step[s];
        block_product(w, child_block(w, step.near, p), child_block(w, step.far, spare_block(w, 1)),
                      p);
        block_rescale(w, p, exponents);
        multiply(w, table_at(w, &w->walk->matrices, s), false, p,
                 message_block(w, w->plan->taxa + s));
    }
    keep_roots(w, exponents, 1);
}

// Gives a child its u. Of a tip, only the numerator u.(Q m) is wanted.
static void hand_down(const walker *w, int edge, int slot, const vector *q, const vector *sibling,
                      vector *numerator) {
    vector *u = edge < w->plan->taxa ? spare_block(w, 3) : slot_block(w, slot);
    block_product(w, q, sibling, u);
    if (edge < w->plan->taxa)
        block_dot(w, u, expand_tip(w, edge, true, spare_block(w, 4)), numerator);
}

static void many_step_down(const walker *w, int s) {
    const phylo_step step = w->plan->step[s];
    vector *q = spare_block(w, 0), *p = spare_block(w, 3), *change = spare_block(w, 4);
    vector_bits unused[MOST_VECTORS] = {0};
    numerators sums;
    multiply(w, table_at(w, &w->walk->matrices, s), true, slot_block(w, step.own_slot), q);
    block_rescale(w, q, unused);
    const vector *near = child_block(w, step.near, spare_block(w, 1));
    const vector *far = child_block(w, step.far, spare_block(w, 2));
    block_product(w, near, far, p);
    block_dot(w, q, p, sums.overlap);
    if (w->walk->sparse_rates)
        multiply_sparse(w, &w->walk->sparse_rates[w->category], p, change);
    else
        multiply(w, table_at(w, &w->walk->rate_matrices, 0), false, p, change);
    block_dot(w, q, change, sums.own);
    hand_down(w, step.near, -1, q, far, sums.near);
    hand_down(w, step.far, step.far_slot, q, near, sums.far);
    add_numerators(w, s, &sums);
}

static void many_down(const walker *w) {
    start_at_root(w, w->vectors, 1);
    for (int s = w->plan->steps - 1; s >= 0; s--)
        many_step_down(w, s);
}
