// The Wilson operator as the textbooks write it: full gamma matrices in the DeGrand-Rossi basis, in
// double. It shares no arithmetic, indexing or layout with the implementations that it judges.
#pragma once

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    double complex e[4][3]; // Spin, then colour.
} oracle_spinor;

typedef struct {
    int extent[4];
    const double *links; // [t][z][y][x][mu][row][column][re, im]
    double anisotropy;
    bool antiperiodic;
    // For a slab of a longer lattice: so many slices at either end are only read, and slice 0 is
    // that one of the whole's `slices`. All are 0 for a whole lattice.
    int halo_slices, first_slice, slices;
} oracle_lattice;

// The index of the n-th site of a parity. Fields of one parity hold their sites in this order.
int64_t oracle_site(const oracle_lattice *lattice, int parity, int64_t n);

// (D psi)(x) = sum_mu (1 - g_mu) U_mu(x) psi(x + mu) + (1 + g_mu) U_mu(x - mu)' psi(x - mu),
// with every g_mu negated for the adjoint. `psi` holds the parity opposite to the site's.
oracle_spinor oracle_dslash_at(const oracle_lattice *lattice, bool adjoint,
                               const oracle_spinor *psi, int64_t site);

// The same at all sites of a parity.
void oracle_dslash(const oracle_lattice *lattice, bool adjoint, int parity,
                   const oracle_spinor *psi, oracle_spinor *result);

// M = A - kappa D, with the clover term A = 1 - kappa csw sum_{m<n} g_m g_n (Q_mn - Q_mn')/8.
typedef struct {
    oracle_lattice lattice;
    double kappa, csw;
} oracle_matrix;

// `count` fields on each parity, one after another.
typedef struct {
    const oracle_spinor *on[2];
    int count;
} oracle_fields;

// Each field's |b - M x|^2 and |b|^2, within the halo.
void oracle_residual_norms(const oracle_matrix *matrix, oracle_fields b, oracle_fields x,
                           long double norms[][2]);

// The largest ratio of the norms among `count` fields, each the sum of `parts` such pairs.
double oracle_worst_residual(long double norms[][2], int parts, int count);

// The largest |b - M x| / |b| among the fields.
double oracle_residual(const oracle_matrix *matrix, oracle_fields b, oracle_fields x);

// C(t), the sum of |x|^2 over the fields and the sites of slice t.
void oracle_correlator(const oracle_lattice *lattice, oracle_fields x, double *correlator);
