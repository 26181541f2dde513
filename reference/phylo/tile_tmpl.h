// What the walks of four and of many states share: finding things, rescaling, and summing.
#pragma once

#include "reference/phylo/kernels.h"
#include "reference/vector.h"

// One category of one tile, or of its `vectors` from `first_vector` on.
typedef struct {
    const phylo_cpu_walk *walk;
    const phylo_tile *tile;
    const phylo_plan *plan;
    int category, vectors;
    int64_t block_vectors;
    int first_vector;
} walker;

INLINE walker walker_of(const phylo_cpu_walk *walk, const phylo_tile *tile, int category) {
    return (walker){walk,     tile,          &walk->job->plan,
                    category, walk->vectors, (int64_t)walk->rows * walk->vectors,
                    0};
}

INLINE int table_category(const walker *w) {
    return w->tile->first_category + w->category;
}

INLINE const real *table_at(const walker *w, const phylo_table *table, int64_t index) {
    return (const real *)table->data + table_category(w) * table->category_stride +
           index * table->entries;
}

INLINE const real *tip_table(const walker *w, int taxon, bool slopes) {
    const phylo_table *table = &w->walk->tip_tables;
    return table_at(w, table, taxon) + (slopes ? table->entries / 2 : 0);
}

INLINE const uint8_t *tip_symbols(const walker *w, int taxon) {
    return w->walk->tips + taxon * w->walk->padded_patterns + w->tile->first +
           w->first_vector * LANES;
}

// A slot of -1 is the block that carries a vector from one step to the next.
INLINE vector *slot_block(const walker *w, int slot) {
    return (vector *)w->tile->stack + (slot < 0 ? w->plan->slots : slot) * w->block_vectors +
           w->first_vector * w->walk->rows;
}

INLINE vector *spare_block(const walker *w, int number) {
    return (vector *)w->tile->stack + (w->plan->slots + 1 + number) * w->block_vectors;
}

// The likelihood alone needs no message beyond its parent's step.
INLINE vector *message_block(const walker *w, int edge) {
    const int64_t step = edge - w->plan->taxa;
    if (!w->tile->messages)
        return slot_block(w, w->plan->step[step].own_slot);
    return (vector *)w->tile->messages +
           (w->category * w->walk->category_blocks + step) * w->block_vectors +
           w->first_vector * w->walk->rows;
}

// A block is [part][row][vector], with `span` vectors in a part.
INLINE int place_in_block(const walker *w, int span, int row, int v) {
    return (v / span * w->walk->rows + row) * span + v % span;
}

// The root's message has the likelihood in every row.
INLINE void keep_roots(const walker *w, int span, const vector_bits *exponents) {
    const vector *root = message_block(w, w->plan->edges);
    for (int v = 0, c = w->category * w->walk->vectors * LANES; v < w->vectors; v++)
        for (int lane = 0; lane < LANES; lane++, c++) {
            w->tile->found.roots[c] = root[place_in_block(w, span, 0, v)][lane];
            w->tile->found.exponents[c] =
                (int32_t)(exponents[v][lane] - (int64_t)EXPONENT_BIAS * w->plan->steps);
        }
}

// Comes down through the root's matrix as the frequencies.
INLINE void start_at_root(const walker *w, int span) {
    vector *u = slot_block(w, -1);
    memset(u, 0, (size_t)w->block_vectors * sizeof *u);
    for (int v = 0; v < w->vectors; v++)
        u[place_in_block(w, span, 0, v)] = vector_of(1);
}

// Sums over columns are in double, in whole vectors.
enum { DOUBLE_LANES = VECTOR_BYTES / sizeof(double) };
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef real narrow __attribute__((vector_size(DOUBLE_LANES * sizeof(real)), may_alias));

INLINE doubles widened(const vector *reals, int part) {
    return __builtin_convertvector(((const narrow *)reals)[part], doubles);
}

enum { VECTOR_PARTS = LANES / DOUBLE_LANES };

// The numerators of a step's own edge and of its children that are tips, across the tile.
typedef struct {
    vector *own, *near, *far;
} numerators;

// What turns them into terms of the gradient.
typedef doubles tile_factors[PHYLO_MAX_VECTORS * VECTOR_PARTS];

// The overlap u.m vanishes only in a category that counts for nothing. `v` counts across the tile.
INLINE void set_factors(const walker *w, int v, vector overlap, tile_factors factors) {
    const doubles *weights =
        (const doubles *)w->tile->found.roots + w->category * w->walk->vectors * VECTOR_PARTS;
    UNROLL
    for (int part = 0; part < VECTOR_PARTS; part++) {
        const doubles divisor = widened(&overlap, part);
        const __typeof__(divisor > 0) counts = divisor > 1e-280;
        const int at = v * VECTOR_PARTS + part;
        factors[at] = (doubles)((__typeof__(counts))(weights[at] / divisor) & counts);
    }
}

static void keep_terms(const walker *w, int edge, int parts, const doubles *factors,
                       const vector *numerator) {
    const int64_t patterns = w->walk->job->problem.patterns, first = w->tile->first;
    double *terms = w->tile->terms + ((int64_t)w->category * w->plan->edges + edge) * patterns;
    for (int part = 0, c = 0; part < parts; part++) {
        const doubles products = factors[part] * widened(numerator, part);
        for (int lane = 0; lane < DOUBLE_LANES && first + c < patterns; lane++, c++)
            terms[first + c] = products[lane];
    }
}

INLINE void add_to_edge(const walker *w, int edge, int parts, const doubles *factors,
                        const vector *numerator) {
    doubles sum = {0};
    for (int part = 0; part < parts; part++)
        sum += factors[part] * widened(numerator, part);
    *(doubles *)(w->tile->sums + (int64_t)edge * LANES) += sum;
    if (w->tile->terms)
        keep_terms(w, edge, parts, factors, numerator);
}

INLINE void add_numerators(const walker *w, int s, const doubles *factors, numerators sums) {
    const int parts = w->vectors * VECTOR_PARTS, taxa = w->plan->taxa;
    if (s < w->plan->steps - 1)
        add_to_edge(w, taxa + s, parts, factors, sums.own);
    if (w->plan->step[s].near < taxa)
        add_to_edge(w, w->plan->step[s].near, parts, factors, sums.near);
    if (w->plan->step[s].far < taxa)
        add_to_edge(w, w->plan->step[s].far, parts, factors, sums.far);
}
