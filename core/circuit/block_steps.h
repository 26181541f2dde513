// The steps of the block path. A sum vector keeps S[sample][node] and an exponent for each sample,
// and its value is S 2^exponent. Its operand E[sample][column] holds its children's products.
//
//   forward    E = gathered products, rescaled        S = E W'
//   backward   R = F / S     dE = R W     a product's flow is E * dE     G = W * (R' E)
//
// All pointers are the device's.
#pragma once

#include "core/circuit/job.h"

TB_BEGIN_C

// Wide vectors are cut into pieces of at most so many nodes.
enum { CIRCUIT_PIECE = 256 };

// An input or a sum, as a factor of one piece. For sample b, an input's values are the table's row
// index[b]; a sum's are row b, with the exponent index[b].
typedef struct {
    const void *values;
    const int32_t *index;
    int32_t stride, is_input;
} circuit_factor;

// A run of an operand's columns. A width of 0 fills up the list.
typedef struct {
    void *operand;
    int32_t *exponents;
    int32_t stride, width;
    int32_t first_factor, factors;
} circuit_piece;

// Makes the operands of `sums` sum vectors, each of `pieces` pieces with one exponent between them.
typedef struct {
    int sums, pieces;
    int widest, max_factors;    // Of the pieces.
    const circuit_piece *piece; // [sum][piece]
    const circuit_factor *factors;
} circuit_gathering;

// C (m x n) = A B, or that added to C, for `count` triples of dense row-major matrices.
typedef struct {
    int m, n, k, count;
    bool transposes_a, transposes_b;
    bool makes_flows; // C is in the precision of the flows.
    bool accumulates;
    void *const *host_pointers, *const *pointers; // [A, B, C][count]
} circuit_multiplication;

// One place where a vector is a factor.
typedef struct {
    const void *operand, *adjoint; // E and dE.
    int64_t stride;
} circuit_use;

// One piece of a vector, which collects its flow from its uses in one layer. An input adds it to
// the row index[b] of its table's flows.
typedef struct {
    void *flows;
    const void *values; // S of a sum, if this is its last layer: the flow then becomes R.
    const int32_t *index;
    int32_t stride, width;
    int32_t first_use, uses;
    int32_t column;      // Of the piece within its vector.
    int32_t accumulates; // A sum has flow from an earlier layer.
} circuit_target;

typedef struct {
    int targets, inputs; // The inputs come last.
    int widest;          // Of their pieces.
    const circuit_target *target;
    const circuit_use *uses;
} circuit_collection;

// The S of one sum vector.
typedef struct {
    const void *values;
    int32_t stride, width; // With and without the padding.
} circuit_sum_values;

typedef struct {
    int sums;
    const circuit_sum_values *sum;
} circuit_value_check;

// Gives each sample's log-likelihood, and the root's R unless that is NULL.
typedef struct {
    const void *values;
    const int32_t *exponents;
    void *ratios;
} circuit_root;

TB_END_C
