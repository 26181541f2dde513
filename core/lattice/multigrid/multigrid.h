// Adaptive aggregation multigrid for the Wilson-clover matrix, after Babich et al.,
// arXiv:1005.3043, and Osborn et al., arXiv:1011.2775.
//
// A few relaxed vectors, cut into blocks, span the low modes on which Krylov solvers stall. The
// matrix between them is again one between neighbours, on a far smaller lattice.
#pragma once

#include "core/lattice/multigrid/cycle.h"

typedef struct {
    lattice_shape shape;
    lattice_level levels[LATTICE_MAX_LEVELS];
    lattice_tally work; // Each operation adds to it.
} lattice_multigrid;

// Takes all of its memory. The system has even-odd preconditioning. Neither may move afterwards.
tb_status lattice_multigrid_create(lattice_multigrid *multigrid, const lattice_system *system,
                                   const lattice_gauge *gauge, double csw,
                                   const lattice_shape *shape);

// Finds each level's near-null vectors and the next one's matrix. A solve needs that.
tb_status lattice_multigrid_set_up(lattice_multigrid *multigrid);

// A cycle on the finest level, for the queue's active sources.
tb_status lattice_multigrid_cycle(const lattice_multigrid *multigrid, lattice_cycle cycle);

// What it takes on the device, for batches of that many sources.
double lattice_multigrid_bytes(const lattice_shape *shape, tb_precision precision, int batch);
