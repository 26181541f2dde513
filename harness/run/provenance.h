// The run record: what was run, by which build, on what.
#pragma once

#include "harness/run/admission.h"

// A new run record, without "command", "labels", "options" and "ceilings".
json_t *run_describe(const tb_catalogue *catalogue, const run_gpu *gpu, const json_t *plan);

// The OPENBLAS_CORETYPE that suits this processor, if OpenBLAS is using an older kernel, or NULL.
const char *run_better_blas_kernel(void);

const char *run_blas_kernel(void);

// "1.0.0 (commit 1a2b3c4d5e6f)"
tb_words run_version(void);
