// The next level's matrix, P' M P.
#pragma once

#include "core/lattice/multigrid/level.h"

// The level must have its basis.
tb_status lattice_find_coarse_matrix(const lattice_level *level);
