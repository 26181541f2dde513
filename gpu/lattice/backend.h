// The lattice back end for NVIDIA GPUs: one thread a site, a warp to a block of the layout.
#pragma once

#include "core/lattice/backend.h"

TB_BEGIN_C

extern const lattice_backend lattice_gpu_backend;

TB_END_C
