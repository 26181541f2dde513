// What the host code and the kernels of this folder share.
#pragma once

#include "core/lattice/backend.h"

TB_BEGIN_C

enum { LATTICE_GPU_LANES = 32, LATTICE_GPU_CHUNK_BYTES = 16 };

// An array of records for each parity and direction. In the temporal gauge the time links are those
// of the last slice alone, counted from its first site.
typedef struct {
    void *records[2][LATTICE_DIMENSIONS];
} lattice_gpu_links;

tb_status lattice_gpu_dslash(const tb_context *context, const lattice_operator *op, bool adjoint,
                             const lattice_field *in, const lattice_field *out);

TB_END_C
