// CUDA's errors as statuses.
#pragma once

#include <cuda_runtime_api.h>

#include "core/base/status.h"

static inline tb_status gpu_check(cudaError_t error, const char *action) {
    if (error == cudaSuccess)
        return TB_OK;
    return TB_FAIL(error == cudaErrorMemoryAllocation ? TB_NO_MEMORY : TB_SYSTEM_ERROR,
                   "CUDA failed %s: %s", action, cudaGetErrorString(error));
}
