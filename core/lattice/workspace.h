// A solver's options, its two systems and its vectors.
#pragma once

#include "core/lattice/multigrid/multigrid.h"

typedef enum { LATTICE_CG, LATTICE_BICGSTAB, LATTICE_MULTIGRID } lattice_method;

typedef struct {
    lattice_operator inner; // Before it is loaded.
    double kappa, csw;
    lattice_method method;
    bool even_odd, fused;
    int sources;      // That a solve will have. Room is left for them and their solutions.
    double tolerance; // Of |b - M x| / |b| on the whole lattice.
    int max_iterations;
    double delta; // Update when |r| has fallen to this share of its peak; or, if that is 0,
    double inner_tolerance;     // restart when it has fallen by this factor.
    lattice_shape_wishes shape; // Of multigrid.
} lattice_solver_options;

typedef struct {
    lattice_solver_options options;
    lattice_queue queue;
    lattice_scalars scalars[LATTICE_MAX_BATCH]; // The host's copy.
    double *history;                            // Of the first source, on the device,
    int history_length;                         // and its iterations.
    lattice_system outer, inner;
    lattice_layout wide_layout;
    lattice_vector rhs, residual, normal_residual; // In double.
    lattice_vector x, r, p, r0, v, t;              // Of the inner iterations.
    lattice_vector r0_image;       // M' r0, where BiCGstab may look ahead (see krylov.c),
    lattice_sources looking_ahead; // as these sources do.
    lattice_multigrid multigrid;   // It must be set up before a solve.
} lattice_solver;

// It takes as many sources together as the device has room for.
// The solver, the context and the gauge field must not move afterwards.
tb_status lattice_solver_create(lattice_solver *solver, const tb_context *context,
                                const lattice_backend *backend, const lattice_gauge *gauge,
                                const lattice_solver_options *options);
