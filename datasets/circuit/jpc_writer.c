#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "datasets/circuit/circuit_file.h"

typedef struct {
    FILE *file;
    const circuit_graph *graph;
    int64_t *first_ids; // [vector + 1]
    int64_t *columns;   // The ids of the current sum's children.
} writer;

// Juice's grammar has no -inf.
static double logarithm_of(double probability) {
    return probability > 0 ? log(probability) : -1e30;
}

// Each node of a table has one block, or a part of one.
static void write_input(const writer *w, const circuit_vector *vector, int64_t lane, int64_t id) {
    const circuit_block *b = w->graph->blocks + w->graph->matrices[vector->matrix].first_block;
    while (lane < b->column || lane >= b->column + b->columns)
        b++;
    const double *entries = w->graph->parameters + b->offset + lane - b->column;
    if (b->rows == 1 &&
        (b->row > 0 || *entries == 1 || w->graph->categories[vector->variable] > 1)) {
        fprintf(w->file, "I %" PRId64 " 0 %" PRId64 " %" PRId64, id, vector->variable + 1, b->row);
        return;
    }
    fprintf(w->file, "C %" PRId64 " 0 %" PRId64, id, vector->variable + 1);
    for (int64_t r = 0; r < b->rows; r++)
        fprintf(w->file, " %.17g", logarithm_of(entries[r * b->columns]));
}

static void write_sum(const writer *w, const circuit_vector *vector, int64_t lane, int64_t id) {
    const circuit_matrix *matrix = &w->graph->matrices[vector->matrix];
    const circuit_block *first = w->graph->blocks + matrix->first_block,
                        *end = first + matrix->blocks;
    int64_t count = 0;
    for (const circuit_block *b = first; b < end; b++)
        count += lane >= b->row && lane < b->row + b->rows ? b->columns : 0;
    fprintf(w->file, "S %" PRId64 " 0 %" PRId64, id, count);
    for (const circuit_block *b = first; b < end; b++)
        for (int64_t c = 0; c < b->columns && lane >= b->row && lane < b->row + b->rows; c++)
            fprintf(
                w->file, " %" PRId64 " %.17g", w->columns[b->column + c],
                logarithm_of(w->graph->parameters[b->offset + (lane - b->row) * b->columns + c]));
}

static void write_product(const writer *w, const circuit_vector *vector, int64_t lane, int64_t id) {
    fprintf(w->file, "P %" PRId64 " 0 %" PRId64, id, vector->children);
    for (int64_t i = 0; i < vector->children; i++)
        fprintf(w->file, " %" PRId64,
                w->first_ids[w->graph->children[vector->first_child + i]] + lane);
}

static void write_vector(writer *w, int64_t v) {
    const circuit_graph *graph = w->graph;
    const circuit_vector *vector = &graph->vectors[v];
    if (vector->kind == CIRCUIT_SUM)
        w->columns =
            tb_resize(w->columns, (size_t)graph->matrices[vector->matrix].columns, sizeof(int64_t));
    for (int64_t i = 0, column = 0; i < vector->children && vector->kind == CIRCUIT_SUM; i++)
        for (int64_t lane = 0; lane < circuit_child(graph, vector, i)->width; lane++)
            w->columns[column++] = w->first_ids[graph->children[vector->first_child + i]] + lane;
    for (int64_t lane = 0; lane < vector->width; lane++) {
        (vector->kind == CIRCUIT_INPUT ? write_input
         : vector->kind == CIRCUIT_SUM ? write_sum
                                       : write_product)(w, vector, lane, w->first_ids[v] + lane);
        fputc('\n', w->file);
    }
}

// They are comments, which other programs pass over.
static void write_ties(const writer *w) {
    const circuit_graph *graph = w->graph;
    int64_t *owners = tb_resize(NULL, (size_t)graph->matrix_count, sizeof *owners);
    for (int64_t v = graph->vector_count - 1; v >= 0; v--)
        if (graph->vectors[v].matrix >= 0)
            owners[graph->vectors[v].matrix] = v;
    for (int64_t v = 0; v < graph->vector_count; v++) {
        const circuit_vector *vector = &graph->vectors[v];
        if (vector->matrix >= 0 && owners[vector->matrix] != v)
            fprintf(w->file, "c " CIRCUIT_TIE " %" PRId64 " %" PRId64 " %" PRId64 "\n",
                    w->first_ids[v], w->first_ids[owners[vector->matrix]], vector->width);
    }
    free(owners);
}

tb_status circuit_jpc_write(FILE *file, const void *subject) {
    const circuit_graph *graph = subject;
    writer w = {file, graph,
                .first_ids = tb_resize(NULL, (size_t)graph->vector_count + 1, sizeof(int64_t))};
    w.first_ids[0] = 0;
    for (int64_t v = 0; v < graph->vector_count; v++)
        w.first_ids[v + 1] = w.first_ids[v] + graph->vectors[v].width;
    fputs("c Children come before their parents, and weights are logarithms.\n", file);
    write_ties(&w);
    fprintf(file, "jpc %" PRId64 "\n", w.first_ids[graph->vector_count]);
    for (int64_t v = 0; v < graph->vector_count; v++)
        write_vector(&w, v);
    free(w.columns);
    free(w.first_ids);
    return TB_OK;
}
