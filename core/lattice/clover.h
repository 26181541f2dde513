// The clover term A(x) = 1 - kappa csw sum_{m<n} g_m g_n F_mn(x), with F = (Q - Q') / 8 for the sum
// Q of the four plaquettes around x.
//
// A commutes with g_5, so it is two Hermitian 6x6 blocks, which act on upper + lower and on
// upper - lower. A block is 18 complex numbers: its diagonal in three pairs, then its lower
// triangle by rows, all halved to make up for those sums. The 36 are stored as three spinors.
#pragma once

#include "core/lattice/backend.h"
#include "core/lattice/scalars.h"

TB_BEGIN_C

enum { LATTICE_CLOVER_SPINORS = 3, LATTICE_CLOVER_BLOCK = 18 };

// Where entry (row, column) of a block lies, for column < row.
TB_SHARED int lattice_clover_place(int row, int column) {
    return 3 + row * (row - 1) / 2 + column;
}

// Makes the field of A, or of its inverse, on one parity.
// Fails with TB_NO_ANSWER where A is singular.
tb_status lattice_clover_create(const tb_context *context, const struct lattice_gauge *gauge,
                                const lattice_layout *layout, int parity, double kappa_csw,
                                bool inverted, lattice_field *clover);

TB_END_C
