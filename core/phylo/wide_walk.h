// The walks of one column and category with an exponent for every state, for problems beyond the
// range of the fast ones (range.h). The equations are those of gpu/phylo/walk.h, with no rescaling.
// Both the CPU and the GPU run this code.
#pragma once

#include "core/phylo/job.h"
#include "core/phylo/mixture.h"
#include "core/phylo/wide.h"

TB_BEGIN_C

// What all columns share. Its pointers are to the device.
typedef struct {
    bool gradient;
    int taxa, steps, slots, states;
    const phylo_step *step;
    const uint8_t *symbol_states;
    const double *frequencies;
    const double *lengths; // [edge]
    phylo_mixture mixture;

    int matrix_entries, terms; // A matrix is [from][to], and may end in padding.
    const double *matrices;    // [category][edge]
    const double *powers;      // [matrix][term], as in series.h.
    const phylo_category *categories;
} phylo_wide_walk;

// With the job's own memory, and without the lengths and the matrices.
phylo_wide_walk phylo_wide_walk_of(const phylo_job *job);

// One column and category. Its numbers are `stride` apart, so that neighbours can interleave.
typedef struct {
    const phylo_wide_walk *walk;
    int category;
    const uint8_t *symbols; // [taxon]
    phylo_wide *vectors;    // [phylo_wide_vectors][state]
    double *scaled;         // [state]
    int64_t stride;
} phylo_wide_walker;

// The first vectors are spare, and the steps' messages follow.
enum { PHYLO_NEAR_TIP, PHYLO_FAR_TIP, PHYLO_NEAR_U, PHYLO_FAR_U, PHYLO_JUMPED, PHYLO_WIDE_SPARES };

TB_SHARED int64_t phylo_wide_vectors(const phylo_wide_walk *walk) {
    return PHYLO_WIDE_SPARES + (walk->gradient ? walk->steps : walk->slots + 1);
}

TB_SHARED phylo_wide *wide_vector(const phylo_wide_walker *w, int64_t number) {
    return w->vectors + number * w->walk->states * w->stride;
}

// The likelihood alone needs no message beyond its parent's step.
TB_SHARED phylo_wide *wide_step_vector(const phylo_wide_walker *w, int s) {
    const int place = w->walk->gradient ? s : w->walk->step[s].own_slot + 1;
    return wide_vector(w, PHYLO_WIDE_SPARES + place);
}

// A transition matrix, or another that has no negative entry.
typedef struct {
    const double *entries;
    int out_step, in_step; // They are exchanged for the transpose.
    double length;         // Of its edge, or infinite.
} wide_matrix;

TB_SHARED wide_matrix wide_edge_matrix(const phylo_wide_walker *w, int edge, bool transposed) {
    const phylo_wide_walk *walk = w->walk;
    const int64_t number = (int64_t)w->category * (walk->taxa + walk->steps - 1) + edge;
    const wide_matrix matrix = {walk->matrices + number * walk->matrix_entries,
                                transposed ? 1 : walk->states, transposed ? walk->states : 1,
                                walk->lengths[edge]};
    return matrix;
}

TB_SHARED const double *wide_power(const phylo_wide_walker *w, int term) {
    const int64_t first = (int64_t)w->walk->categories[w->category].matrix * w->walk->terms;
    return w->walk->powers + (first + term) * w->walk->matrix_entries;
}

// On a branch so short that an entry leaves the range of a double, its series' first term is exact.
TB_SHARED phylo_wide wide_entry(const phylo_wide_walker *w, wide_matrix matrix, int out, int in) {
    const int at = out * matrix.out_step + in * matrix.in_step;
    const double speed = w->walk->categories[w->category].speed;
    if (matrix.entries[at] > 0x1p-960 || !(matrix.length * speed < 0x1p-64))
        return phylo_wide_of(matrix.entries[at]);
    const phylo_wide mean = phylo_wide_times(phylo_wide_of(matrix.length), phylo_wide_of(speed));
    phylo_wide weight = phylo_wide_of(1);
    int k = 0;
    for (; k < w->walk->terms - 1 && weight.fraction > 0 && wide_power(w, k)[at] == 0; k++)
        weight = phylo_wide_over(phylo_wide_times(weight, mean), phylo_wide_of(k + 1));
    return phylo_wide_times(weight, phylo_wide_of(wide_power(w, k)[at]));
}

TB_SHARED phylo_wide wide_row_times(const phylo_wide_walker *w, wide_matrix matrix, int row,
                                    const phylo_wide *in) {
    phylo_wide sum = phylo_wide_of(0);
    for (int t = 0; t < w->walk->states; t++)
        if (in[t * w->stride].fraction > 0)
            sum = phylo_wide_plus(
                sum, phylo_wide_times(wide_entry(w, matrix, row, t), in[t * w->stride]));
    return sum;
}

// In plain doubles under the input's largest exponent, but for the rows that then come out tiny.
TB_SHARED void wide_multiply(const phylo_wide_walker *w, wide_matrix matrix, const phylo_wide *in,
                             phylo_wide *out) {
    const int states = w->walk->states;
    const int64_t stride = w->stride;
    if (matrix.length == 0) {
        for (int s = 0; s < states; s++)
            out[s * stride] = in[s * stride];
        return;
    }
    int64_t top = PHYLO_WIDE_ZERO_EXPONENT;
    for (int t = 0; t < states; t++)
        top = in[t * stride].exponent > top ? in[t * stride].exponent : top;
    for (int t = 0; t < states; t++)
        w->scaled[t * stride] = phylo_wide_below(in[t * stride], top);
    for (int s = 0; s < states; s++) {
        double sum = 0;
        for (int t = 0; t < states; t++)
            sum += matrix.entries[s * matrix.out_step + t * matrix.in_step] * w->scaled[t * stride];
        out[s * stride] =
            sum > 0x1p-900 ? phylo_wide_scaled(sum, top) : wide_row_times(w, matrix, s, in);
    }
}

TB_SHARED void wide_product(const phylo_wide_walker *w, const phylo_wide *a, const phylo_wide *b,
                            phylo_wide *out) {
    for (int64_t i = 0; i < w->walk->states * w->stride; i += w->stride)
        out[i] = phylo_wide_times(a[i], b[i]);
}

TB_SHARED phylo_wide wide_dot(const phylo_wide_walker *w, const phylo_wide *a,
                              const phylo_wide *b) {
    phylo_wide sum = phylo_wide_of(0);
    for (int64_t i = 0; i < w->walk->states * w->stride; i += w->stride)
        sum = phylo_wide_plus(sum, phylo_wide_times(a[i], b[i]));
    return sum;
}

// A tip's message is made anew, in the spare vector `spare`.
TB_SHARED phylo_wide *wide_message(const phylo_wide_walker *w, int edge, int spare) {
    const int states = w->walk->states;
    if (edge >= w->walk->taxa)
        return wide_step_vector(w, edge - w->walk->taxa);
    const wide_matrix matrix = wide_edge_matrix(w, edge, false);
    const int symbol = w->symbols[edge];
    phylo_wide *message = wide_vector(w, spare), *allowed = wide_vector(w, PHYLO_JUMPED);
    if (symbol < states) {
        for (int s = 0; s < states; s++)
            message[s * w->stride] = wide_entry(w, matrix, s, symbol);
        return message;
    }
    for (int s = 0; s < states; s++)
        allowed[s * w->stride] = phylo_wide_of(w->walk->symbol_states[symbol * states + s]);
    wide_multiply(w, matrix, allowed, message);
    return message;
}

TB_SHARED void wide_frequencies(const phylo_wide_walker *w, phylo_wide *out) {
    const int states = w->walk->states;
    for (int s = 0; s < states; s++)
        out[s * w->stride] = phylo_wide_of(w->walk->frequencies[w->category * states + s]);
}

// Returns the category's likelihood, times its weight.
TB_SHARED phylo_wide phylo_wide_up(const phylo_wide_walker *w) {
    const phylo_wide_walk *walk = w->walk;
    phylo_wide *p = wide_vector(w, PHYLO_NEAR_U), *pi = wide_vector(w, PHYLO_FAR_U);
    for (int s = 0; s < walk->steps; s++) {
        const phylo_wide *near = wide_message(w, walk->step[s].near, PHYLO_NEAR_TIP);
        wide_product(w, near, wide_message(w, walk->step[s].far, PHYLO_FAR_TIP), p);
        if (s < walk->steps - 1)
            wide_multiply(w, wide_edge_matrix(w, walk->taxa + s, false), p, wide_step_vector(w, s));
    }
    wide_frequencies(w, pi);
    return phylo_wide_times(phylo_wide_of(walk->mixture.weights[w->category]), wide_dot(w, pi, p));
}

// A column's likelihood, from what phylo_wide_up returned for each category.
TB_SHARED phylo_wide phylo_wide_mix(const phylo_wide_walk *walk, int64_t pattern,
                                    const phylo_wide *roots, int64_t stride) {
    phylo_wide total = phylo_wide_of(walk->mixture.constants[pattern]);
    for (int r = 0; r < walk->mixture.categories; r++)
        total = phylo_wide_plus(total, roots[r * stride]);
    return total;
}

// With Q = mu (M - I), the derivative u.(Q m) / u.m is mu (u.(M m) / u.m - 1). Returns it times the
// share of the likelihood that the category has, which includes mu.
TB_SHARED double wide_derivative(const phylo_wide_walker *w, const phylo_wide *u,
                                 const phylo_wide *message, phylo_wide share) {
    phylo_wide *jumped = wide_vector(w, PHYLO_JUMPED);
    const wide_matrix jump = {wide_power(w, 1), w->walk->states, 1, (double)INFINITY};
    const phylo_wide overlap = wide_dot(w, u, message);
    if (overlap.fraction == 0)
        return 0;
    wide_multiply(w, jump, message, jumped);
    const phylo_wide gain = phylo_wide_over(wide_dot(w, u, jumped), overlap);
    return phylo_wide_value(phylo_wide_times(share, gain)) - phylo_wide_value(share);
}

// Writes the category's term of each edge's derivative, for one site. `root` is what phylo_wide_up
// returned. Each step's q takes the place of its message.
TB_SHARED void phylo_wide_down(const phylo_wide_walker *w, phylo_wide root, phylo_wide likelihood,
                               double *terms) {
    const phylo_wide_walk *walk = w->walk;
    phylo_wide share = phylo_wide_times(root, phylo_wide_of(walk->categories[w->category].speed));
    if (likelihood.fraction > 0)
        share = phylo_wide_over(share, likelihood);
    phylo_wide *near_u = wide_vector(w, PHYLO_NEAR_U), *far_u = wide_vector(w, PHYLO_FAR_U);
    wide_frequencies(w, wide_step_vector(w, walk->steps - 1));
    for (int s = walk->steps - 1; s >= 0; s--) {
        const int near = walk->step[s].near, far = walk->step[s].far;
        const phylo_wide *q = wide_step_vector(w, s);
        phylo_wide *near_message = wide_message(w, near, PHYLO_NEAR_TIP);
        phylo_wide *far_message = wide_message(w, far, PHYLO_FAR_TIP);
        wide_product(w, q, far_message, near_u);
        wide_product(w, q, near_message, far_u);
        terms[near * w->stride] = wide_derivative(w, near_u, near_message, share);
        terms[far * w->stride] = wide_derivative(w, far_u, far_message, share);
        if (near >= walk->taxa)
            wide_multiply(w, wide_edge_matrix(w, near, true), near_u, near_message);
        if (far >= walk->taxa)
            wide_multiply(w, wide_edge_matrix(w, far, true), far_u, far_message);
    }
}

TB_END_C
