// From a circuit to a job: the choice of path, and the parameters on the device.
#pragma once

#include "core/circuit/backend.h"

tb_status circuit_compile(const tb_context *context, const circuit_backend *backend,
                          const circuit_graph *graph, circuit_settings settings, circuit_job *job);
