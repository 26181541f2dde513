// The scalar half of GMRES, for one source: the least-squares problem of its Hessenberg matrix.
#pragma once

#include "core/lattice/multigrid/kernels.h"

// Step k takes a direction z_k, and makes the next of the orthonormal v_0, v_1, ... of v_k - S z_k.
// That difference keeps its digits where S z_k is nearly v_k.
typedef struct {
    int count;                       // Of the steps so far.
    double norms[LATTICE_MAX_TERMS]; // Of the residual at the start and after each step, squared.
    lattice_terms columns[LATTICE_MAX_TERMS], right_side; // Made triangular by Givens's rotations,
    lattice_terms cosines;                                // which are these.
    double sines[LATTICE_MAX_TERMS];
} lattice_arnoldi;

// From a residual of that squared norm. Returns the factor that makes it v_0.
lattice_number lattice_arnoldi_start(lattice_arnoldi *a, double norm);

// Takes the products of v_0 to v_k and of w = v_k - S z_k itself with w, and replaces them by the
// factors of those vectors in the next v. Returns false if there is none, or the step is of no use.
bool lattice_arnoldi_step(lattice_arnoldi *a, lattice_terms products);

// The factors of the directions in the best solution, times `weight`. The later ones are zero.
void lattice_arnoldi_solve(const lattice_arnoldi *a, double weight, lattice_terms factors);
