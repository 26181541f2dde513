// The machine suite on a GPU: kernels of our own, and cuBLAS for the matrix product.
#pragma once

#include "core/machine/tiles.h"

TB_BEGIN_C

extern const machine_backend machine_gpu_backend;

TB_END_C
