// A smooth, decomposable circuit, as vectors of nodes over the same variables. A circuit from a
// file has vectors of one node.
#pragma once

#include <stdbool.h>

#include "core/base/arrays.h"

TB_BEGIN_C

enum { CIRCUIT_MAX_VARIABLES = 1 << 16, CIRCUIT_MAX_CATEGORIES = 1 << 24 };

typedef enum { CIRCUIT_INPUT, CIRCUIT_PRODUCT, CIRCUIT_SUM, CIRCUIT_KINDS } circuit_kind;

// Children come before their parents, and the root, of one node, is last. A product is
// element-wise. A sum's columns are its children's nodes, one child after another.
typedef struct {
    int64_t kind, width;
    int64_t variable; // Of an input.
    int64_t first_child, children;
    int64_t matrix; // Of an input or a sum. Vectors that name the same one are tied, and their
                    // children have the same widths.
} circuit_vector;

// A sum's weights are [node][column], and an input's table is [category][node]. An entry that no
// block covers is absent: it is zero, and stays so in training.
typedef struct {
    int64_t rows, columns;
    int64_t first_block, blocks;
    int64_t is_table;
} circuit_matrix;

// Its entries are the parameters from `offset` on, row by row.
typedef struct {
    int64_t row, rows, column, columns;
    int64_t offset;
} circuit_block;

typedef struct {
    int64_t variables, vector_count, child_count, matrix_count, block_count, parameter_count;
    circuit_vector *vectors;
    int64_t *children;
    circuit_matrix *matrices;
    circuit_block *blocks;
    int64_t *categories; // [variable]; 0 for one that no input reads.
    double *parameters;  // Probabilities.
} circuit_graph;

typedef struct {
    int64_t rows;
    const int32_t *values; // [row][variable]; -1 is missing.
} circuit_data;

// Views of a problem's arrays, which are named after the members. Data may be absent.
circuit_graph circuit_graph_of(const tb_arrays *problem);
circuit_data circuit_data_of(const tb_arrays *problem, const char *name);

// Copies all but the parameters, which are left zero, and makes `graph` a view of the copy.
tb_status circuit_graph_store(const circuit_graph *source, tb_arrays *problem,
                              circuit_graph *graph);

static inline const circuit_vector *circuit_child(const circuit_graph *graph,
                                                  const circuit_vector *vector, int64_t i) {
    return &graph->vectors[graph->children[vector->first_child + i]];
}

// The nodes whose distributions a matrix holds.
static inline int64_t circuit_matrix_nodes(const circuit_matrix *matrix) {
    return matrix->is_table ? matrix->columns : matrix->rows;
}

// Adds up each node's entries of `values`, which are ordered like the parameters.
void circuit_node_totals(const circuit_graph *graph, const circuit_matrix *matrix,
                         const double *values, double *totals);

// How far from 1 the total of some node's parameters is, at most. `worst` gets its matrix.
double circuit_normalisation_error(const circuit_graph *graph, const double *parameters,
                                   int64_t *worst);

typedef struct {
    int64_t nodes[CIRCUIT_KINDS];
    int64_t edges[CIRCUIT_KINDS];    // An input has one, to its table.
    int64_t children[CIRCUIT_KINDS]; // The distinct nodes that each kind reads.
    int64_t weights, table_entries;  // Tied ones count once.
    int64_t sum_vectors, widest_sum;
    int64_t max_uses; // Of one matrix.
    int64_t depth, sum_layers;
    int64_t tree_size; // The most inputs and sums that one term of the polynomial passes through.
} circuit_census;

circuit_census circuit_take_census(const circuit_graph *graph);

TB_END_C
