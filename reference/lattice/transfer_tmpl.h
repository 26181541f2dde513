// Multigrid's restriction and prolongation on the finest level. A spinor's chiralities are
// upper + lower and upper - lower, each over the root of two.
#pragma once

#include "reference/lattice/storage_tmpl.h"

INLINE void load_by_chirality(const vector *block, spinor *psi) {
    load_spinor(block, 0, psi);
    UNROLL
    for (int i = 0; i < 6; i++) {
        const cvector upper = psi->e[i], lower = psi->e[6 + i];
        psi->e[i] = (cvector){upper.re + lower.re, upper.im + lower.im};
        psi->e[6 + i] = (cvector){upper.re - lower.re, upper.im - lower.im};
    }
}

INLINE const vector *basis_block(const lattice_transfer *t, int i, int64_t block) {
    return (const vector *)((const char *)t->vectors + (size_t)i * t->stride) +
           block * SPINOR_VECTORS;
}

// A vector's lanes lie in different aggregates, so each site's own products go to the room first.
static void restrict_sites(const lattice_transfer *t, const void *in) {
#pragma omp parallel for schedule(static)
    for (int64_t block = 0; block < t->layout->blocks; block++) {
        lattice_coefficient *products =
            (lattice_coefficient *)t->room + block * LANES * 2 * t->count;
        spinor psi, v;
        load_by_chirality((const vector *)in + block * SPINOR_VECTORS, &psi);
        for (int i = 0; i < t->count; i++) {
            load_by_chirality(basis_block(t, i, block), &v);
            UNROLL
            for (int chirality = 0; chirality < 2; chirality++) {
                cvector sum = {{0}, {0}};
                UNROLL
                for (int k = 6 * chirality; k < 6 * chirality + 6; k++)
                    sum = plus_product(sum, conjugate(v.e[k]), psi.e[k]);
                sum = scaled(sum, vector_of((real)0.5));
                UNROLL
                for (int lane = 0; lane < LANES; lane++)
                    products[(2 * lane + chirality) * t->count + i] =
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

static void prolong(const lattice_transfer *t, const lattice_coefficient *coefficients, void *out,
                    bool adds) {
#pragma omp parallel for schedule(static)
    for (int64_t block = 0; block < t->layout->blocks; block++) {
        vector *to = (vector *)out + block * SPINOR_VECTORS;
        const lattice_coefficient *own[LANES];
        for (int lane = 0; lane < LANES; lane++)
            own[lane] = coefficients + (int64_t)t->owners[block * LANES + lane] * 2 * t->count;
        spinor sum = {0}, v;
        if (adds)
            load_spinor(to, 0, &sum);
        for (int i = 0; i < t->count; i++) {
            load_spinor(basis_block(t, i, block), 0, &v);
            add_column(&v, own, i, t->count, &sum);
        }
        store_spinor(to, &sum, 0, false);
    }
}
