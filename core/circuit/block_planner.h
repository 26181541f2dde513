// What the parts of the block path's compiler share.
#pragma once

#include "core/circuit/fused_steps.h"
#include "core/circuit/planning.h"

// A sum vector and its buffers.
typedef struct {
    int64_t vector, layer, matrix;
    int64_t rows, columns; // Padded.
    int64_t tied_sums;     // For the first with its matrix: how many have that. Otherwise 0.
    char *values, *ratios, *operand, *adjoint;
    int32_t *exponents;

    // For the fused steps.
    bool is_chained;
    int64_t previous, next; // The vectors beside it in its chain, or -1.
    int32_t first_use, uses;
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
    tb_pool *scratch;
    size_t bytes, operand_bytes; // Of a stored number, and of one in an operand or an adjoint.
    int64_t sum_count;
    circuit_sum *sums;   // Once they have buffers by layer, and within one by shape.
    int64_t *sum_of;     // [vector]: its place among them, or -1.
    int64_t *uses_left;  // [vector], in the layers that the backward pass has yet to reach.
    bool *has_flow;      // [vector]
    circuit_link *links; // Of the latest call below.
    int64_t link_count;
    const circuit_use *uses, *uses_on_device; // Of all sums, for the fused steps.
} circuit_planner;

static inline bool circuit_has_backward_pass(const circuit_job *job) {
    return job->settings.task != CIRCUIT_FORWARD;
}

static inline bool circuit_keeps_operands(const circuit_job *job) {
    return circuit_has_backward_pass(job) && job->settings.products == CIRCUIT_KEPT;
}

static inline int32_t circuit_bands_of(int64_t nodes) {
    return (int32_t)((nodes + CIRCUIT_BAND - 1) / CIRCUIT_BAND);
}

// Lists the sums, gives them their layers, and takes their buffers.
tb_status circuit_place_sums(circuit_planner *planner);

// Gives the sums their layers and chains for the fused steps. They must be in the graph's order.
tb_status circuit_schedule(circuit_planner *planner);

// Lists the factors of a run of sums, child by child.
void circuit_find_links(circuit_planner *planner, const circuit_sum *first, const circuit_sum *end);

// An input or a sum, from that column on.
circuit_factor circuit_factor_of(const circuit_planner *planner, int64_t vector, int32_t column);

// Lists the uses of all sums, for the fused steps.
tb_status circuit_list_uses(circuit_planner *planner);

// Each of the rest plans one step for a run of sums.

tb_status circuit_plan_gathering(circuit_planner *planner, const circuit_sum *first,
                                 const circuit_sum *end, circuit_gathering *gathering);

// The sums below a whole layer collect from it. Layers must come from the root down.
tb_status circuit_plan_collection(circuit_planner *planner, const circuit_sum *first,
                                  const circuit_sum *end, circuit_collection *collection);

// The sums themselves collect from all their uses, in a fused job.
tb_status circuit_plan_ratios(const circuit_planner *planner, const circuit_sum *first,
                              const circuit_sum *end, circuit_collection *collection);

// For their inputs. A job that counts once gets every table.
tb_status circuit_plan_counting(circuit_planner *planner, const circuit_sum *first,
                                const circuit_sum *end, circuit_counting *counting);

tb_status circuit_plan_tiling(const circuit_planner *planner, const circuit_sum *first,
                              const circuit_sum *end, circuit_result result,
                              circuit_tiling *tiling);

// For a whole layer of chained sums.
tb_status circuit_plan_stage(circuit_planner *planner, const circuit_sum *first,
                             const circuit_sum *end, bool backward, circuit_stage *stage);
