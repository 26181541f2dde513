// Probabilistic circuits on a GPU.
#pragma once

#include "core/circuit/backend.h"

extern const circuit_backend circuit_gpu_backend;
