// The implementations of the three circuit benchmarks.
#pragma once

#include "harness/api/implementation.h"

extern const tb_implementation *const circuit_forward_implementations[],
    *const circuit_flows_implementations[], *const circuit_em_implementations[];
