// The CPU's kernels for circuits, for one instruction set and precision.
#pragma once

#include "core/circuit/backend.h"

typedef struct {
    void (*gather)(const circuit_job *job, const circuit_gathering *work);
    void (*read_root)(const circuit_job *job, const circuit_root *root);
    void (*collect)(const circuit_job *job, const circuit_collection *work);
    void (*count)(const circuit_job *job, const circuit_counting *work);
    void (*check_values)(const circuit_job *job, const circuit_value_check *work);
    size_t (*node_bytes)(const circuit_job *job, const circuit_node_plan *plan); // For one thread.
    void (*pass_nodes)(const circuit_job *job, const circuit_node_plan *plan, char *memory,
                       int threads, bool backward);
    void (*weigh_flows)(const circuit_job *job);
    void (*share_missing)(const circuit_job *job);
    void (*update)(const circuit_job *job);
} circuit_cpu_kernels;

extern const circuit_cpu_kernels circuit_kernels_plain_64, circuit_kernels_plain_32,
    circuit_kernels_avx2_64, circuit_kernels_avx2_32, circuit_kernels_avx512_64,
    circuit_kernels_avx512_32;
