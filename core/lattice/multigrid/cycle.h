// Flexible GMRES on a level. Its preconditioner solves the next level roughly, and then smooths.
#pragma once

#include "core/lattice/multigrid/level.h"

// A cycle takes steps on S x = r from x = 0, without a restart. Each source stops by itself.
typedef struct {
    const lattice_vector *r, *x;
    double reduction; // It stops when the residual has fallen by this factor,
    double floor;     // or its squared norm to this,
    int max_steps;    // or after so many steps, or the level's most.
    bool only_smooths;
    double added; // If not 0, it adds this times the solution to x.
} lattice_cycle;

// It leaves each source's course in the level's `arnoldi`.
tb_status lattice_run_cycle(const lattice_level *level, lattice_cycle cycle);

// Starts the level's phase.
void lattice_mark_level(const lattice_level *level);

// Finds the smoother's factors, which are those that minimal residual takes on a vector of noise.
// A smoother without sums is one product a step, and the same polynomial in S every time.
tb_status lattice_tune_smoother(lattice_level *level);
