// What the host code and the kernels of this folder share.
#pragma once

#include "core/lattice/multigrid/kernels.h"

TB_BEGIN_C

enum { LATTICE_GPU_LANES = 32, LATTICE_GPU_CHUNK_BYTES = 16, LATTICE_GPU_BLOCK_THREADS = 128 };

// What a slab has of its neighbours, by hop in time: forward, backward. A ghost is a field of one
// slice for each part, of which only the half that the hop reads is filled. The messages are in
// pinned memory, unless MPI can reach the card.
typedef struct {
    lattice_layout layout; // Of a ghost.
    void *ghosts[2], *send[2], *receive[2];
    void *entering[2];    // By parity, the records of the time links that end on the first slice.
    void *stream, *event; // For moving the faces beside the interior's work.
} lattice_gpu_halo;

// An array of records for each parity and direction. In the temporal gauge the time links are those
// of the last slice alone, counted from its first site.
typedef struct {
    void *records[2][LATTICE_DIMENSIONS];
    lattice_gpu_halo halo; // If the lattice is split.
} lattice_gpu_links;

tb_status lattice_gpu_dslash(const tb_context *context, const lattice_operator *op, bool adjoint,
                             const lattice_field *in, const lattice_field *out);

// A lattice_queue's own part.
typedef struct {
    // For each source `sums_stride` numbers, with LATTICE_SUMS for each block of a pass.
    double *partial_sums;
    size_t sums_stride;
    // Host memory into which the device writes, for each source:
    volatile int *progress;  // 2 x laps, plus 1 once it has halted;
    lattice_terms *products; // and multigrid's inner products.
    // Passes sweep the sites in alternate directions, so each starts on what is still in L2.
    bool backwards;
} lattice_gpu_queue;

tb_status lattice_gpu_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                          lattice_control control);
// The same for any number of sources, and with directions left out.
tb_status lattice_gpu_batch_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                                lattice_control control);
tb_status lattice_gpu_add(const lattice_queue *queue, const lattice_add_pass *pass,
                          lattice_stage idle_from);
tb_status lattice_gpu_sum(const lattice_queue *queue, const lattice_sum_pass *pass,
                          lattice_control control);
tb_status lattice_gpu_end(const lattice_queue *queue, const lattice_end_pass *pass,
                          lattice_control control);
tb_status lattice_gpu_add_slice_norms(const lattice_queue *queue, const lattice_field *field,
                                      double *norms);

// Queues what follows a pass that makes sums: their totals, and the scalars' step.
tb_status lattice_gpu_advance(const lattice_queue *queue, lattice_control control);

// The same over the sums of that many blocks, and of this rank alone.
tb_status lattice_gpu_advance_alone(const lattice_queue *queue, unsigned blocks,
                                    lattice_control control);

// Makes the sums those of all ranks, and takes the step. It returns once that is done, so that all
// ranks see a halt at the same iteration.
tb_status lattice_gpu_advance_together(const lattice_queue *queue, lattice_step step);

// lattice_gpu_dslash and lattice_gpu_hop on a slab.
tb_status lattice_gpu_slab_dslash(const tb_context *context, const lattice_operator *op,
                                  bool adjoint, const lattice_field *in, const lattice_field *out);
tb_status lattice_gpu_slab_hop(const lattice_queue *queue, const lattice_hop_pass *pass,
                               lattice_control control);

extern const lattice_passes lattice_gpu_passes;

TB_END_C
