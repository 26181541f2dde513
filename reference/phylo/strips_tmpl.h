// A block of many states, read and reduced one strip of columns at a time. `first` is always the
// strip's first vector.
#pragma once

#include "reference/phylo/tile_tmpl.h"

typedef struct {
    vector at[PHYLO_STRIP];
} strip;

INLINE int states_of(const walker *w) {
    return w->walk->job->problem.states;
}

// Up to LANES rows of a strip. Tips are looked up band by band, just before their use.
typedef struct {
    const vector *start;
    int stride;
} band;

typedef vector band_room[LANES * PHYLO_STRIP];

INLINE int band_height(const walker *w, int row) {
    return states_of(w) - row < LANES ? states_of(w) - row : LANES;
}

INLINE vector band_at(band rows, int s, int v) {
    return rows.start[s * rows.stride + v];
}

// Turns the rows of a tip's table that the columns' symbols pick.
INLINE band tip_band(const walker *w, int taxon, bool slopes, int row, int first, band_room room) {
    const real *table = tip_table(w, taxon, slopes) + row;
    const uint8_t *symbols = tip_symbols(w, taxon) + first * LANES;
    const int rows = w->walk->rows;
    for (int v = 0; v < PHYLO_STRIP; v++, symbols += LANES) {
        vector square[LANES];
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            square[lane] = *(const vector *)(table + symbols[lane] * rows);
        vector_transpose(square);
        UNROLL
        for (int s = 0; s < LANES; s++)
            room[s * PHYLO_STRIP + v] = square[s];
    }
    return (band){room, PHYLO_STRIP};
}

INLINE band message_band(const walker *w, int edge, int row, int first, band_room room) {
    return edge < w->plan->taxa
               ? tip_band(w, edge, false, row, first, room)
               : (band){message_block(w, edge) + row * w->vectors + first, w->vectors};
}

INLINE void strip_store(vector *to, strip values) {
    UNROLL
    for (int v = 0; v < PHYLO_STRIP; v++)
        to[v] = values.at[v];
}

INLINE strip strip_largest(const walker *w, const vector *block, int first) {
    strip largest = {0};
    for (int i = first, end = states_of(w) * w->vectors; i < end; i += w->vectors) {
        UNROLL
        for (int v = 0; v < PHYLO_STRIP; v++)
            largest.at[v] = vector_max(largest.at[v], block[i + v]);
    }
    return largest;
}

INLINE strip strip_scales_for(strip largest, vector_bits *exponents) {
    UNROLL
    for (int v = 0; v < PHYLO_STRIP; v++)
        largest.at[v] = vector_scale_for(largest.at[v], exponents + v);
    return largest;
}

INLINE void strip_scale(const walker *w, vector *block, int first, strip scales) {
    for (int i = first, end = states_of(w) * w->vectors; i < end; i += w->vectors) {
        UNROLL
        for (int v = 0; v < PHYLO_STRIP; v++)
            block[i + v] *= scales.at[v];
    }
}

INLINE strip strip_dot(const walker *w, const vector *a, const vector *b, int first) {
    strip dot = {0};
    for (int i = first, end = states_of(w) * w->vectors; i < end; i += w->vectors) {
        UNROLL
        for (int v = 0; v < PHYLO_STRIP; v++)
            dot.at[v] += a[i + v] * b[i + v];
    }
    return dot;
}

// a.(M b), for a matrix such as a codon model's, which allows only a sixth of all changes.
INLINE strip strip_sparse_dot(const walker *w, const vector *a, const phylo_sparse *matrix,
                              const vector *b, int first) {
    const real *values = matrix->values;
    strip dot = {0};
    for (int s = 0; s < states_of(w); s++) {
        strip product = {0};
        for (int i = matrix->row_starts[s]; i < matrix->row_starts[s + 1]; i++) {
            const vector *row = b + matrix->columns[i] * w->vectors + first;
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++)
                product.at[v] += values[i] * row[v];
        }
        UNROLL
        for (int v = 0; v < PHYLO_STRIP; v++)
            dot.at[v] += a[s * w->vectors + first + v] * product.at[v];
    }
    return dot;
}
