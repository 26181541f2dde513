// Passes over data and epochs of EM, for any back end.
#pragma once

#include "core/circuit/backend.h"
#include "core/circuit/block_plan.h"

// Data on the device, batch by batch, with each row's latest log-likelihood.
typedef struct {
    int64_t rows, batches;
    int32_t *batch_rows;
    double *log_likelihoods;
} circuit_dataset;

typedef struct {
    const circuit_backend *backend;
    circuit_job job;
    circuit_block_plan blocks;
    circuit_node_plan nodes;
    void *node_memory;
    void *first_weights, *first_masters; // For EM to start from again.
    const int32_t *loaded;               // The batch that is in the job's rows.
    bool checks_values;                  // In a trial.
    void *recordings[16];
} circuit_engine;

// The engine must not be moved afterwards.
tb_status circuit_engine_open(const tb_context *context, const circuit_backend *backend,
                              const circuit_graph *graph, circuit_settings settings,
                              circuit_engine *engine);

// Every data set must be loaded before the first pass.
tb_status circuit_engine_load(const tb_context *context, circuit_engine *engine, circuit_data data,
                              circuit_dataset *dataset);

// Replaces a data set's rows with as many others.
tb_status circuit_engine_reload(const tb_context *context, circuit_engine *engine,
                                circuit_data data, const circuit_dataset *dataset);

// Whether the next pass would be the first to record its batches for replay.
bool circuit_engine_lacks_recordings(const circuit_engine *engine);

// One pass over the data: forward alone, with the flows of all rows, or an epoch of EM.
// The task may be the engine's own, or CIRCUIT_FORWARD.
tb_status circuit_engine_pass(const tb_context *context, circuit_engine *engine,
                              const circuit_dataset *dataset, circuit_task task);

// The same, and finds whether all its numbers were in the job's range.
tb_status circuit_engine_try_pass(const tb_context *context, circuit_engine *engine,
                                  const circuit_dataset *dataset, circuit_task task, bool *fits);

// Undoes all training.
tb_status circuit_engine_restart(const tb_context *context, circuit_engine *engine);

tb_status circuit_engine_poison(const tb_context *context, circuit_engine *engine,
                                const circuit_dataset *dataset);

tb_status circuit_read_log_likelihoods(const tb_context *context, const circuit_dataset *dataset,
                                       double *log_likelihoods);

// The flows, or after EM the trained parameters, in the order of the graph's.
tb_status circuit_read_result(const tb_context *context, const circuit_engine *engine,
                              double *result);
