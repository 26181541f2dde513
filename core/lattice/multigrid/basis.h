// A level's near-null vectors, which cut into aggregates and chiralities are the columns of P.
#pragma once

#include "core/lattice/multigrid/level.h"

// Draws what they start from. It is the same for every field.
tb_status lattice_draw_noise(const lattice_level *level);

// Relaxes the noise on M v = 0, and makes P' P = 1. The next level's columns serve as scratch.
tb_status lattice_find_basis(const lattice_level *level);
