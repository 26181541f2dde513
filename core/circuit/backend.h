// The operations on circuits that a device provides. Each may return with its work still queued.
#pragma once

#include "core/circuit/fused_steps.h"
#include "core/circuit/node_plan.h"

TB_BEGIN_C

typedef tb_status circuit_work(const tb_context *context, const void *subject);

typedef struct {
    bool nodes_are_logarithms; // Their errors then grow with the log-likelihood.
    bool nodes_collect_flows;  // Or else their parents send them.
    bool has_costly_steps;     // Fewer and larger ones are then worth more memory.

    tb_status (*copy)(const tb_context *context, void *to, const void *from, size_t bytes);
    tb_status (*clear)(const tb_context *context, void *data, size_t bytes);

    // Optional. Does `work`, which must be the same on every call with this `recording`.
    tb_status (*replay)(const tb_context *context, void **recording, circuit_work *work,
                        const void *subject);

    // The block path.
    tb_status (*open_blas)(void); // Optional.
    tb_status (*gather)(const tb_context *, const circuit_job *, const circuit_gathering *);
    tb_status (*multiply)(const tb_context *, const circuit_job *, const circuit_multiplication *);
    tb_status (*read_root)(const tb_context *, const circuit_job *, const circuit_root *);
    tb_status (*collect)(const tb_context *, const circuit_job *, const circuit_collection *);
    tb_status (*count)(const tb_context *, const circuit_job *, const circuit_counting *);
    // Flags a value under the job's range, in a sample that counts.
    tb_status (*check_values)(const tb_context *, const circuit_job *, const circuit_value_check *);

    // Its fused steps, which are optional.
    tb_status (*tile)(const tb_context *, const circuit_job *, const circuit_tiling *);
    tb_status (*walk)(const tb_context *, const circuit_job *, const circuit_stage *);

    // The node path's memory, and a batch through it, which adds to the flows if `backward`.
    tb_status (*open_nodes)(const tb_context *, const circuit_job *, const circuit_node_plan *,
                            void **memory);
    tb_status (*pass_nodes)(const tb_context *, const circuit_job *, const circuit_node_plan *,
                            void *memory, bool backward);

    // Multiplies the sums' flows by their weights.
    tb_status (*weigh_flows)(const tb_context *, const circuit_job *);
    // Shares each table's flow of missing values out among its categories.
    tb_status (*share_missing)(const tb_context *, const circuit_job *);
    // w <- (1 - step) w + step (G + a / C) / (sum G + a), in the masters and the weights.
    // Flags a node's flow, or a new parameter, that is under the job's range.
    tb_status (*update)(const tb_context *, const circuit_job *);
} circuit_backend;

// The update of one distribution, as w <- kept w + per_flow G + added.
typedef struct {
    double kept, per_flow, added;
} circuit_blend;

// For `count` entries with the total flow `flow`. With next to none and no pseudocount, nothing
// changes.
TB_SHARED circuit_blend circuit_blend_for(const circuit_settings *settings, double flow,
                                          double count) {
    const double mass = flow + settings->pseudocount, step = settings->step;
    const circuit_blend same = {1, 0, 0}, blend = {1 - step, step / mass,
                                                   step / mass * settings->pseudocount / count};
    return mass > (settings->precision == TB_DOUBLE ? 1e-290 : 1e-35) ? blend : same;
}

TB_END_C
