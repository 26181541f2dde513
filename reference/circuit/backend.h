// Probabilistic circuits on a CPU, in double and single.
#pragma once

#include "core/circuit/backend.h"

extern const circuit_backend circuit_cpu_backend;
