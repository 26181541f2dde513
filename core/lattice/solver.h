// Solves M x = b to double precision,
// with nearly all of the work in a lower one (Clark et al., arXiv:0911.3191).
//
// The inner iterations run on the device by themselves until they halt. The host then adds their
// correction to the solution, takes the true residual in double, and sets them going again: with
// their search directions kept (a reliable update), or afresh (defect correction).
//
// A batch of sources iterates together. Each has its own scalars, and once it has halted it sits
// out until the host steps in for several. So each takes the very steps that it would take alone.
#pragma once

#include "core/lattice/workspace.h"

typedef struct {
    int iterations;
    int batch_iterations; // In which those of a batch's sources count once.
    int updates;  // Times that the iterations went on from the true residual with their directions,
    int restarts; // and without them.
} lattice_effort;

// Sources must have this norm. It keeps the squares of a tiny
// residual's entries within a float's range.
#define LATTICE_SOURCE_NORM 0x1p20

// `b` and `x` have both parities and a part for each source, in the layout of solver->outer. Adds
// to the effort. If a source does not converge, it fails with TB_NO_ANSWER, and says why.
tb_status lattice_solve(lattice_solver *solver, const lattice_vector *b, const lattice_vector *x,
                        lattice_effort *effort);

// Records the first source's estimates of |b - M x| / |b| as the series "residual".
tb_status lattice_record_history(const lattice_solver *solver);
