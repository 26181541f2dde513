// Matrix products through cuBLAS.
#pragma once

#include "core/base/precision.h"

TB_BEGIN_C

// Queues c = a b on the device's stream, for row-major n x n matrices.
// With tf32 and bf16, c is float.
tb_status gpu_multiply_matrices(tb_precision precision, int n, const void *a, const void *b,
                                void *c);

TB_END_C
