// A matrix times a block of columns.
#pragma once

#include <cblas.h>

#include "reference/phylo/tile_tmpl.h"

// With PHYLO_STRIP vectors, the sums of so many rows fill the registers.
enum { PANEL = VECTOR_BYTES == 64 ? 8 : 4 };

// Entry (s, t) of the matrix is at[s * out_step + t * in_step].
typedef struct {
    const real *at;
    int states, out_step, in_step;
} oriented;

INLINE void multiply_panel(oriented matrix, int first, int rows, int vectors, const vector *in,
                           vector *out) {
    vector sums[PANEL][PHYLO_STRIP] = {0};
    const real *entries = matrix.at + first * matrix.out_step;
    for (int t = 0; t < matrix.states; t++, entries += matrix.in_step, in += vectors) {
        UNROLL
        for (int s = 0; s < rows; s++) {
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++)
                sums[s][v] += entries[s * matrix.out_step] * in[v];
        }
    }
    UNROLL
    for (int s = 0; s < rows; s++) {
        UNROLL
        for (int v = 0; v < PHYLO_STRIP; v++)
            out[(first + s) * vectors + v] = sums[s][v];
    }
}

static void multiply_in_panels(oriented matrix, int vectors, const vector *in, vector *out) {
    int first = 0;
    for (; first + PANEL <= matrix.states; first += PANEL)
        for (int v = 0; v < vectors; v += PHYLO_STRIP)
            multiply_panel(matrix, first, PANEL, vectors, in + v, out + v);
    for (; first + PANEL / 2 <= matrix.states; first += PANEL / 2)
        for (int v = 0; v < vectors; v += PHYLO_STRIP)
            multiply_panel(matrix, first, PANEL / 2, vectors, in + v, out + v);
    for (; first < matrix.states; first++)
        for (int v = 0; v < vectors; v += PHYLO_STRIP)
            multiply_panel(matrix, first, 1, vectors, in + v, out + v);
}

static void multiply(const walker *w, const real *matrix, bool transposed, const vector *in,
                     vector *out) {
    const int n = w->walk->job->problem.states, columns = w->vectors * LANES;
    if (w->walk->uses_blas)
        _Generic(*matrix, double
                 : cblas_dgemm, default
                 : cblas_sgemm)(CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans,
                                n, columns, n, 1, matrix, n, (const real *)in, columns, 0,
                                (real *)out, columns);
    else
        multiply_in_panels((oriented){matrix, n, transposed ? 1 : n, transposed ? n : 1},
                           w->vectors, in, out);
}

// Codon models allow only a sixth of all changes.
static void multiply_sparse(const walker *w, const phylo_sparse *matrix, const vector *in,
                            vector *out) {
    const real *values = matrix->values;
    for (int s = 0; s < w->walk->job->problem.states; s++)
        for (int first = 0; first < w->vectors; first += PHYLO_STRIP) {
            vector sums[PHYLO_STRIP] = {0};
            for (int i = matrix->row_starts[s]; i < matrix->row_starts[s + 1]; i++) {
                UNROLL
                for (int v = 0; v < PHYLO_STRIP; v++)
                    sums[v] += values[i] * in[matrix->columns[i] * w->vectors + first + v];
            }
            UNROLL
            for (int v = 0; v < PHYLO_STRIP; v++)
                out[s * w->vectors + first + v] = sums[v];
        }
}
