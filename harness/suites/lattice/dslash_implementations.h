// The implementations of lattice/dslash, which read "source" and write "result".
#pragma once

#include "harness/suites/lattice/fields.h"

extern const tb_implementation *const lattice_dslash_implementations[];

// The parity that is written.
static inline int lattice_parity_of(const tb_values *axes) {
    return tb_is(axes, "parity", "odd") ? LATTICE_ODD : LATTICE_EVEN;
}

// The oracle's value for row `row` of "result", whose rows are the sites of each right-hand side.
oracle_spinor lattice_dslash_oracle_row(const oracle_lattice *lattice, int parity, bool adjoint,
                                        const oracle_spinor *source, int64_t row);
