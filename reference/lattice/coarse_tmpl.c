// The hop on a coarse level of multigrid, which is bound by reading its matrices.
#include "reference/lattice/kernels.h"
#include "reference/vector.h"

enum { MAX_REALS = 4 * LATTICE_MAX_VECTORS };

// A sum of columns times real parts, and one times imaginary parts. Neither needs a shuffle.
typedef struct {
    float by_re[MAX_REALS], by_im[MAX_REALS];
} sums;

INLINE void add_product(sums *s, const lattice_coefficient *matrix, const lattice_coefficient *x,
                        int width, float factor) {
    for (int c = 0; c < width; c += 2) {
        const float *first = &matrix[(ptrdiff_t)c * width].re,
                    *second = first + (ptrdiff_t)2 * width;
        const lattice_coefficient a = {factor * x[c].re, factor * x[c].im},
                                  b = {factor * x[c + 1].re, factor * x[c + 1].im};
#pragma omp simd
        for (int i = 0; i < 2 * width; i++) {
            s->by_re[i] += first[i] * a.re + second[i] * b.re;
            s->by_im[i] += first[i] * a.im + second[i] * b.im;
        }
    }
}

INLINE void finish(const sums *s, int width, lattice_coefficient *out) {
    for (ptrdiff_t row = 0; row < width; row++)
        out[row] = (lattice_coefficient){s->by_re[2 * row] - s->by_im[2 * row + 1],
                                         s->by_re[2 * row + 1] + s->by_im[2 * row]};
}

static void hop_to(const lattice_coarse_hop *hop, int64_t site) {
    const int width = hop->width;
    const int64_t entries = (int64_t)width * width;
    const float factor = hop->x ? hop->factor : 1;
    lattice_coefficient *out = hop->out + site * width;
    sums s = {0};
    for (int64_t link = site * LATTICE_NEIGHBOURS;
         link < (site + 1) * LATTICE_NEIGHBOURS && factor != 0; link++)
        add_product(&s, hop->links + link * entries,
                    hop->in + (int64_t)hop->neighbours[link] * width, width, factor);
    const lattice_coefficient *x = hop->x ? hop->x + site * width : NULL;
    if (!x && hop->site_matrices) {
        finish(&s, width, out);
        s = (sums){0};
        x = out;
    }
    if (hop->site_matrices)
        add_product(&s, hop->site_matrices + site * entries, x, width, 1);
    for (int i = 0; i < 2 * width && x && !hop->site_matrices; i++)
        s.by_re[i] += ((const float *)x)[i];
    finish(&s, width, out);
}

void INSTANCE(lattice_coarse_hop)(const lattice_coarse_hop *hop) {
#pragma omp parallel for schedule(static)
    for (int64_t site = 0; site < hop->sites; site++)
        hop_to(hop, site);
}
