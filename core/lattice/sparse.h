// D from one parity to the other as a general sparse matrix, in compressed rows. Row and column
// 12 n + 3 s + c are spin s and colour c at half index n, in the UKQCD basis.
#pragma once

#include "core/lattice/backend.h"

TB_BEGIN_C

typedef struct {
    int64_t rows, entries;
    int32_t *row_starts, *columns; // On the device. A row's columns ascend strictly.
    void *values;                  // Complex, in the operator's precision.
} lattice_sparse;

// Sets the operator's layout to that of plain vectors. Its precision is double or single.
tb_status lattice_sparse_create(const tb_context *context, const struct lattice_gauge *gauge,
                                lattice_operator *op, int parity, bool adjoint,
                                lattice_sparse *matrix);

TB_END_C
