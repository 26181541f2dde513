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
    bool packs;                 // For the fused steps.
    const circuit_piece *piece; // [sum][piece]
    const circuit_factor *factors;
} circuit_gathering;

// What a matrix product is for.
typedef enum { CIRCUIT_MAKES_VALUES, CIRCUIT_MAKES_ADJOINTS, CIRCUIT_MAKES_FLOWS } circuit_result;

// C (m x n) = A B, or that added to C, for `count` triples of dense row-major matrices.
typedef struct {
    int m, n, k, count;
    bool transposes_a, transposes_b;
    bool makes_flows; // C is in the precision of the flows.
    bool accumulates;
    void *const *host_pointers, *const *pointers; // [A, B, C][count]
} circuit_multiplication;

// One place where a vector is a factor. Its flow there is adjoint * operand.
typedef struct {
    const void *operand, *adjoint; // E and dE. The fused steps have only the flow, packed, as dE.
    const int32_t *index;          // An input's row of its table, for each sample.
    int64_t stride;
} circuit_use;

// One piece of a sum vector, which collects its flow from its uses in one layer.
typedef struct {
    void *flows;
    const void *values; // S, if this is its last layer: the flow then becomes R.
    int32_t stride, width;
    int32_t first_use, uses;
    int32_t column;      // Of the piece within its vector.
    int32_t accumulates; // It has flow from an earlier layer.
} circuit_target;

typedef struct {
    int targets;
    int widest; // Of their pieces.
    const circuit_target *target;
    const circuit_use *uses;
} circuit_collection;

// The flows of a table, and the uses of all the inputs that have it.
typedef struct {
    void *flows;
    int64_t first_start;
    int32_t rows, width;
    int32_t first_use, uses;
} circuit_tally;

// Each row of a table gets the flows of the samples that read it, in a fixed order.
typedef struct {
    int tables;
    int max_rows, widest, max_uses;
    bool accumulates;
    const circuit_tally *table;
    const circuit_use *uses;
    // Room to sort each table's samples by row: [use][sample], and a start for each row and the
    // end.
    int32_t *order, *starts;
} circuit_counting;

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
