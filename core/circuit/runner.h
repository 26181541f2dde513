// A circuit and its data on a device, computed in the fastest way whose range of numbers holds
// them: by blocks, else by nodes, else by nodes in double. Where the circuit alone does not settle
// that, a trial of the whole task does.
#pragma once

#include "core/circuit/engine.h"

typedef struct {
    circuit_engine engine;
    circuit_dataset data, test_data;
} circuit_instance;

typedef struct {
    const circuit_backend *backend;
    circuit_graph graph;
    circuit_settings settings; // As they were asked for.
    circuit_data test_data;    // Optional.

    circuit_instance instances[3]; // Each has a wider range than the one before.
    int opened, first;             // The first data did not fit those before `first`.
    circuit_instance *active;
} circuit_runner;

// Takes a runner with its first four members set, which must not be moved afterwards. A further
// call replaces the data with as many other rows. A path that the settings name is never left.
tb_status circuit_runner_load(const tb_context *context, circuit_runner *runner, circuit_data data);

// One pass of the settings' task. EM starts from the given parameters.
tb_status circuit_runner_run(const tb_context *context, const circuit_runner *runner);
