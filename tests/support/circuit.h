// Problems for the circuit tests. Their memory is the scratch pool's.
#pragma once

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
