// The run record: what was run, by which build, on what.
#pragma once

#include "harness/run/preflight.h"

// It is yet to get its shard, command, labels, options and ceilings.
results_run run_describe(const tb_catalogue *catalogue, const run_gpu *gpu, results_cases plan);

// The OPENBLAS_CORETYPE that suits this processor, if OpenBLAS is using an older kernel, or NULL.
const char *run_better_blas_kernel(void);

const char *run_blas_kernel(void);

// "1.0.0 (commit 1a2b3c4d5e6f)"
tb_words run_version(void);
