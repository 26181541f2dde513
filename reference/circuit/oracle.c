#include "reference/circuit/oracle.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT, PRODUCT, SUM };

// Less than this is too near the end of the doubles to be shared out among parameters.
#define LEAST_FLOW 1e-290

// One sample on its way through the circuit. Nodes are numbered vector by vector.
typedef struct {
    const oracle_circuit *circuit;
    const double *parameters;
    const int64_t *first_node; // [vector + 1]
    const int32_t *row;
    long double *logs;             // [node]: its logarithm,
    long double *flows;            // and its flow.
    int64_t *columns;              // The nodes that are the current sum's children.
    long double *largest, *totals; // For each node of the current vector.
    double *counts;                // The parameters' flows,
    double *roundings;             // and what adding them up has rounded away.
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
        s->largest[lane] = log_of(s, vector, option);
}

// As good as the double that it rounds to, however large x is, and much quicker than expl.
static long double exponential(long double x) {
    const double leading = (double)x;
    return isinf(leading) ? exp(leading) : exp(leading) * (1 + (x - leading));
}

static void add_term(const sample *s, const oracle_vector *vector, int64_t lane, int64_t option,
                     int64_t parameter) {
    if (s->parameters[parameter] > 0 && s->largest[lane] > -INFINITY)
        s->totals[lane] +=
            s->parameters[parameter] * exponential(log_of(s, vector, option) - s->largest[lane]);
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
        logs[lane] = logl(s->totals[lane]) + s->largest[lane];
}

// Threads share the counts, so each finds its own rounding error by Knuth's two-sum.
static void add_to_count(const sample *s, int64_t parameter, double flow) {
    double before = 0;
#pragma omp atomic capture
    {
        before = s->counts[parameter];
        s->counts[parameter] += flow;
    }
    const double after = before + flow, taken = after - before;
    const double rounding = (before - (after - taken)) + (flow - taken);
    if (rounding != 0) {
#pragma omp atomic
        s->roundings[parameter] += rounding;
    }
}

// F w p_child / p_node
static void send_flow(const sample *s, const oracle_vector *vector, int64_t lane, int64_t option,
                      int64_t parameter) {
    const int64_t node = node_of(s, vector, lane);
    if (s->flows[node] == 0 || s->parameters[parameter] == 0)
        return;
    const long double flow = s->flows[node] * s->parameters[parameter] *
                             exponential(log_of(s, vector, option) - s->logs[node]);
    if (vector->kind == SUM)
        s->flows[option] += flow;
    add_to_count(s, parameter, (double)flow);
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
    size_t widest = 1;
    for (int64_t v = 0; v < shared.circuit->vector_count; v++)
        if ((size_t)shared.circuit->vectors[v].width > widest)
            widest = (size_t)shared.circuit->vectors[v].width;
    bool had_memory = true;
#pragma omp parallel reduction(&& : had_memory)
    {
        sample s = shared;
        s.logs = malloc(nodes * sizeof *s.logs);
        s.flows = malloc((nodes + 2 * widest) * sizeof *s.flows);
        s.columns = calloc(columns, sizeof *s.columns);
        had_memory = s.logs && s.flows && s.columns;
#pragma omp for schedule(dynamic)
        for (int64_t row = 0; row < rows; row++)
            if (had_memory) {
                s.largest = s.flows + nodes;
                s.totals = s.largest + widest;
                s.row = data + row * s.circuit->variables;
                log_likelihoods[row] = evaluate_sample(&s);
            }
        free(s.columns);
        free(s.flows);
        free(s.logs);
    }
    return had_memory;
}

static bool evaluate_flows(sample shared, const int32_t *data, int64_t rows,
                           double *log_likelihoods) {
    const size_t count = (size_t)shared.circuit->parameter_count;
    memset(shared.counts, 0, count * sizeof *shared.counts);
    shared.roundings = calloc(count, sizeof *shared.roundings);
    const bool done = shared.roundings && evaluate_rows(shared, data, rows, log_likelihoods);
    for (size_t i = 0; i < count && done; i++)
        shared.counts[i] += shared.roundings[i];
    free(shared.roundings);
    return done;
}

bool oracle_evaluate(const oracle_circuit *circuit, const double *parameters, const int32_t *data,
                     int64_t rows, double *log_likelihoods, double *flows) {
    int64_t *first_node = calloc((size_t)circuit->vector_count + 1, sizeof *first_node);
    if (!first_node)
        return false;
    for (int64_t v = 0; v < circuit->vector_count; v++)
        first_node[v + 1] = first_node[v] + circuit->vectors[v].width;
    const sample shared = {circuit, parameters, first_node, .counts = flows};
    const bool done = (flows ? evaluate_flows : evaluate_rows)(shared, data, rows, log_likelihoods);
    free(first_node);
    return done;
}

// `sums` is zeroed room for each node's total flow and number of parameters.
static void update_matrix(const oracle_circuit *circuit, const oracle_matrix *matrix,
                          const double *flows, const oracle_training *training,
                          long double (*sums)[2], double *parameters) {
    const long double step = training->step, pseudocount = training->pseudocount;
    const oracle_block *blocks = circuit->blocks + matrix->first_block;
    for (int round = 0; round < 2; round++)
        for (const oracle_block *b = blocks; b < blocks + matrix->blocks; b++)
            for (int64_t i = 0, at = b->offset; i < b->rows * b->columns; i++, at++) {
                long double *node =
                    sums[matrix->is_table ? b->column + i % b->columns : b->row + i / b->columns];
                if (round == 0) {
                    node[0] += flows[at];
                    node[1]++;
                } else if (node[0] + pseudocount > LEAST_FLOW) {
                    const long double share =
                        (flows[at] + pseudocount / node[1]) / (node[0] + pseudocount);
                    const long double fresh = (1 - step) * parameters[at] + step * share;
                    parameters[at] = fresh < DBL_MIN ? 0 : (double)fresh;
                }
            }
}

static bool update(const oracle_circuit *circuit, const double *flows,
                   const oracle_training *training, double *parameters) {
    for (const oracle_matrix *m = circuit->matrices; m < circuit->matrices + circuit->matrix_count;
         m++) {
        long double(*sums)[2] = calloc((size_t)(m->is_table ? m->columns : m->rows), sizeof *sums);
        if (!sums)
            return false;
        update_matrix(circuit, m, flows, training, sums, parameters);
        free(sums);
    }
    return true;
}

bool oracle_train(const oracle_circuit *circuit, const oracle_training *training,
                  const int32_t *data, int64_t rows, double *log_likelihoods, double *parameters) {
    double *flows = malloc((size_t)circuit->parameter_count * sizeof *flows);
    bool done = flows;
    for (int64_t first = 0; first < rows && done; first += training->batch) {
        const int64_t count = rows - first < training->batch ? rows - first : training->batch;
        done = oracle_evaluate(circuit, parameters, data + first * circuit->variables, count,
                               log_likelihoods + first, flows) &&
               update(circuit, flows, training, parameters);
    }
    free(flows);
    return done;
}

double oracle_flow_entropy(const double *parameters, const double *flows, int64_t count) {
    enum { PARTS = 256 };
    long double parts[PARTS] = {0}, total = 0;
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++) {
        long double sum = 0;
        for (int64_t i = count * part / PARTS; i < count * (part + 1) / PARTS; i++)
            sum -= flows[i] == 0 ? 0 : flows[i] * log(parameters[i]);
        parts[part] = sum;
    }
    for (int part = 0; part < PARTS; part++)
        total += parts[part];
    return (double)total;
}
