// The lattice back end for CPUs: OpenMP over blocks of sites, a vector lane to a site.
#pragma once

#include "core/lattice/backend.h"

extern const lattice_backend lattice_cpu_backend;
