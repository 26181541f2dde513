// From the inner products of some vectors to the combinations of them that are orthonormal.
// It is compiled for both devices.
#pragma once

#include "core/lattice/multigrid/kernels.h"

// Entry (row, column) is at[row + column x stride].
typedef struct {
    lattice_coefficient *at;
    int64_t stride;
    int order;
} lattice_small_matrix;

TB_SHARED lattice_number lattice_entry(lattice_small_matrix m, int row, int column) {
    const lattice_coefficient z = m.at[row + column * m.stride];
    return lattice_complex(z.re, z.im);
}

TB_SHARED void lattice_set_entry(lattice_small_matrix m, int row, int column, lattice_number z,
                                 double factor) {
    m.at[row + column * m.stride] = lattice_rounded(lattice_scaled(z, factor));
}

// Leaves the upper triangular R with R' R = G, but with the reciprocals on its diagonal. A pivot is
// kept above the rounding errors, and a vector that is zero stays so.
TB_SHARED void lattice_factorise(lattice_small_matrix g, float shift) {
    for (int column = 0; column < g.order; column++) {
        const double norm = lattice_entry(g, column, column).re;
        double left = (1 + shift) * norm;
        for (int row = 0; row < column; row++) {
            lattice_number z = lattice_entry(g, row, column);
            for (int k = 0; k < row; k++)
                z = lattice_minus_product(z, lattice_conjugate(lattice_entry(g, k, row)),
                                          lattice_entry(g, k, column));
            lattice_set_entry(g, row, column, z, lattice_entry(g, row, row).re);
            left -= lattice_abs2(lattice_entry(g, row, column));
        }
        lattice_set_entry(g, column, column, lattice_complex(1, 0),
                          norm > 0 ? 1 / sqrt(fmax(left, 1e-7 * norm)) : 0);
    }
}

// Replaces G = V' V by R^-1, so that V R^-1 is orthonormal. With a `shift`, G's diagonal is first
// raised by that share, which is safe for vectors that are all but dependent.
TB_SHARED void lattice_invert_root(lattice_small_matrix g, float shift) {
    lattice_factorise(g, shift);
    for (int column = 0; column < g.order; column++) {
        for (int row = 0; row < column; row++) {
            lattice_number z = lattice_complex(0, 0);
            for (int k = row; k < column; k++)
                z = lattice_minus_product(z, lattice_entry(g, row, k), lattice_entry(g, k, column));
            lattice_set_entry(g, row, column, z, lattice_entry(g, column, column).re);
        }
        for (int row = column + 1; row < g.order; row++)
            lattice_set_entry(g, row, column, lattice_complex(0, 0), 0);
    }
}
