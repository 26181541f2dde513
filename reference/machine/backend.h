// The machine suite on a CPU: vectorised OpenMP loops, and OpenBLAS for the matrix product.
#pragma once

#include "core/machine/tiles.h"

extern const machine_backend machine_cpu_backend;
