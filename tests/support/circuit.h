// Problems for the circuit tests. Their memory is the scratch pool's.
#pragma once

#include "core/circuit/job.h"
#include "datasets/circuit/recipe.h"
#include "tests/support/scratch.h"

typedef struct {
    circuit_graph graph;
    circuit_data data;
    char warning[600];
} test_circuit;

tb_status test_try_circuit(circuit_recipe recipe, test_circuit *made);
test_circuit test_make_circuit(circuit_recipe recipe);

// From the texts of a circuit and its data, which are written to "c" and "d".
tb_status test_try_circuit_texts(const char *circuit, const char *data, test_circuit *made);
test_circuit test_circuit_texts(const char *circuit, const char *data);

test_circuit test_structure(const char *name, int latents, int variables, int categories, int rows,
                            double missing);

typedef struct {
    double *log_likelihoods, *result;
    circuit_path path;
    tb_precision precision;
    int64_t batch;
    bool fused;
} test_outcome;

// On the named device of tests/support/device.h, for the settings' epochs, or one. A batch of 0 is
// all rows.
test_outcome test_evaluate(const char *name, const test_circuit *c, circuit_settings settings);
