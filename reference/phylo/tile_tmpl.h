// What the walks of four and of many states share: finding things, rescaling, and summing.
#pragma once

#include "reference/phylo/kernels.h"
#include "reference/vector.h"

enum { MANTISSA_BITS = BITS == 64 ? 52 : 23, EXPONENT_BIAS = BITS == 64 ? 1023 : 127 };

// One category of one tile.
typedef struct {
    const phylo_cpu_walk *walk;
    const phylo_tile *tile;
    const phylo_plan *plan;
    int category, vectors;
    int64_t block_vectors;
} walker;

INLINE walker walker_of(const phylo_cpu_walk *walk, const phylo_tile *tile, int category) {
    return (walker){walk,     tile,          &walk->job->plan,
                    category, walk->vectors, (int64_t)walk->rows * walk->vectors};
}

INLINE const real *table_at(const walker *w, const phylo_table *table, int64_t index) {
    return (const real *)table->data + w->category * table->category_stride +
           index * table->entries;
}

INLINE const real *tip_table(const walker *w, int taxon, bool slopes) {
    const phylo_table *table = &w->walk->tip_tables;
    return table_at(w, table, taxon) + (slopes ? table->entries / 2 : 0);
}

INLINE const uint8_t *tip_symbols(const walker *w, int taxon) {
    return w->walk->tips + taxon * w->walk->padded_patterns + w->tile->first;
}

// A slot of -1 is the block that carries a vector from one step to the next.
INLINE vector *slot_block(const walker *w, int slot) {
    return (vector *)w->tile->stack + (slot < 0 ? w->plan->slots : slot) * w->block_vectors;
}

INLINE vector *spare_block(const walker *w, int number) {
    return slot_block(w, w->plan->slots + 1 + number);
}

// The likelihood alone needs no message beyond its parent's step.
INLINE vector *message_block(const walker *w, int edge) {
    const int64_t step = edge - w->plan->taxa;
    if (!w->tile->messages)
        return slot_block(w, w->plan->step[step].own_slot);
    return (vector *)w->tile->messages +
           ((int64_t)w->category * w->plan->steps + step) * w->block_vectors;
}

// The powers of two that bring `largest` into [1, 2). Adds their biased exponents to `*exponents`.
INLINE vector scale_for(vector largest, vector_bits *exponents) {
    const vector_bits field = (vector_bits)largest & (real_bits)(2 * EXPONENT_BIAS + 1)
                                                         << MANTISSA_BITS;
    *exponents += (vector_bits)((vector_unsigned)field >> MANTISSA_BITS);
    return (vector)(((real_bits)(2 * EXPONENT_BIAS) << MANTISSA_BITS) - field);
}

// The root's message has the likelihood in every row.
INLINE void keep_roots(const walker *w, const vector_bits *exponents, int vector_stride) {
    const vector *root = message_block(w, w->plan->edges);
    const int columns = w->vectors * LANES;
    for (int c = 0; c < columns; c++) {
        w->tile->roots[w->category * columns + c] = root[c / LANES * vector_stride][c % LANES];
        w->tile->exponents[w->category * columns + c] =
            (int32_t)(exponents[c / LANES][c % LANES] - (int64_t)EXPONENT_BIAS * w->plan->steps);
    }
}

// Comes down through the root's matrix as the frequencies.
INLINE void start_at_root(const walker *w, int row_stride, int vector_stride) {
    vector *u = slot_block(w, -1);
    for (int s = 0; s < w->walk->job->problem.states; s++)
        for (int v = 0; v < w->vectors; v++)
            u[s * row_stride + v * vector_stride] = vector_of(s == 0);
}

enum { MOST_VECTORS = 24 };

// A step's overlap u.m, and the numerators of its own edge and of its children that are tips.
typedef struct {
    vector overlap[MOST_VECTORS], own[MOST_VECTORS], near[MOST_VECTORS], far[MOST_VECTORS];
} numerators;

// Sums over columns are in double, in whole vectors.
enum { DOUBLE_LANES = VECTOR_BYTES / sizeof(double) };
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef real narrow __attribute__((vector_size(DOUBLE_LANES * sizeof(real)), may_alias));

INLINE doubles widened(const vector *reals, int part) {
    return __builtin_convertvector(((const narrow *)reals)[part], doubles);
}

static void keep_terms(const walker *w, int edge, const doubles *factors, const vector *numerator) {
    const int64_t patterns = w->walk->job->problem.patterns, first = w->tile->first;
    double *terms = w->tile->terms + ((int64_t)w->category * w->plan->edges + edge) * patterns;
    for (int c = 0; c < w->vectors * LANES && first + c < patterns; c++)
        terms[first + c] =
            factors[c / DOUBLE_LANES][c % DOUBLE_LANES] * numerator[c / LANES][c % LANES];
}

INLINE void add_to_edge(const walker *w, int edge, const doubles *factors,
                        const vector *numerator) {
    doubles sum = {0};
    for (int part = 0; part < w->vectors * LANES / DOUBLE_LANES; part++)
        sum += factors[part] * widened(numerator, part);
    *(doubles *)(w->tile->sums + (int64_t)edge * LANES) += sum;
    if (w->tile->terms)
        keep_terms(w, edge, factors, numerator);
}

// The overlap vanishes only in a category that counts for nothing.
INLINE void add_numerators(const walker *w, int s, const numerators *sums) {
    const int parts = w->vectors * LANES / DOUBLE_LANES, taxa = w->plan->taxa;
    const doubles *weights = (const doubles *)w->tile->roots + w->category * parts;
    doubles factors[MOST_VECTORS * LANES / DOUBLE_LANES];
    for (int part = 0; part < parts; part++)
        factors[part] = weights[part] / (widened(sums->overlap, part) + 1e-280);
    if (s < w->plan->steps - 1)
        add_to_edge(w, taxa + s, factors, sums->own);
    if (w->plan->step[s].near < taxa)
        add_to_edge(w, w->plan->step[s].near, factors, sums->near);
    if (w->plan->step[s].far < taxa)
        add_to_edge(w, w->plan->step[s].far, factors, sums->far);
}
