// Multigrid's kernels on the finest level. A spinor's chiralities are upper + lower and
// upper - lower, each over the root of two.
#pragma once

#include "reference/lattice/passes_tmpl.h"

INLINE void load_by_chirality(const vector *block, spinor *psi) {
    load_spinor(block, 0, psi);
    UNROLL
    for (int i = 0; i < 6; i++) {
        const cvector upper = psi->e[i], lower = psi->e[6 + i];
        psi->e[i] = (cvector){upper.re + lower.re, upper.im + lower.im};
        psi->e[6 + i] = (cvector){upper.re - lower.re, upper.im - lower.im};
    }
}

// A vector's lanes lie in different aggregates, so each site's own products go to the room first.
static void restrict_sites(const lattice_transfer *t, int source) {
    const int count = t->basis->count;
#pragma omp parallel for schedule(static)
    for (int64_t block = 0; block < t->fine->layout->blocks; block++) {
        lattice_coefficient *products = (lattice_coefficient *)t->room + block * LANES * 2 * count;
        spinor psi, v;
        load_by_chirality(block_of(t->fine, source, block), &psi);
        for (int i = 0; i < count; i++) {
            load_by_chirality(block_of(t->basis, i, block), &v);
            UNROLL
            for (int chirality = 0; chirality < 2; chirality++) {
                cvector sum = {{0}, {0}};
                UNROLL
                for (int k = 6 * chirality; k < 6 * chirality + 6; k++)
                    sum = plus_product(sum, conjugate(v.e[k]), psi.e[k]);
                sum = scaled(sum, vector_of((real)0.5));
                UNROLL
                for (int lane = 0; lane < LANES; lane++)
                    products[(2 * lane + chirality) * count + i] =
                        (lattice_coefficient){(float)sum.re[lane], (float)sum.im[lane]};
            }
        }
    }
}

// c+ P+ v + c- P- v is `same` times v, plus `swapped` times v with its halves exchanged.
INLINE void add_column(const spinor *v, const lattice_coefficient *const own[LANES], int i,
                       int count, spinor *sum) {
    real parts[4][LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        const lattice_coefficient plus = own[lane][i], minus = own[lane][count + i];
        parts[0][lane] = (plus.re + minus.re) / 2;
        parts[1][lane] = (plus.im + minus.im) / 2;
        parts[2][lane] = (plus.re - minus.re) / 2;
        parts[3][lane] = (plus.im - minus.im) / 2;
    }
    cvector same, swapped;
    memcpy(&same, parts, sizeof same);
    memcpy(&swapped, parts + 2, sizeof swapped);
    UNROLL
    for (int k = 0; k < 12; k++)
        sum->e[k] =
            plus_product(plus_product(sum->e[k], same, v->e[k]), swapped, v->e[(k + 6) % 12]);
}

static void prolong(const lattice_transfer *t, int source) {
#pragma omp parallel for schedule(static)
    for (int64_t block = 0; block < t->fine->layout->blocks; block++) {
        const lattice_coefficient *own[LANES];
        for (int lane = 0; lane < LANES; lane++)
            own[lane] = lattice_coefficients_in(t, source, t->owners[block * LANES + lane]);
        spinor sum = {0}, v;
        for (int i = 0; i < t->basis->count; i++) {
            read_block(t->basis, i, block, 0, &v);
            add_column(&v, own, i, t->basis->count, &sum);
        }
        write_block(t->fine, source, block, 0, &sum);
    }
}

static void project_blocks(const lattice_series *series, const lattice_field *x, int source,
                           int64_t first, int64_t end, lattice_terms products) {
    memset(products, 0, (size_t)series->count * sizeof *products);
    for (int64_t block = first; block < end; block++) {
        spinor psi, term;
        read_block(x, source, block, 0, &psi);
        for (int j = 0; j < series->count; j++) {
            read_block(series->first, source + j * series->step, block, 0, &term);
            const cvector product = inner_product(&term, &psi);
            products[j].re += vector_total(product.re);
            products[j].im += vector_total(product.im);
        }
    }
}

static void combine_blocks(const lattice_combination *c, int source, int64_t first, int64_t end) {
    for (int64_t block = first; block < end; block++) {
        spinor sum = {0}, term;
        if (c->adds)
            read_block(c->out, source, block, 0, &sum);
        for (int j = 0; j < c->series.count; j++) {
            if (lattice_abs2(c->factors[source][j]) == 0)
                continue;
            read_block(c->series.first, source + j * c->series.step, block, 0, &term);
            add_spinor(&sum, cvector_of(c->factors[source][j]), &term);
        }
        write_block(c->out, source, block, 0, &sum);
    }
}
