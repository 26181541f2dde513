// The arithmetic of multigrid's coarse matrices: their product, and their inverse.
#include "reference/lattice/kernels.h"
#include "reference/vector.h"

enum { MAX_REALS = 4 * LATTICE_MAX_VECTORS };

// A sum of columns times real parts, and one times imaginary parts. Neither needs a shuffle.
typedef struct {
    float by_re[MAX_REALS], by_im[MAX_REALS];
} sums;

INLINE void add_block(sums *s, const uint16_t *block, float scale, const lattice_coefficient *x,
                      int width) {
    const ptrdiff_t reals = 2 * (ptrdiff_t)lattice_padded_rows(width);
    for (int c = 0; c < width; c += 2) {
        const uint16_t *first = block + c * reals, *second = first + reals;
        const lattice_coefficient a = {scale * x[c].re, scale * x[c].im},
                                  b = {scale * x[c + 1].re, scale * x[c + 1].im};
#pragma omp simd
        for (ptrdiff_t i = 0; i < reals; i++) {
            const float u = (float)(first[i] - LATTICE_FIXED_ZERO),
                        v = (float)(second[i] - LATTICE_FIXED_ZERO);
            s->by_re[i] += u * a.re + v * b.re;
            s->by_im[i] += u * a.im + v * b.im;
        }
    }
}

INLINE lattice_coefficient *numbers_at(const lattice_field *field, int source, int64_t site) {
    return lattice_coefficients_of(field, source) + site * field->layout->width;
}

static void multiply_at(const lattice_coarse_product *p, int source, int64_t site) {
    const lattice_coarse_matrix *m = p->matrix;
    const int64_t block_reals = 2 * (int64_t)m->width * lattice_padded_rows(m->width);
    sums s = {0};
    for (int term = 0; term < m->terms; term++) {
        const int64_t block = site * m->terms + term;
        if (!(p->left_out >> term % LATTICE_NEIGHBOURS & 1))
            add_block(&s, m->entries + block * block_reals, m->scales[block],
                      numbers_at(p->in, source, m->inputs[block]), m->width);
    }
    for (ptrdiff_t row = 0; row < m->width; row++) {
        const lattice_coefficient product = {s.by_re[2 * row] - s.by_im[2 * row + 1],
                                             s.by_re[2 * row + 1] + s.by_im[2 * row]};
        lattice_coefficient sum = {0, 0};
        sum = lattice_plus_product(sum, lattice_rounded(p->of_product), product);
        if (p->x)
            sum = lattice_plus_product(sum, lattice_rounded(p->of_x),
                                       numbers_at(p->x, source, site)[row]);
        if (p->a)
            sum = lattice_plus_product(sum, lattice_rounded(p->of_a),
                                       numbers_at(p->a, source, site)[row]);
        numbers_at(p->out, source, site)[row] = sum;
    }
}

// The later sources find a site's blocks in the cache.
static void multiply(const lattice_coarse_product *product, lattice_sources sources) {
#pragma omp parallel for schedule(static)
    for (int64_t site = 0; site < product->matrix->sites; site++)
        LATTICE_EACH_SOURCE (k, sources)
            multiply_at(product, k, site);
}

INLINE lattice_coefficient *column_of(lattice_small_matrix m, int column) {
    return m.at + column * m.stride;
}

// Swaps `count` entries that lie `step` apart.
static void swap(lattice_coefficient *a, lattice_coefficient *b, int count, int64_t step) {
    for (int64_t i = 0; i < count * step; i += step) {
        const lattice_coefficient kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

// Brings the column with the largest entry in row k to place k, and divides it by that entry.
static int take_pivot(lattice_small_matrix m, int k) {
    int pivot = k;
    for (int column = k + 1; column < m.order; column++)
        if (lattice_abs2(lattice_entry(m, k, column)) > lattice_abs2(lattice_entry(m, k, pivot)))
            pivot = column;
    swap(column_of(m, k), column_of(m, pivot), m.order, 1);
    const lattice_coefficient factor =
        lattice_rounded(lattice_over(lattice_complex(1, 0), lattice_entry(m, k, k)));
    lattice_coefficient *own = column_of(m, k);
    own[k] = (lattice_coefficient){1, 0};
    for (int row = 0; row < m.order; row++)
        own[row] = lattice_plus_product((lattice_coefficient){0, 0}, factor, own[row]);
    return pivot;
}

INLINE void eliminate(lattice_small_matrix m, int k, int column) {
    if (column == k)
        return;
    const lattice_coefficient *pivots = column_of(m, k);
    lattice_coefficient *own = column_of(m, column);
    const lattice_coefficient factor = {-own[k].re, -own[k].im};
    own[k] = (lattice_coefficient){0, 0};
#pragma omp simd
    for (int row = 0; row < m.order; row++) {
        own[row].re += factor.re * pivots[row].re - factor.im * pivots[row].im;
        own[row].im += factor.re * pivots[row].im + factor.im * pivots[row].re;
    }
}

// Gauss and Jordan's method on the columns, in place.
static void invert_one(lattice_small_matrix m, bool in_parallel) {
    int pivots[m.order];
    for (int k = 0; k < m.order; k++) {
        pivots[k] = take_pivot(m, k);
#pragma omp parallel for schedule(static) if (in_parallel)
        for (int column = 0; column < m.order; column++)
            eliminate(m, k, column);
    }
    for (int k = m.order - 1; k >= 0; k--)
        swap(m.at + k, m.at + pivots[k], m.order, m.stride);
}

static void invert(const lattice_field *columns, int order) {
    const int64_t rows = lattice_coarse_length(columns);
    lattice_coefficient *first = columns->data;
    if (rows == order) {
        invert_one((lattice_small_matrix){first, rows, order}, true);
        return;
    }
#pragma omp parallel for schedule(static)
    for (int64_t row = 0; row < rows; row += order)
        invert_one((lattice_small_matrix){first + row, rows, order}, false);
}

const lattice_coarse_kernels INSTANCE(lattice_coarse) = {multiply, invert};
