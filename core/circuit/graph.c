#include "core/circuit/graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIELDS(type) ((int64_t)(sizeof(type) / sizeof(int64_t)))

static int64_t length_of(const tb_arrays *problem, const char *name) {
    return tb_arrays_find(problem, name)->shape[0];
}

circuit_graph circuit_graph_of(const tb_arrays *problem) {
    return (circuit_graph){
        length_of(problem, "categories"),      length_of(problem, "vectors"),
        length_of(problem, "children"),        length_of(problem, "matrices"),
        length_of(problem, "blocks"),          length_of(problem, "parameters"),
        tb_arrays_data(problem, "vectors"),    tb_arrays_data(problem, "children"),
        tb_arrays_data(problem, "matrices"),   tb_arrays_data(problem, "blocks"),
        tb_arrays_data(problem, "categories"), tb_arrays_data(problem, "parameters"),
    };
}

circuit_data circuit_data_of(const tb_arrays *problem, const char *name) {
    const tb_array *array = tb_arrays_find(problem, name);
    return array ? (circuit_data){array->shape[0], array->data} : (circuit_data){0};
}

tb_status circuit_graph_store(const circuit_graph *source, tb_arrays *problem,
                              circuit_graph *graph) {
    const tb_array arrays[] = {
        {"vectors",
         TB_INT64,
         {source->vector_count, FIELDS(circuit_vector)},
         .data = source->vectors},
        {"children", TB_INT64, {source->child_count}, .data = source->children},
        {"matrices",
         TB_INT64,
         {source->matrix_count, FIELDS(circuit_matrix)},
         .data = source->matrices},
        {"blocks", TB_INT64, {source->block_count, FIELDS(circuit_block)}, .data = source->blocks},
        {"categories", TB_INT64, {source->variables}, .data = source->categories},
        {"parameters", TB_FLOAT64, {source->parameter_count}, .data = NULL},
    };
    for (int i = 0; i < TB_COUNT(arrays); i++)
        TB_TRY(tb_arrays_add_copy(problem, arrays[i]));
    *graph = circuit_graph_of(problem);
    return TB_OK;
}

void circuit_node_totals(const circuit_graph *graph, const circuit_matrix *matrix,
                         const double *values, double *totals) {
    const size_t nodes = (size_t)circuit_matrix_nodes(matrix);
    long double *sums = memset(tb_resize(NULL, nodes, sizeof *sums), 0, nodes * sizeof *sums);
    const circuit_block *first = graph->blocks + matrix->first_block;
    for (const circuit_block *b = first; b < first + matrix->blocks; b++)
        for (int64_t r = 0; r < b->rows; r++)
            for (int64_t c = 0; c < b->columns; c++)
                sums[matrix->is_table ? b->column + c : b->row + r] +=
                    values[b->offset + r * b->columns + c];
    for (size_t n = 0; n < nodes; n++)
        totals[n] = (double)sums[n];
    free(sums);
}

double circuit_normalisation_error(const circuit_graph *graph, const double *parameters,
                                   int64_t *worst) {
    double largest = 0, *totals = NULL;
    for (int64_t m = 0; m < graph->matrix_count; m++) {
        const int64_t nodes = circuit_matrix_nodes(&graph->matrices[m]);
        totals = tb_resize(totals, (size_t)nodes, sizeof *totals);
        circuit_node_totals(graph, &graph->matrices[m], parameters, totals);
        for (int64_t n = 0; n < nodes && !isnan(largest); n++)
            if (!(fabs(totals[n] - 1) <= largest)) {
                largest = fabs(totals[n] - 1);
                *worst = m;
            }
    }
    free(totals);
    return largest;
}

static int64_t entries_of(const circuit_graph *graph, const circuit_matrix *matrix) {
    int64_t entries = 0;
    for (int64_t b = matrix->first_block; b < matrix->first_block + matrix->blocks; b++)
        entries += graph->blocks[b].rows * graph->blocks[b].columns;
    return entries;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

typedef struct {
    int64_t depth, sum_layers, tree_size;
    bool read_by[CIRCUIT_KINDS];
} vector_census;

static void place_vector(const circuit_graph *graph, int64_t v, vector_census *of,
                         circuit_census *census) {
    const circuit_vector *vector = &graph->vectors[v];
    vector_census own = {0};
    for (int64_t i = 0; i < vector->children; i++) {
        vector_census *child = &of[graph->children[vector->first_child + i]];
        own.depth = larger(own.depth, child->depth + 1);
        own.sum_layers = larger(own.sum_layers, child->sum_layers);
        own.tree_size = vector->kind == CIRCUIT_SUM ? larger(own.tree_size, child->tree_size)
                                                    : own.tree_size + child->tree_size;
        census->children[vector->kind] +=
            child->read_by[vector->kind] ? 0 : circuit_child(graph, vector, i)->width;
        child->read_by[vector->kind] = true;
    }
    own.sum_layers += vector->kind == CIRCUIT_SUM;
    own.tree_size += vector->kind != CIRCUIT_PRODUCT;
    of[v] = own;
}

circuit_census circuit_take_census(const circuit_graph *graph) {
    circuit_census census = {0};
    vector_census *of = tb_resize(NULL, (size_t)graph->vector_count, sizeof *of);
    int64_t *uses = tb_resize(NULL, (size_t)graph->matrix_count, sizeof *uses);
    memset(uses, 0, (size_t)graph->matrix_count * sizeof *uses);
    for (int64_t v = 0; v < graph->vector_count; v++) {
        const circuit_vector *vector = &graph->vectors[v];
        if (vector->kind != CIRCUIT_PRODUCT)
            census.max_uses = larger(census.max_uses, ++uses[vector->matrix]);
        place_vector(graph, v, of, &census);
        census.nodes[vector->kind] += vector->width;
        census.edges[vector->kind] += vector->kind == CIRCUIT_SUM
                                          ? entries_of(graph, &graph->matrices[vector->matrix])
                                          : vector->width * larger(1, vector->children);
        census.sum_vectors += vector->kind == CIRCUIT_SUM;
        census.depth = of[v].depth;
        census.sum_layers = of[v].sum_layers;
        census.tree_size = of[v].tree_size;
    }
    free(uses);
    free(of);
    for (const circuit_matrix *m = graph->matrices; m < graph->matrices + graph->matrix_count;
         m++) {
        *(m->is_table ? &census.table_entries : &census.weights) += entries_of(graph, m);
        census.widest_sum = larger(census.widest_sum, m->is_table ? 0 : m->columns);
    }
    return census;
}
