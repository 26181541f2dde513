// What the host code and the kernels of this folder share.
#pragma once

#include "core/lattice/passes.h"

TB_BEGIN_C

enum { LATTICE_GPU_LANES = 32, LATTICE_GPU_CHUNK_BYTES = 16, LATTICE_GPU_BLOCK_THREADS = 128 };

// An array of records for each parity and direction. In the temporal gauge the time links are those
// of the last slice alone, counted from its first site.
typedef struct {
    void *records[2][LATTICE_DIMENSIONS];
} lattice_gpu_links;

tb_status lattice_gpu_dslash(const tb_context *context, const lattice_operator *op, bool adjoint,
                             const lattice_field *in, const lattice_field *out);

// A lattice_queue's own part.
typedef struct {
    double *partial_sums; // LATTICE_SUMS for each block of a pass.
    // Host memory into which the device writes 2 x iterations, plus 1 once it has halted.
    volatile int *progress;
    // Passes sweep the sites in alternate directions, so each starts on what is still in L2.
    bool backwards;
} lattice_gpu_queue;

tb_status lattice_gpu_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                          lattice_control control);
tb_status lattice_gpu_add(const lattice_queue *queue, const lattice_add_pass *pass,
                          lattice_stage idle_from);
tb_status lattice_gpu_sum(const lattice_queue *queue, const lattice_sum_pass *pass,
                          lattice_control control);
tb_status lattice_gpu_end(const lattice_queue *queue, const lattice_end_pass *pass);
tb_status lattice_gpu_add_slice_norms(const lattice_queue *queue, const lattice_field *field,
                                      double *norms);

// Queues what follows a pass that makes sums: their totals, and the scalars' step.
tb_status lattice_gpu_advance(const lattice_queue *queue, lattice_control control);

extern const lattice_passes lattice_gpu_passes;

TB_END_C
