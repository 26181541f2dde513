#include "core/circuit/builder.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"

int64_t circuit_add_matrix(circuit_graph *graph, int64_t rows, int64_t columns, bool is_table) {
    graph->matrices = tb_grow(graph->matrices, graph->matrix_count, sizeof *graph->matrices);
    graph->matrices[graph->matrix_count] =
        (circuit_matrix){rows, columns, graph->block_count, 0, is_table};
    return graph->matrix_count++;
}

void circuit_add_block(circuit_graph *graph, circuit_block block) {
    if (block.offset < 0) {
        block.offset = graph->parameter_count;
        graph->parameter_count += block.rows * block.columns;
    }
    graph->blocks = tb_grow(graph->blocks, graph->block_count, sizeof block);
    graph->blocks[graph->block_count++] = block;
    graph->matrices[graph->matrix_count - 1].blocks++;
}

int64_t circuit_add_dense(circuit_graph *graph, int64_t rows, int64_t columns, bool is_table) {
    const int64_t matrix = circuit_add_matrix(graph, rows, columns, is_table);
    circuit_add_block(graph, (circuit_block){0, rows, 0, columns, -1});
    return matrix;
}

void circuit_add_child(circuit_graph *graph, int64_t child) {
    graph->children = tb_grow(graph->children, graph->child_count, sizeof child);
    graph->children[graph->child_count++] = child;
}

static int64_t add_vector(circuit_graph *graph, circuit_vector vector) {
    if (graph->vector_count > 0) {
        const circuit_vector *previous = &graph->vectors[graph->vector_count - 1];
        vector.first_child = previous->first_child + previous->children;
    }
    vector.children = graph->child_count - vector.first_child;
    graph->vectors = tb_grow(graph->vectors, graph->vector_count, sizeof vector);
    graph->vectors[graph->vector_count] = vector;
    return graph->vector_count++;
}

int64_t circuit_add_input(circuit_graph *graph, int64_t variable, int64_t table) {
    return add_vector(graph, (circuit_vector){CIRCUIT_INPUT, graph->matrices[table].columns,
                                              variable, .matrix = table});
}

int64_t circuit_add_product(circuit_graph *graph) {
    const int64_t width = graph->vectors[graph->children[graph->child_count - 1]].width;
    return add_vector(graph, (circuit_vector){CIRCUIT_PRODUCT, width, -1, .matrix = -1});
}

int64_t circuit_add_sum(circuit_graph *graph, int64_t matrix) {
    return add_vector(
        graph, (circuit_vector){CIRCUIT_SUM, graph->matrices[matrix].rows, -1, .matrix = matrix});
}

void circuit_finish_building(circuit_graph *graph, int64_t variables) {
    const circuit_vector *end = graph->vectors + graph->vector_count;
    graph->variables = variables;
    graph->categories = tb_resize(NULL, (size_t)variables, sizeof(int64_t));
    memset(graph->categories, 0, (size_t)variables * sizeof(int64_t));
    for (const circuit_vector *v = graph->vectors; v < end; v++)
        if (v->kind == CIRCUIT_INPUT &&
            graph->matrices[v->matrix].rows > graph->categories[v->variable])
            graph->categories[v->variable] = graph->matrices[v->matrix].rows;
    for (const circuit_vector *v = graph->vectors; v < end; v++)
        if (v->kind == CIRCUIT_INPUT)
            graph->matrices[v->matrix].rows = graph->categories[v->variable];
}

void circuit_release_built(circuit_graph *graph) {
    free(graph->vectors);
    free(graph->children);
    free(graph->matrices);
    free(graph->blocks);
    free(graph->categories);
    *graph = (circuit_graph){0};
}
