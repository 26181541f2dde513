// The axes that every lattice benchmark has, and what follows from them before a field is built.
#pragma once

#include "core/lattice/backend.h"
#include "harness/api/benchmark.h"

extern const tb_axis lattice_gauge_axis, lattice_beta_axis, lattice_volume_axis,
    lattice_anisotropy_axis, lattice_boundary_axis, lattice_reunitarise_axis, lattice_rhs_axis,
    lattice_recon_axis, lattice_gauge_fix_axis, lattice_ranks_axis;

#define LATTICE_FIELD_AXES                                                                         \
    &lattice_gauge_axis, &lattice_beta_axis, &lattice_volume_axis, &lattice_anisotropy_axis,       \
        &lattice_boundary_axis, &lattice_reunitarise_axis

#define LATTICE_STORAGE_AXES                                                                       \
    &tb_precision_axis, &lattice_recon_axis, &lattice_gauge_fix_axis, &lattice_ranks_axis

// These serve as, or in, the calls of the same names.
tb_status lattice_resolve(tb_values *axes, tb_device device);
tb_status lattice_supports(const tb_values *axes);
tb_status lattice_supports_one_rank(const tb_values *axes);

// Whether the gauge field comes from a file, and is not generated.
bool lattice_reads_file(const tb_values *axes);

// Whether the case compresses or gauge-fixes the links, for which they must be in SU(3).
bool lattice_alters_links(const tb_values *axes);

// This rank's part of a resolved case.
lattice_geometry lattice_slab_for(const tb_values *axes);
tb_needs lattice_needs_of_a_rank(const tb_values *axes, tb_needs whole);

// The sites of a resolved case, on all ranks.
double lattice_sites_of(const tb_values *axes);

// The bytes of all links in a format, for each site of the lattice.
double lattice_link_bytes(const tb_values *axes, tb_precision precision, int recon);

// The operator that the axes ask for, before it is loaded.
lattice_operator lattice_operator_of(const tb_values *axes);
