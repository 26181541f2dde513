// A matrix times a block of columns.
#pragma once

#include "reference/blas.h"
#include "reference/phylo/tile_tmpl.h"

// With PHYLO_STRIP vectors, the sums of so many rows fill the registers.
enum { PANEL = VECTOR_BYTES == 64 ? 8 : 4 };

// Entry (s, t) of the matrix is at[s * out_step + t * in_step].
typedef struct {
    const real *at;
    int states, out_step, in_step;
} oriented;

// Memory that the next step will read. Tables are too large for the caches, so a product fetches
// them bit by bit while it computes.
typedef struct {
    int count;
    int lines_at_once;
    struct {
        const char *start;
        int64_t bytes;
    } ranges[3];
} prefetch_queue;

INLINE void enqueue_prefetch(prefetch_queue *queue, const void *start, int64_t bytes) {
    queue->ranges[queue->count].start = start;
    queue->ranges[queue->count++].bytes = bytes;
}

INLINE void prefetch_some(prefetch_queue *queue) {
    const int lines = queue->lines_at_once;
    if (queue->count == 0)
        return;
    const char *start = queue->ranges[queue->count - 1].start;
    for (int i = 0; i < lines; i++)
        __builtin_prefetch(start + 64 * i, 0, 2);
    queue->ranges[queue->count - 1].start += 64 * lines;
    queue->count -= (queue->ranges[queue->count - 1].bytes -= 64 * lines) <= 0;
}

INLINE void multiply_panel(oriented matrix, int first, int rows, const vector *in, vector *out) {
    vector sums[PANEL][PHYLO_STRIP] = {0};
    const real *entries = matrix.at + first * matrix.out_step;
    for (int t = 0; t < matrix.states; t++, entries += matrix.in_step, in += PHYLO_STRIP) {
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
            out[(first + s) * PHYLO_STRIP + v] = sums[s][v];
    }
}

static void multiply_strip(oriented matrix, const vector *in, vector *out, prefetch_queue *queue) {
    int first = 0;
    for (; first + PANEL <= matrix.states; first += PANEL) {
        prefetch_some(queue);
        multiply_panel(matrix, first, PANEL, in, out);
    }
    for (; first + PANEL / 2 <= matrix.states; first += PANEL / 2)
        multiply_panel(matrix, first, PANEL / 2, in, out);
    for (; first < matrix.states; first++)
        multiply_panel(matrix, first, 1, in, out);
}

// Without BLAS, the walker is one strip wide.
INLINE void multiply(const walker *w, const real *matrix, bool transposed, const vector *in,
                     vector *out, prefetch_queue *queue) {
    const int n = w->walk->job->problem.states, columns = w->vectors * LANES;
    if (w->walk->uses_blas)
        REFERENCE_BLAS(_Generic(*matrix, double
                                : cblas_dgemm, default
                                : cblas_sgemm)(
            CblasRowMajor, transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, n, columns, n, 1,
            matrix, n, (const real *)in, columns, 0, (real *)out, columns));
    else
        multiply_strip((oriented){matrix, n, transposed ? 1 : n, transposed ? n : 1}, in, out,
                       queue);
}
