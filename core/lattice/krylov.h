// The vector half of CG and BiCGstab.
#pragma once

#include "core/lattice/workspace.h"

typedef struct {
    // Makes the inner r of a true residual, and p of r: afresh, or completing the direction that
    // the last iteration left. Sets rho in the host's scalars, and gives |r|^2.
    tb_status (*resume)(lattice_solver *solver, const lattice_vector *residual, bool afresh,
                        double *r_r);
    // Queues one iteration.
    tb_status (*iterate)(const lattice_solver *solver);
} lattice_krylov;

// By lattice_method. CG solves the normal equations M' M x = M' b.
extern const lattice_krylov lattice_krylov_methods[];

// Waits for all passes, and copies the scalars to the host.
static inline tb_status lattice_read_scalars(const lattice_solver *solver,
                                             lattice_scalars *scalars) {
    return tb_device_memory(solver->queue.context)
        ->copy(scalars, solver->queue.scalars, sizeof *scalars);
}
