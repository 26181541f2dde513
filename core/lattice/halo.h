// What a slab of a split lattice needs of its neighbours on the host: to set up, and to be checked.
// All ranks must make these calls together. For a single rank they change nothing.
#pragma once

#include "core/lattice/gauge.h"

// The slices on either side. Two, so that sites keep their parity.
enum { LATTICE_HALO_SLICES = 2 };

// Points `wide` to a copy of `parts` fields, in each of which the slab lies within its halo.
tb_status lattice_widen(const lattice_geometry *geometry, tb_pool *pool, const void *fields,
                        int64_t parts, size_t slice_bytes, const void **wide);

// Lets the gauge field's links be read beyond its slab, and gives it its `entering` ones. Its
// temporal frame must be fixed already.
tb_status lattice_add_halo(lattice_gauge *gauge, tb_pool *pool);

// lattice_measure for a field without a halo.
tb_status lattice_measure_slab(lattice_gauge gauge, lattice_observables *measured);
