// Solves M x = b to double precision,
// with nearly all of the work in a lower one (Clark et al., arXiv:0911.3191).
//
// The inner iterations run on the device by themselves until they halt. The host then adds their
// correction to the solution, takes the true residual in double, and sets them going again: with
// their search directions kept (a reliable update), or afresh (defect correction).
#pragma once

#include "core/lattice/system.h"

typedef enum { LATTICE_CG, LATTICE_BICGSTAB } lattice_method;

typedef struct {
    lattice_operator inner; // Before it is loaded.
    double kappa, csw;
    lattice_method method;
    bool even_odd, fused;
    double tolerance; // Of |b - M x| / |b| on the whole lattice.
    int max_iterations;
    double delta; // Update when |r| has fallen to this share of its peak; or, if that is 0,
    double inner_tolerance; // restart when it has fallen by this factor.
} lattice_solver_options;

typedef struct {
    lattice_solver_options options;
    lattice_queue queue;
    lattice_scalars scalars; // The host's copy.
    lattice_system outer, inner;
    lattice_layout wide_layout;
    lattice_vector rhs, residual, normal_residual; // In double.
    lattice_vector x, r, p, r0, v, t;              // Of the inner iterations.
} lattice_solver;

typedef struct {
    int iterations;
    int updates;  // Times that the iterations went on from the true residual with their directions,
    int restarts; // and without them.
} lattice_effort;

// Sources must have this norm. It keeps the squares of a tiny
// residual's entries within a float's range.
#define LATTICE_SOURCE_NORM 0x1p20

// The solver, the context and the gauge field must not move afterwards.
tb_status lattice_solver_create(lattice_solver *solver, const tb_context *context,
                                const lattice_backend *backend, const lattice_gauge *gauge,
                                const lattice_solver_options *options);

// `b` and `x` have both parities, in the layout of solver->outer. Adds to the effort. A solve that
// does not converge fails with TB_NO_ANSWER, and says why.
tb_status lattice_solve(lattice_solver *solver, const lattice_vector *b, const lattice_vector *x,
                        lattice_effort *effort);

// Records the latest solve's estimates of |b - M x| / |b| as the series "residual".
tb_status lattice_record_history(const lattice_solver *solver);
