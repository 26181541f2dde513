// Generalised conjugate residuals (GCR) on a level, with the coarser levels as its preconditioner.
// GCR is flexible: the preconditioner may differ from step to step, as an inexact solve does.
#pragma once

#include "core/lattice/multigrid/level.h"

// The correction is the sum of the level's first `count` directions, each times its factor.
typedef struct {
    int count;
    lattice_number factors[LATTICE_MAX_TERMS];
    double norms[LATTICE_MAX_TERMS]; // Of the residual after each step, squared.
} lattice_steps;

// Takes steps on S x = r without a restart, until the squared norm of r is at most `target`, or
// `max_steps` or the level's directions are used up. It leaves the new residual in r.
tb_status lattice_take_steps(const lattice_level *level, void *r, double target, int max_steps,
                             lattice_steps *steps);
