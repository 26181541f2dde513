#include "core/lattice/multigrid/arnoldi.h"

// What is left of w is rounding error if its squared norm is under this share of w's.
static const double least_share = 1e-6;

lattice_number lattice_arnoldi_start(lattice_arnoldi *a, double norm) {
    a->count = 0;
    a->norms[0] = norm;
    a->right_side[0] = lattice_complex(sqrt(norm), 0);
    return lattice_complex(1 / sqrt(norm), 0);
}

// (upper, lower) becomes (c* upper + s lower, c lower - s upper).
static void rotate(const lattice_arnoldi *a, int k, lattice_number pair[2]) {
    const lattice_number upper = pair[0], lower = pair[1], c = a->cosines[k];
    pair[0] = lattice_minus_product(lattice_times(lattice_conjugate(c), upper),
                                    lattice_complex(-a->sines[k], 0), lower);
    pair[1] =
        lattice_minus_product(lattice_times(c, lower), lattice_complex(a->sines[k], 0), upper);
}

// The new column is in place, but for its last entry.
static bool add_column(lattice_arnoldi *a, double last) {
    const int k = a->count;
    lattice_number *column = a->columns[k];
    for (int j = 0; j < k; j++)
        rotate(a, j, column + j);
    const double length = sqrt(lattice_abs2(column[k]) + last * last);
    if (!(length > 0 && isfinite(length)))
        return false;
    a->cosines[k] = lattice_scaled(column[k], 1 / length);
    a->sines[k] = last / length;
    column[k] = lattice_complex(length, 0);
    a->right_side[k + 1] = lattice_complex(0, 0);
    rotate(a, k, a->right_side + k);
    a->norms[++a->count] = lattice_abs2(a->right_side[k + 1]);
    return true;
}

bool lattice_arnoldi_step(lattice_arnoldi *a, lattice_terms products) {
    const int k = a->count;
    const double norm = products[k + 1].re;
    double left = norm;
    for (int j = 0; j <= k; j++) {
        left -= lattice_abs2(products[j]);
        a->columns[k][j] = lattice_complex((j == k) - products[j].re, -products[j].im);
    }
    if (!add_column(a, sqrt(fmax(left, 0))) || left <= least_share * norm)
        return false;
    products[k + 1] = lattice_complex(-1, 0);
    for (int j = 0; j <= k + 1; j++)
        products[j] = lattice_scaled(products[j], 1 / sqrt(left));
    return true;
}

void lattice_arnoldi_solve(const lattice_arnoldi *a, double weight, lattice_terms factors) {
    for (int k = LATTICE_MAX_TERMS - 1; k >= a->count; k--)
        factors[k] = lattice_complex(0, 0);
    for (int k = a->count - 1; k >= 0; k--) {
        lattice_number left = lattice_scaled(a->right_side[k], weight);
        for (int j = k + 1; j < a->count; j++)
            left = lattice_minus_product(left, a->columns[j][k], factors[j]);
        factors[k] = lattice_scaled(left, 1 / a->columns[k][k].re);
    }
}
