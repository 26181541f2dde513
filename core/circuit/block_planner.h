// What the parts of the block path's compiler share.
#pragma once

#include "core/circuit/block_steps.h"

// A sum vector's buffers.
typedef struct {
    int64_t vector, layer, matrix;
    int64_t rows, columns; // Padded.
    char *values, *ratios, *operand, *adjoint;
    int32_t *exponents;
} circuit_sum;

// One factor of one child of a sum: nested products are flattened.
typedef struct {
    int64_t vector;
    const circuit_sum *parent;
    int64_t column; // Of the child, in the parent's operand.
} circuit_link;

typedef struct {
    const tb_context *context;
    const circuit_job *job;
    const circuit_graph *graph;
    size_t bytes; // Of a stored number.
    int64_t sum_count;
    circuit_sum *sums;   // By layer, and within one by shape.
    int64_t *sum_of;     // [vector]: its place among them.
    int64_t *uses_left;  // [vector], in the layers that the backward pass has yet to reach.
    bool *has_flow;      // [vector]
    circuit_link *links; // Of the latest call below.
    int64_t link_count;
} circuit_planner;

// Lists the factors of a run of sums, child by child.
void circuit_find_links(circuit_planner *planner, const circuit_sum *first, const circuit_sum *end);

// For a run of sums of one shape.
tb_status circuit_plan_gathering(circuit_planner *planner, const circuit_sum *first,
                                 const circuit_sum *end, circuit_gathering *gathering);

// For a whole layer. Layers must come from the root down.
tb_status circuit_plan_collection(circuit_planner *planner, const circuit_sum *first,
                                  const circuit_sum *end, circuit_collection *collection);
