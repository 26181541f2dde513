// The launchers behind circuit_gpu_backend. core/circuit/backend.h says what each does.
#pragma once

#include "core/circuit/backend.h"

TB_BEGIN_C

tb_status circuit_gpu_gather(const tb_context *, const circuit_job *, const circuit_gathering *);
tb_status circuit_gpu_read_root(const tb_context *, const circuit_job *, const circuit_root *);
tb_status circuit_gpu_collect(const tb_context *, const circuit_job *, const circuit_collection *);
tb_status circuit_gpu_count(const tb_context *, const circuit_job *, const circuit_counting *);
tb_status circuit_gpu_check_values(const tb_context *, const circuit_job *,
                                   const circuit_value_check *);

tb_status circuit_gpu_tile(const tb_context *, const circuit_job *, const circuit_tiling *);
tb_status circuit_gpu_walk(const tb_context *, const circuit_job *, const circuit_stage *);

tb_status circuit_gpu_open_nodes(const tb_context *, const circuit_job *, const circuit_node_plan *,
                                 void **memory);
tb_status circuit_gpu_nodes(const tb_context *, const circuit_job *, const circuit_node_plan *,
                            void *memory, bool backward);
tb_status circuit_gpu_naive(const tb_context *, const circuit_job *, const circuit_node_plan *,
                            void *memory, bool backward);

tb_status circuit_gpu_weigh_flows(const tb_context *, const circuit_job *);
tb_status circuit_gpu_share_missing(const tb_context *, const circuit_job *);
tb_status circuit_gpu_update(const tb_context *, const circuit_job *);

TB_END_C
