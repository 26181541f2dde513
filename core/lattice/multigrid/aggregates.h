// Which sites of a level make up each site of the next.
#pragma once

#include "core/lattice/multigrid/level.h"

// Fills in the level's aggregates.
tb_status lattice_form_aggregates(lattice_level *level);
