// A coarse level: a dense matrix for each site and for each of its eight links.
#pragma once

#include "core/lattice/multigrid/level.h"

// Makes the system of a level that has its shape, on the queue and the device of `finest`.
// It takes the memory of its matrices, which the set-up fills.
tb_status lattice_open_coarse(lattice_level *level, const lattice_system *finest);
