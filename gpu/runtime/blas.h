// Matrix products through cuBLAS.
#pragma once

#include <stdbool.h>

#include "core/base/precision.h"

TB_BEGIN_C

// C (m x n) = A B, or that added to C, for `count` triples of dense row-major matrices.
typedef struct {
    tb_precision precision; // Of A and B. With tf32 and bf16, the sums are in float.
    bool keeps_precision;   // With bf16: whether C is too, or else float.
    int m, n, k, count;
    bool transposes_a, transposes_b, accumulates;
    void *const *host_pointers;   // [A, B, C][count]
    void *const *device_pointers; // The same on the device. One triple needs none.
} gpu_products;

// Loads cuBLAS, which cannot be done while a graph is recorded.
tb_status gpu_open_blas(void);

tb_status gpu_multiply(const gpu_products *products);

// Queues c = a b on the device's stream, for row-major n x n matrices.
// With tf32 and bf16, c is float.
tb_status gpu_multiply_matrices(tb_precision precision, int n, const void *a, const void *b,
                                void *c);

TB_END_C
