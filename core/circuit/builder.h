// Builds a graph piece by piece. A zeroed graph is empty, and its arrays then come from malloc.
#pragma once

#include "core/circuit/graph.h"

// Blocks join the latest matrix. Returns its number.
int64_t circuit_add_matrix(circuit_graph *graph, int64_t rows, int64_t columns, bool is_table);

// With an offset of -1, the block takes new parameters; `parameters` itself is left alone.
void circuit_add_block(circuit_graph *graph, circuit_block block);

// A matrix that is one block of new parameters.
int64_t circuit_add_dense(circuit_graph *graph, int64_t rows, int64_t columns, bool is_table);

// Children join the next vector.
void circuit_add_child(circuit_graph *graph, int64_t child);

// These return the vector's number.
int64_t circuit_add_input(circuit_graph *graph, int64_t variable, int64_t table);
int64_t circuit_add_product(circuit_graph *graph);
int64_t circuit_add_sum(circuit_graph *graph, int64_t matrix);

// Finds each variable's categories, and gives all its tables as many rows.
void circuit_finish_building(circuit_graph *graph, int64_t variables);

// Frees all but the parameters.
void circuit_release_built(circuit_graph *graph);
