// Rebuilds a block of links from 18, 12 or 8 numbers, by the formulas of
// core/lattice/compression.h.
#pragma once

#include <math.h>

#include "reference/lattice/storage_tmpl.h"

typedef struct {
    cvector e[3][3];
} link_block;

// exp(i pi x) for |x| <= 1: Taylor's series around the nearest integer.
INLINE cvector exp_i_pi(vector x) {
    const real rounder = BITS == 64 ? 0x1.8p52 : 0x1.8p23;
    const vector nearest = (x + rounder) - rounder;
    const vector angle = (x - nearest) * (real)M_PI, square = angle * angle;
    static const double inverse_factorials[] = {1,
                                                1,
                                                1 / 2.,
                                                1 / 6.,
                                                1 / 24.,
                                                1 / 120.,
                                                1 / 720.,
                                                1 / 5040.,
                                                1 / 40320.,
                                                1 / 362880.,
                                                1 / 3628800.,
                                                1 / 39916800.,
                                                1 / 479001600.,
                                                1 / 6227020800.,
                                                1 / 87178291200.,
                                                1 / 1307674368000.,
                                                1 / 20922789888000.,
                                                1 / 355687428096000.,
                                                1 / 6402373705728000.,
                                                1 / 121645100408832000.,
                                                1 / 2432902008176640000.,
                                                1 / 51090942171709440000.};
    const int last = BITS == 64 ? 20 : BITS == 32 ? 12 : 10;
    vector cosine = vector_of((real)inverse_factorials[last]),
           sine = vector_of((real)inverse_factorials[last + 1]);
    UNROLL
    for (int power = last - 2; power >= 0; power -= 2) {
        cosine = (real)inverse_factorials[power] - cosine * square;
        sine = (real)inverse_factorials[power + 1] - sine * square;
    }
    return scaled((cvector){cosine, sine * angle}, 1 - 2 * nearest * nearest);
}

INLINE vector root(vector square) {
    return vector_sqrt(vector_max(square, vector_of(0)));
}

INLINE cvector link_number(const vector *record, int i) {
    return FIXED ? scaled(load_raw(record, i), vector_of((real)(1.0 / LATTICE_FIXED_ONE)))
                 : load_raw(record, i);
}

static void rebuild_from_eight(const vector *restrict record, link_block *restrict u) {
    const cvector a2 = link_number(record, 0), a3 = link_number(record, 1),
                  b1 = link_number(record, 2), phases = link_number(record, 3);
    const vector n = abs2(a2) + abs2(a3), inverse_n = 1 / n;
    const cvector a1 = scaled(exp_i_pi(phases.re), root(1 - n)),
                  c1 = scaled(exp_i_pi(phases.im), root(n - abs2(b1)));
    const cvector b1_n = scaled(b1, inverse_n), c1_n = scaled(c1, inverse_n);
    const cvector ab = product(conjugate(a1), b1_n), ac = product(conjugate(a1), c1_n);
    *u = (link_block){{
        {b1, negated(plus_product(conjugate(product(c1_n, a3)), ab, a2)),
         plus_product(conjugate(product(c1_n, a2)), negated(ab), a3)},
        {a1, a2, a3},
        {negated(c1), plus_product(negated(conjugate(product(b1_n, a3))), ac, a2),
         plus_product(conjugate(product(b1_n, a2)), ac, a3)},
    }};
}

static void rebuild_from_rows(const vector *restrict record, int recon, link_block *restrict u) {
    UNROLL
    for (int i = 0; i < 6; i++)
        u->e[i / 3][i % 3] = link_number(record, i);
    UNROLL
    for (int j = 0; j < 3; j++) {
        const int k = (j + 1) % 3, l = (j + 2) % 3;
        u->e[2][j] = recon == 18 ? link_number(record, 6 + j)
                                 : conjugate(plus_product(product(u->e[0][k], u->e[1][l]),
                                                          negated(u->e[0][l]), u->e[1][k]));
    }
}

// Returns the links of a record: the record itself where it holds them as they are, or `spare`.
INLINE const link_block *rebuild_links(const vector *record, int recon, link_block *spare) {
    if (recon == 18 && !FIXED)
        return (const link_block *)record;
    if (recon == 8)
        rebuild_from_eight(record, spare);
    else
        rebuild_from_rows(record, recon, spare);
    return spare;
}
