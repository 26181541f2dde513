// 3x3 complex matrices in double, for preparing gauge fields on the host.
#pragma once

#include <complex.h>
#include <math.h>

typedef struct su3 {
    double complex e[3][3]; // Row, then column.
} su3;

static const su3 su3_identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static inline double su3_abs2(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

// A complex number as one short vector, of which compilers make far better code in matrix products.
typedef double su3_pair __attribute__((vector_size(16), aligned(8), may_alias));

#define SU3_INLINE static inline __attribute__((always_inline))

SU3_INLINE su3_pair *su3_entry(su3 *a, int i, int j) {
    return (su3_pair *)&a->e[i][j];
}

SU3_INLINE su3 su3_product(su3 a, su3 b) {
    su3 c;
#pragma GCC unroll 9
    for (int at = 0; at < 9; at++) {
        const int i = at / 3, j = at % 3;
        const su3_pair x = *su3_entry(&a, i, 0), y = *su3_entry(&a, i, 1), z = *su3_entry(&a, i, 2);
        const su3_pair u = *su3_entry(&b, 0, j), v = *su3_entry(&b, 1, j), w = *su3_entry(&b, 2, j);
        const su3_pair by_real = x[0] * u + y[0] * v + z[0] * w,
                       by_imaginary = x[1] * u + y[1] * v + z[1] * w;
        *su3_entry(&c, i, j) =
            by_real + (su3_pair){by_imaginary[1], by_imaginary[0]} * (su3_pair){-1, 1};
    }
    return c;
}

SU3_INLINE su3 su3_adjoint(su3 a) {
    su3 b;
#pragma GCC unroll 9
    for (int at = 0; at < 9; at++)
        *su3_entry(&b, at / 3, at % 3) = *su3_entry(&a, at % 3, at / 3) * (su3_pair){1, -1};
    return b;
}

SU3_INLINE su3 su3_sum(su3 a, su3 b) {
#pragma GCC unroll 9
    for (int at = 0; at < 9; at++)
        *su3_entry(&a, at / 3, at % 3) += *su3_entry(&b, at / 3, at % 3);
    return a;
}

static inline double su3_real_trace(su3 a) {
    return creal(a.e[0][0] + a.e[1][1] + a.e[2][2]);
}

// Replaces the third row by the conjugate cross product of the first two.
static inline su3 su3_completed(su3 u) {
    for (int j = 0; j < 3; j++) {
        const int k = (j + 1) % 3, l = (j + 2) % 3;
        u.e[2][j] = conj(u.e[0][k] * u.e[1][l] - u.e[0][l] * u.e[1][k]);
    }
    return u;
}

static inline void su3_normalise_row(double complex row[3]) {
    const double scale = 1 / sqrt(su3_abs2(row[0]) + su3_abs2(row[1]) + su3_abs2(row[2]));
    for (int j = 0; j < 3; j++)
        row[j] *= scale;
}

// The SU(3) matrix that Gram-Schmidt makes of the first two rows.
static inline su3 su3_reunitarised(su3 u) {
    su3_normalise_row(u.e[0]);
    double complex overlap = 0;
    for (int j = 0; j < 3; j++)
        overlap += conj(u.e[0][j]) * u.e[1][j];
    for (int j = 0; j < 3; j++)
        u.e[1][j] -= overlap * u.e[0][j];
    su3_normalise_row(u.e[1]);
    return su3_completed(u);
}

// The Frobenius norm of a - b.
static inline double su3_distance(su3 a, su3 b) {
    double sum = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum += su3_abs2(a.e[i][j] - b.e[i][j]);
    return sqrt(sum);
}
