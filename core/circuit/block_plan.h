// The compiler of the block path: from a layout to lists of steps.
#pragma once

#include "core/circuit/fused_steps.h"

typedef enum {
    CIRCUIT_GATHER,
    CIRCUIT_MULTIPLY,
    CIRCUIT_COLLECT,
    CIRCUIT_COUNT,
    CIRCUIT_TILE,
    CIRCUIT_WALK,
} circuit_step_kind;

typedef struct {
    circuit_step_kind kind;
    union {
        circuit_gathering gathering;
        circuit_multiplication multiplication;
        circuit_collection collection;
        circuit_counting counting;
        circuit_stage stage;
        circuit_tiling tiling;
    };
} circuit_step;

typedef struct {
    int64_t count;
    circuit_step *steps;
} circuit_steps;

// In the first batch, the first step into each sum's flows overwrites them. Unless the steps are
// fused, they leave those flows as R' E.
typedef struct {
    circuit_steps forward, backward;
    circuit_root root;
    circuit_value_check check;
} circuit_block_plan;

// Takes the buffers too. The job's root must be a sum.
tb_status circuit_block_plan_make(const tb_context *context, const circuit_job *job,
                                  circuit_block_plan *plan);

// The size of all the operands together.
double circuit_kept_bytes(const circuit_job *job);
