// The levels of a multigrid solver, as they follow from the lattice.
#pragma once

#include "core/lattice/geometry.h"

enum { LATTICE_MAX_LEVELS = 4 };

// What is 0 is chosen. The block and the vectors are those of the first coarsening.
typedef struct {
    int levels, vectors;
    int block[LATTICE_DIMENSIONS];
} lattice_shape_wishes;

typedef struct {
    lattice_geometry geometry;
    int width; // The complex numbers of a site.
    // On all but the last level: the extents of an aggregate, and the near-null vectors.
    int block[LATTICE_DIMENSIONS], vectors;
    int max_steps; // Of GMRES without a restart, or 0 on a last level that is solved directly.
} lattice_level_shape;

// The unknowns on the even sites.
static inline int64_t lattice_order_of(const lattice_level_shape *level) {
    return level->geometry.sites / 2 * level->width;
}

typedef struct {
    int count;
    lattice_level_shape levels[LATTICE_MAX_LEVELS];
} lattice_shape;

// Fails with TB_UNSUPPORTED, and the reason, if the wishes do not fit the lattice.
tb_status lattice_choose_shape(const lattice_geometry *geometry, lattice_shape_wishes wishes,
                               lattice_shape *shape);

// Such as "6x6x6x16 (48), 2x2x2x8 (48)": the coarse levels' extents and widths.
tb_words lattice_show_shape(const lattice_shape *shape);
