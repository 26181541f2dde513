// Circuits node by node, with a log-sum-exp for each sum, and EM as its formula reads. Every
// sum has more digits than a double.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// These are the records of a problem's arrays.
typedef struct {
    int64_t kind; // 0 for inputs, 1 for products and 2 for sums.
    int64_t width, variable, first_child, children, matrix;
} oracle_vector;

typedef struct {
    int64_t rows, columns, first_block, blocks, is_table;
} oracle_matrix;

typedef struct {
    int64_t row, rows, column, columns, offset;
} oracle_block;

typedef struct {
    int64_t variables, vector_count, matrix_count, parameter_count;
    const oracle_vector *vectors;
    const int64_t *children;
    const oracle_matrix *matrices;
    const oracle_block *blocks;
} oracle_circuit;

// Each row's log-likelihood; a value of -1 is missing. Unless `flows` is NULL, it gets each
// parameter's expected count over the rows. Returns false if memory ran out.
bool oracle_evaluate(const oracle_circuit *circuit, const double *parameters, const int32_t *data,
                     int64_t rows, double *log_likelihoods, double *flows);

typedef struct {
    int64_t batch; // The rows between updates.
    double step, pseudocount;
} oracle_training;

// One epoch of w <- (1 - step) w + step (G + a / C) / (sum G + a), for each node with its C
// parameters. A row's log-likelihood is the one that its batch met.
bool oracle_train(const oracle_circuit *circuit, const oracle_training *training,
                  const int32_t *data, int64_t rows, double *log_likelihoods, double *parameters);

// -sum(G log w)
double oracle_flow_entropy(const double *parameters, const double *flows, int64_t count);
