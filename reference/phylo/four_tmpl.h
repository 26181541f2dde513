// The walks for four states. A step's arithmetic stays in registers, a tip's table is read by
// permuting it, and a block is [vector][state].
#pragma once

#include "reference/phylo/tile_tmpl.h"

typedef struct {
    vector at[4];
} four;

INLINE four four_product(const four *a, const four *b) {
    return (four){
        {a->at[0] * b->at[0], a->at[1] * b->at[1], a->at[2] * b->at[2], a->at[3] * b->at[3]}};
}

INLINE vector four_dot(const four *a, const four *b) {
    return a->at[0] * b->at[0] + a->at[1] * b->at[1] + a->at[2] * b->at[2] + a->at[3] * b->at[3];
}

// Steps of 4 and 1 multiply by the matrix, and steps of 1 and 4 by its transpose.
INLINE four four_multiply(const real *matrix, int out_step, int in_step, const four *in) {
    four out;
    UNROLL
    for (int s = 0; s < 4; s++) {
        const real *row = matrix + s * out_step;
        out.at[s] = row[0] * in->at[0] + row[in_step] * in->at[1] + row[2 * in_step] * in->at[2] +
                    row[3 * in_step] * in->at[3];
    }
    return out;
}

INLINE void four_rescale(four *x, vector_bits *exponents) {
    const vector scale = vector_scale_for(
        vector_max(vector_max(x->at[0], x->at[1]), vector_max(x->at[2], x->at[3])), exponents);
    UNROLL
    for (int s = 0; s < 4; s++)
        x->at[s] *= scale;
}

// A child of a step. A tip has `parts` vectors in each row of its table, and others have 0.
typedef struct {
    const vector *data, *slopes;
    const uint8_t *symbols;
} child;

INLINE child child_of(const walker *w, int edge, int parts) {
    if (parts == 0)
        return (child){.data = message_block(w, edge)};
    return (child){(const vector *)tip_table(w, edge, false),
                   (const vector *)tip_table(w, edge, true), tip_symbols(w, edge)};
}

INLINE four look_up(const vector *table, int parts, const uint8_t *symbols) {
    const vector_bits picks = vector_of_bytes(symbols);
    four found;
    UNROLL
    for (int s = 0; s < 4; s++)
        found.at[s] = vector_pick(table[s * parts], picks);
    for (int part = 1; part < parts; part++) {
        UNROLL
        for (int s = 0; s < 4; s++)
            found.at[s] = vector_select(picks >= part * LANES,
                                        vector_pick(table[s * parts + part], picks), found.at[s]);
    }
    return found;
}

INLINE four message_of(const child *c, int parts, int v) {
    return parts ? look_up(c->data, parts, c->symbols + v * LANES) : ((const four *)c->data)[v];
}

// A large tree does not stay in the cache. This asks for a tip's table and symbols, or returns the
// message to ask for, which is too long for one burst.
INLINE const four *expect_child(const walker *w, int edge, bool slopes) {
    if (edge >= w->plan->taxa)
        return (const four *)message_block(w, edge);
    prefetch(tip_table(w, edge, false), (slopes ? 2 : 1) * sizeof(four));
    prefetch(tip_symbols(w, edge), (size_t)w->vectors * LANES);
    return NULL;
}

INLINE void four_step_up(const walker *w, int s, int near_parts, int far_parts,
                         vector_bits *exponents) {
    const child near = child_of(w, w->plan->step[s].near, near_parts);
    const child far = child_of(w, w->plan->step[s].far, far_parts);
    const real *matrix = table_at(w, &w->walk->matrices, s);
    four *message = (four *)message_block(w, w->plan->taxa + s);
    const int next = s + 1 < w->plan->steps ? s + 1 : s;
    const four *next_message = expect_child(w, w->plan->taxa + next, false);
    expect_child(w, w->plan->step[next].near, false);
    expect_child(w, w->plan->step[next].far, false);
    for (int v = 0; v < w->vectors; v++) {
        prefetch(next_message + v, sizeof(four));
        const four a = message_of(&near, near_parts, v), b = message_of(&far, far_parts, v);
        four p = four_product(&a, &b);
        four_rescale(&p, &exponents[v]);
        message[v] = four_multiply(matrix, 4, 1, &p);
    }
}

// In two loops, whose vectors fit in registers. The second hides its division behind its product.
INLINE void four_step_down(const walker *w, int s, int near_parts, int far_parts) {
    const phylo_step step = w->plan->step[s];
    const child near = child_of(w, step.near, near_parts), far = child_of(w, step.far, far_parts);
    const real *matrix = table_at(w, &w->walk->matrices, s);
    const real *rates = table_at(w, &w->walk->rate_matrices, 0);
    const four *u = (four *)slot_block(w, step.own_slot);
    four *near_u = (four *)slot_block(w, -1), *far_u = (four *)slot_block(w, step.far_slot);
    four *q = (four *)spare_block(w, 0);
    const phylo_step next = w->plan->step[s > 0 ? s - 1 : 0];
    const four *next_near = expect_child(w, next.near, true),
               *next_far = expect_child(w, next.far, true);
    vector rows[3][PHYLO_MAX_VECTORS];
    const numerators sums = {rows[0], rows[1], rows[2]};
    tile_factors factors;
    for (int v = 0; v < w->vectors; v++) {
        four product = four_multiply(matrix, 1, 4, &u[v]);
        four_rescale(&product, &(vector_bits){0});
        q[v] = product;
        if (next_near)
            prefetch(next_near + v, sizeof(four));
    }
    for (int v = 0; v < w->vectors; v++) {
        const four a = message_of(&near, near_parts, v), b = message_of(&far, far_parts, v);
        const four own = q[v], to_near = four_product(&own, &b), to_far = four_product(&own, &a);
        const four p = four_product(&a, &b);
        set_factors(w, v, four_dot(&own, &p), factors);
        if (near_parts) {
            const four slope = look_up(near.slopes, near_parts, near.symbols + v * LANES);
            sums.near[v] = four_dot(&to_near, &slope);
        } else {
            near_u[v] = to_near;
        }
        if (far_parts) {
            const four slope = look_up(far.slopes, far_parts, far.symbols + v * LANES);
            sums.far[v] = four_dot(&to_far, &slope);
        } else {
            far_u[v] = to_far;
        }
        if (next_far)
            prefetch(next_far + v, sizeof(four));
        const four change = four_multiply(rates, 4, 1, &p);
        sums.own[v] = four_dot(&own, &change);
    }
    add_numerators(w, s, factors, sums);
}

// Each kind of step is compiled apart, and again for tables of one vector a row.
INLINE void four_step(const walker *w, int s, int parts, vector_bits *exponents) {
    const phylo_step step = w->plan->step[s];
    if (step.near < w->plan->taxa)
        exponents ? four_step_up(w, s, parts, parts, exponents)
                  : four_step_down(w, s, parts, parts);
    else if (step.far < w->plan->taxa)
        exponents ? four_step_up(w, s, 0, parts, exponents) : four_step_down(w, s, 0, parts);
    else
        exponents ? four_step_up(w, s, 0, 0, exponents) : four_step_down(w, s, 0, 0);
}

INLINE void four_any_step(const walker *w, int s, vector_bits *exponents) {
    const int parts = w->walk->tip_tables.width / LANES;
    if (parts > 1)
        four_step(w, s, parts, exponents);
    else
        four_step(w, s, 1, exponents);
}

static void four_up(walker w) {
    vector_bits exponents[PHYLO_MAX_VECTORS] = {0};
    for (int s = 0; s < w.plan->steps; s++)
        four_any_step(&w, s, exponents);
    keep_roots(&w, 1, exponents);
}

static void four_down(walker w) {
    start_at_root(&w, 1);
    for (int s = w.plan->steps - 1; s >= 0; s--)
        four_any_step(&w, s, NULL);
}
