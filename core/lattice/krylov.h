// The vector half of CG and BiCGstab.
#pragma once

#include "core/lattice/workspace.h"

typedef struct {
    // Makes the inner r of a true residual.
    tb_status (*take_residual)(const lattice_solver *solver, const lattice_vector *residual);
    // Makes p of r: afresh for some sources, and for the others by completing the direction that
    // the last iteration left. Sets rho, and |r|^2 as the peak, in the host's scalars.
    tb_status (*resume)(lattice_solver *solver, lattice_sources afresh);
    // Optional: queues what the first iteration needs, once the device has those scalars.
    tb_status (*prime)(lattice_solver *solver);
    // Queues one iteration.
    tb_status (*iterate)(lattice_solver *solver);
} lattice_krylov;

// By lattice_method. CG solves the normal equations M' M x = M' b.
extern const lattice_krylov lattice_krylov_methods[];

// Waits for all passes, and copies every source's scalars to the host.
static inline tb_status lattice_read_scalars(const lattice_solver *solver,
                                             lattice_scalars scalars[]) {
    return tb_device_memory(solver->queue.context)
        ->copy(scalars, solver->queue.scalars, (size_t)solver->queue.batch * sizeof *scalars);
}
