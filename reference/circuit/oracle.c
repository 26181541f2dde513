#include "reference/circuit/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT, PRODUCT, SUM };

// One sample on its way through the circuit. Nodes are numbered vector by vector.
typedef struct {
    const oracle_circuit *circuit;
    const double *parameters;
    const int64_t *first_node; // [vector + 1]
    const int32_t *row;
    long double *logs;        // [node]: its logarithm,
    double *flows;            // and its flow.
    int64_t *columns;         // The nodes that are the current sum's children.
    double *largest, *totals; // For each node of the current vector.
    double *counts;           // The parameters' flows.
} sample;

// One parameter of a node: an edge to a child, or a category.
typedef void visitor(const sample *s, const oracle_vector *vector, int64_t lane, int64_t option,
                     int64_t parameter);

static inline void visit(const sample *s, const oracle_vector *vector, visitor *act) {
    const oracle_matrix *matrix = &s->circuit->matrices[vector->matrix];
    const oracle_block *blocks = s->circuit->blocks + matrix->first_block;
    const int64_t observed = vector->kind == INPUT ? s->row[vector->variable] : -1;
    for (const oracle_block *b = blocks; b < blocks + matrix->blocks; b++)
        for (int64_t r = b->row; r < b->row + b->rows; r++)
            for (int64_t c = b->column;
                 c < b->column + b->columns && (observed < 0 || observed == r); c++)
                act(s, vector, matrix->is_table ? c : r, matrix->is_table ? r : s->columns[c],
                    b->offset + (r - b->row) * b->columns + c - b->column);
}

static int64_t node_of(const sample *s, const oracle_vector *vector, int64_t lane) {
    return s->first_node[vector - s->circuit->vectors] + lane;
}

static const oracle_vector *child_of(const sample *s, const oracle_vector *vector, int64_t i) {
    return &s->circuit->vectors[s->circuit->children[vector->first_child + i]];
}

static void list_columns(const sample *s, const oracle_vector *vector) {
    for (int64_t i = 0, column = 0; i < vector->children; i++)
        for (int64_t lane = 0; lane < child_of(s, vector, i)->width; lane++)
            s->columns[column++] = node_of(s, child_of(s, vector, i), lane);
}

// A category that the sample allows counts as a child of probability 1.
static long double log_of(const sample *s, const oracle_vector *vector, int64_t option) {
    return vector->kind == INPUT ? 0 : s->logs[option];
}

static void find_largest(const sample *s, const oracle_vector *vector, int64_t lane, int64_t option,
                         int64_t parameter) {
    if (s->parameters[parameter] > 0 && log_of(s, vector, option) > s->largest[lane])
        s->largest[lane] = (double)log_of(s, vector, option);
}

static void add_term(const sample *s, const oracle_vector *vector, int64_t lane, int64_t option,
                     int64_t parameter) {
    if (s->parameters[parameter] > 0 && s->largest[lane] > -INFINITY)
        s->totals[lane] +=
            s->parameters[parameter] * exp((double)(log_of(s, vector, option) - s->largest[lane]));
}

static void go_up(const sample *s, const oracle_vector *vector) {
    long double *logs = s->logs + node_of(s, vector, 0);
    for (int64_t lane = 0; lane < vector->width; lane++) {
        logs[lane] = s->totals[lane] = 0;
        s->largest[lane] = -INFINITY;
        for (int64_t i = 0; i < vector->children && vector->kind == PRODUCT; i++)
            logs[lane] += s->logs[node_of(s, child_of(s, vector, i), lane)];
    }
    if (vector->kind == PRODUCT)
        return;
    list_columns(s, vector);
    visit(s, vector, find_largest);
    visit(s, vector, add_term);
    for (int64_t lane = 0; lane < vector->width; lane++)
        logs[lane] = (long double)log(s->totals[lane]) + s->largest[lane];
}

// F w p_child / p_node
static void send_flow(const sample *s, const oracle_vector *vector, int64_t lane, int64_t option,
                      int64_t parameter) {
    const int64_t node = node_of(s, vector, lane);
    if (s->flows[node] == 0 || s->parameters[parameter] == 0)
        return;
    const double flow = s->flows[node] * s->parameters[parameter] *
                        exp((double)(log_of(s, vector, option) - s->logs[node]));
    if (vector->kind == SUM)
        s->flows[option] += flow;
#pragma omp atomic
    s->counts[parameter] += flow;
}

static void go_down(const sample *s, const oracle_vector *vector) {
    if (vector->kind != PRODUCT) {
        list_columns(s, vector);
        visit(s, vector, send_flow);
    }
    for (int64_t i = 0; i < vector->children && vector->kind == PRODUCT; i++)
        for (int64_t lane = 0; lane < vector->width; lane++)
            s->flows[node_of(s, child_of(s, vector, i), lane)] +=
                s->flows[node_of(s, vector, lane)];
}

static double evaluate_sample(const sample *s) {
    const oracle_circuit *circuit = s->circuit;
    const int64_t nodes = s->first_node[circuit->vector_count];
    for (int64_t v = 0; v < circuit->vector_count; v++)
        go_up(s, &circuit->vectors[v]);
    if (s->counts && s->logs[nodes - 1] > -INFINITY) {
        memset(s->flows, 0, (size_t)nodes * sizeof *s->flows);
        s->flows[nodes - 1] = 1;
        for (int64_t v = circuit->vector_count - 1; v >= 0; v--)
            go_down(s, &circuit->vectors[v]);
    }
    return (double)s->logs[nodes - 1];
}

static bool evaluate_rows(sample shared, const int32_t *data, int64_t rows,
                          double *log_likelihoods) {
    size_t nodes = (size_t)shared.first_node[shared.circuit->vector_count], columns = 1;
    for (int64_t m = 0; m < shared.circuit->matrix_count; m++)
        if ((size_t)shared.circuit->matrices[m].columns > columns)
            columns = (size_t)shared.circuit->matrices[m].columns;
    bool had_memory = true;
#pragma omp parallel reduction(&& : had_memory)
    {
        sample s = shared;
        s.logs = malloc(nodes * sizeof *s.logs);
        s.flows = malloc(3 * nodes * sizeof *s.flows);
        s.columns = calloc(columns, sizeof *s.columns);
        had_memory = s.logs && s.flows && s.columns;
#pragma omp for schedule(dynamic)
        for (int64_t row = 0; row < rows; row++)
            if (had_memory) {
                s.largest = s.flows + nodes;
                s.totals = s.flows + 2 * nodes;
                s.row = data + row * s.circuit->variables;
                log_likelihoods[row] = evaluate_sample(&s);
            }
        free(s.columns);
        free(s.flows);
        free(s.logs);
    }
    return had_memory;
}

bool oracle_evaluate(const oracle_circuit *circuit, const double *parameters, const int32_t *data,
                     int64_t rows, double *log_likelihoods, double *flows) {
    int64_t *first_node = calloc((size_t)circuit->vector_count + 1, sizeof *first_node);
    if (!first_node)
        return false;
    for (int64_t v = 0; v < circuit->vector_count; v++)
        first_node[v + 1] = first_node[v] + circuit->vectors[v].width;
    if (flows)
        memset(flows, 0, (size_t)circuit->parameter_count * sizeof *flows);
    const bool done = evaluate_rows((sample){circuit, parameters, first_node, .counts = flows},
                                    data, rows, log_likelihoods);
    free(first_node);
    return done;
}

// `sums` is zeroed room for each node's total flow and number of parameters.
static void update_matrix(const oracle_circuit *circuit, const oracle_matrix *matrix,
                          const double *flows, double step, double pseudocount, double (*sums)[2],
                          double *parameters) {
    const oracle_block *blocks = circuit->blocks + matrix->first_block;
    for (int round = 0; round < 2; round++)
        for (const oracle_block *b = blocks; b < blocks + matrix->blocks; b++)
            for (int64_t i = 0, at = b->offset; i < b->rows * b->columns; i++, at++) {
                double *node =
                    sums[matrix->is_table ? b->column + i % b->columns : b->row + i / b->columns];
                if (round == 0) {
                    node[0] += flows[at];
                    node[1]++;
                } else if (node[0] + pseudocount > 0) {
                    parameters[at] =
                        (1 - step) * parameters[at] +
                        step * (flows[at] + pseudocount / node[1]) / (node[0] + pseudocount);
                }
            }
}

bool oracle_update(const oracle_circuit *circuit, const double *flows, double step,
                   double pseudocount, double *parameters) {
    for (const oracle_matrix *m = circuit->matrices; m < circuit->matrices + circuit->matrix_count;
         m++) {
        double(*sums)[2] = calloc((size_t)(m->is_table ? m->columns : m->rows), sizeof *sums);
        if (!sums)
            return false;
        update_matrix(circuit, m, flows, step, pseudocount, sums, parameters);
        free(sums);
    }
    return true;
}
