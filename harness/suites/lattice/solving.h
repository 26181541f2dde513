// What lattice/solve and lattice/pion share: the matrix, the solver's axes, and the judging of
// solutions.
//
// Problem: "source_even" and "source_odd". Output: "solution_even" and "solution_odd", and for the
// pion "correlator". Answer: "iterations", "updates" and "restarts" over all sources, and the
// largest "true_residual".
#pragma once

#include "core/lattice/solver.h"
#include "harness/suites/lattice/fields.h"

extern const tb_axis lattice_kappa_axis, lattice_mass_axis, lattice_csw_axis, lattice_solver_axis,
    lattice_mixing_axis, lattice_delta_axis, lattice_inner_tol_axis, lattice_tol_axis,
    lattice_precondition_axis, lattice_max_iterations_axis, lattice_levels_axis, lattice_block_axis,
    lattice_vectors_axis;

#define LATTICE_MATRIX_AXES                                                                        \
    LATTICE_FIELD_AXES, &lattice_mass_axis, &lattice_kappa_axis, &lattice_csw_axis

#define LATTICE_SOLVER_AXES                                                                        \
    &lattice_solver_axis, LATTICE_STORAGE_AXES, &lattice_mixing_axis, &lattice_delta_axis,         \
        &lattice_inner_tol_axis, &lattice_precondition_axis, &lattice_tol_axis,                    \
        &lattice_max_iterations_axis, &lattice_levels_axis, &lattice_block_axis,                   \
        &lattice_vectors_axis

// By parity.
extern const char *const lattice_source_names[2], *const lattice_solution_names[2];

lattice_solver_options lattice_solver_options_of(const tb_values *axes);

// It has no levels unless the solver is multigrid.
tb_status lattice_shape_of(const tb_values *axes, lattice_shape *shape);

// Adds zeroed fields of both parities under the two names.
tb_status lattice_add_fields(tb_arrays *arrays, const char *const names[2],
                             const tb_arrays *problem, int64_t count);

// Gives source k one entry: spin and colour k mod 12, at even site first_site + k / 12.
void lattice_place_point_sources(const tb_arrays *arrays, int64_t first_site, double value);

// The number of an even site other than the origin.
int64_t lattice_other_site(const tb_arrays *problem, uint64_t seed);

oracle_fields lattice_oracle_fields(const tb_arrays *arrays, const char *const names[2]);

// These serve as, or in, a benchmark's calls of the same names.
tb_status lattice_solving_resolve(tb_values *axes, tb_device device);
tb_needs lattice_solving_needs(const tb_values *axes, tb_device device, double sources);
tb_status lattice_solving_truth(const tb_values *axes, const tb_arrays *problem,
                                double oracle_seconds, tb_arrays *truth);
tb_status lattice_solving_shape_output(const tb_values *axes, const tb_arrays *problem,
                                       tb_arrays *output);
tb_status lattice_solving_judge(const tb_trial *trial, tb_verdict *verdict);
tb_work lattice_solving_count(const tb_trial *trial);
void lattice_solving_stop_early(tb_values *axes);

// The pion's contract their solutions too.
extern const tb_implementation *const lattice_solve_implementations[],
    *const lattice_pion_implementations[];
