// Products of a sparse matrix in compressed rows with dense vectors, through cuSPARSE.
#pragma once

#include <stdint.h>

#include "core/base/context.h"
#include "core/base/precision.h"

TB_BEGIN_C

// out = A in for a square A and `vectors` columns, one after another. All arrays are on the device.
typedef struct {
    tb_precision precision; // Double or single.
    int64_t rows, entries, vectors;
    int32_t *row_starts, *columns;
    void *values, *in, *out;
    bool is_real; // Or else complex.
} gpu_sparse_product;

typedef struct gpu_sparse_plan gpu_sparse_plan;

// Has cuSPARSE analyse the matrix, which must have no column twice in a row, and takes its fastest
// algorithm that repeats bit for bit. The vectors are left alone, and may be NULL until they are
// redirected. The plan lasts as long as the context's pools.
tb_status gpu_sparse_prepare(const tb_context *context, const gpu_sparse_product *product,
                             gpu_sparse_plan **plan);

tb_status gpu_sparse_redirect(const gpu_sparse_plan *plan, const void *in, void *out);

tb_status gpu_sparse_multiply(const gpu_sparse_plan *plan);

TB_END_C
