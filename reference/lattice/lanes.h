// Which sites share a vector.
//
// The lanes of a block are one site and its images under a group of translations, each by half the
// lattice and by an even number of steps. The neighbours of a block's sites then form one block
// again, with the lanes exchanged by an exclusive-or: there are no gathers, and no edge cases.
// Every lattice has such a group of 8; one of 16 needs all its extents to be multiples of 4.
#pragma once

#include "core/base/memory.h"
#include "core/lattice/layout.h"

int lattice_max_lanes(const lattice_geometry *geometry);

// Fills in the blocks, slots and sites of a layout whose lanes are set. Blocks come in an order
// that keeps their neighbours in cache.
tb_status lattice_assign_lanes(const lattice_geometry *geometry, tb_pool *pool,
                               lattice_layout *layout);
