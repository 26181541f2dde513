// The part of a problem that every lattice benchmark has: a gauge field, and how it is stored.
//
// Arrays: "links" [t][z][y][x][mu][row][column][re, im], and "observables", the plaquette and the
// link trace of the links as they were read. Among several ranks, each one's arrays hold its slab.
#pragma once

#include "core/lattice/backend.h"
#include "core/lattice/gauge.h"
#include "harness/api/benchmark.h"
#include "reference/lattice/oracle.h"

extern const tb_axis lattice_gauge_axis, lattice_beta_axis, lattice_volume_axis,
    lattice_anisotropy_axis, lattice_boundary_axis, lattice_reunitarise_axis, lattice_rhs_axis,
    lattice_recon_axis, lattice_gauge_fix_axis, lattice_ranks_axis;

#define LATTICE_FIELD_AXES                                                                         \
    &lattice_gauge_axis, &lattice_beta_axis, &lattice_volume_axis, &lattice_anisotropy_axis,       \
        &lattice_boundary_axis, &lattice_reunitarise_axis

#define LATTICE_STORAGE_AXES                                                                       \
    &tb_precision_axis, &lattice_recon_axis, &lattice_gauge_fix_axis, &lattice_ranks_axis

// These serve as, or in, a benchmark's calls of the same names.
tb_status lattice_resolve(tb_values *axes, tb_device device);
tb_status lattice_validate(const tb_values *axes, tb_values *remarks);
tb_status lattice_supports(const tb_values *axes);
tb_status lattice_supports_one_rank(const tb_values *axes);
tb_status lattice_build_links(const tb_values *axes, tb_arrays *problem);

// Whether the case compresses or gauge-fixes the links, for which they must be in SU(3).
bool lattice_alters_links(const tb_values *axes);

// Puts the plaquette and the link trace in the answer.
void lattice_answer_observables(const tb_trial *trial);

// This rank's part of a resolved case.
lattice_geometry lattice_slab_for(const tb_values *axes);
tb_needs lattice_needs_of_a_rank(const tb_values *axes, tb_needs whole);

// The sites of a resolved case, on all ranks.
double lattice_sites_of(const tb_values *axes);

// The bytes of all links in a format, for each site of the lattice.
double lattice_link_bytes(const tb_values *axes, tb_precision precision, int recon);

// A description of `count` spinor fields of one parity, for tb_arrays_add.
tb_array lattice_spinor_array(const char *name, const tb_arrays *problem, int64_t count);

// The problem's field in the case's gauge. The pool holds its temporal frame and its margins.
tb_status lattice_gauge_of(const tb_values *axes, const tb_arrays *problem, tb_pool *pool,
                           lattice_gauge *gauge);

// The operator that the axes ask for, before it is loaded.
lattice_operator lattice_operator_of(const tb_values *axes);

oracle_lattice lattice_oracle_of(const tb_values *axes, const tb_arrays *problem);

// The same, and an array of spinors, between the margins that a slab has. The pool holds the
// copies.
tb_status lattice_oracle_slab(const tb_values *axes, const tb_arrays *problem, tb_pool *pool,
                              oracle_lattice *lattice);
tb_status lattice_oracle_spinors(const tb_values *axes, const tb_array *spinors, tb_pool *pool,
                                 const oracle_spinor **wide);
