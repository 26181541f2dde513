// Products of a complex sparse matrix in compressed rows with dense vectors, through cuSPARSE.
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
} gpu_sparse_product;

typedef struct gpu_sparse_plan gpu_sparse_plan;

// Has cuSPARSE analyse the matrix. The plan lasts as long as the context's pools.
tb_status gpu_sparse_prepare(const tb_context *context, const gpu_sparse_product *product,
                             gpu_sparse_plan **plan);

tb_status gpu_sparse_multiply(const gpu_sparse_plan *plan);

TB_END_C
