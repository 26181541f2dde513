// What the set-up code and the kernel templates of this folder share.
#pragma once

#include "core/lattice/multigrid/cholesky.h"

enum { LATTICE_HOPS = 2 * LATTICE_DIMENSIONS };

// How a block gets one of its eight terms.
// Hop 2 mu comes from x + mu, and hop 2 mu + 1 from x - mu.
typedef struct {
    int32_t block;     // Of the neighbours.
    int32_t link;      // The record of the links, or -1 if the temporal gauge makes them all 1.
    uint16_t flip;     // Lane i has its neighbour in lane i ^ flip.
    uint16_t crossing; // A bit for each lane whose hop crosses the time boundary.
} lattice_hop;

// A block on a slab's edge: which of its lanes lie there.
typedef struct {
    int32_t block;
    uint16_t lanes;
} lattice_face_block;

// What a slab exchanges with its neighbours, by the parity written and by hop: forward, backward.
// A hop that leaves the slab reads a ghost: its own block on the opposite edge, with the
// neighbour's numbers in the lanes that lie on that edge.
typedef struct {
    lattice_face_block *faces[2][2]; // Those opposite blocks.
    int32_t *ghost_of[2][2];         // For each block written, its place among them.
    int32_t count;                   // Of each of those lists.
    void *send[2], *receive[2], *ghosts[2];
} lattice_cpu_halo;

// For each parity written: its hops, and a copy of the links in the order in which they are used.
// A pass then reads its links as one stream.
typedef struct {
    const struct lattice_cpu_kernels *kernels;
    lattice_hop *hops[2];
    void *records[2];
    bool exceeds_cache;
    lattice_cpu_halo *halo; // NULL unless the lattice is split.
} lattice_cpu_links;

// A pass is cut into chunks of this many blocks, each with sums of its own. Those are then added in
// order, so the result does not depend on the thread count.
enum { LATTICE_CHUNK_BLOCKS = 8 };

typedef double lattice_chunk_sums[LATTICE_SUMS];

// The blocks from `first` to before `end` of some sources, with the scalars and sums of each.
typedef struct {
    lattice_sources sources;
    const lattice_scalars *scalars;
    int64_t first, end;
    unsigned wanted;
    lattice_chunk_sums *sums;
} lattice_chunk;

// `pass` is the lattice_*_pass of the same name.
typedef void lattice_chunk_kernel(const void *pass, const lattice_chunk *chunk);

// For one source, on the blocks from `first` to before `end`.
typedef void lattice_project_kernel(const lattice_series *series, const lattice_field *x,
                                    int source, int64_t first, int64_t end, lattice_terms products);
typedef void lattice_combine_kernel(const lattice_combination *combination, int source,
                                    int64_t first, int64_t end);

typedef struct lattice_cpu_kernels {
    int lanes;
    void (*dslash)(const lattice_operator *op, bool adjoint, const lattice_field *in,
                   const lattice_field *out);
    lattice_chunk_kernel *hop, *add, *sum, *end;
    // Around the blocks that need no ghosts, for a field that is about to be read.
    void (*send_faces)(const lattice_operator *op, bool adjoint, const lattice_field *in);
    void (*receive_ghosts)(const lattice_operator *op, bool adjoint, const lattice_field *in);
    // For multigrid. The first leaves [slot][chirality][vector] in the transfer's room.
    void (*restrict_sites)(const lattice_transfer *transfer, int source);
    void (*prolong)(const lattice_transfer *transfer, int source);
    lattice_project_kernel *project;
    lattice_combine_kernel *combine;
} lattice_cpu_kernels;

// Whether one of a block's hops leaves a slab.
static inline bool lattice_needs_ghosts(const lattice_cpu_links *links, int parity, int64_t block) {
    const lattice_hop *in_time = links->hops[parity] + block * LATTICE_HOPS + 2 * LATTICE_T;
    return links->halo && (in_time[0].crossing | in_time[1].crossing);
}

// The widest kernels that the processor allows, with at most `max_lanes` lanes.
const lattice_cpu_kernels *lattice_cpu_kernels_for(tb_precision precision, int max_lanes);

extern const lattice_passes lattice_cpu_passes;
extern const lattice_multigrid_kernels lattice_cpu_multigrid;

// sum + a b
static inline lattice_coefficient
lattice_plus_product(lattice_coefficient sum, lattice_coefficient a, lattice_coefficient b) {
    return (lattice_coefficient){sum.re + (a.re * b.re - a.im * b.im),
                                 sum.im + (a.re * b.im + a.im * b.re)};
}

// One part of a coarse field.
static inline lattice_coefficient *lattice_coefficients_of(const lattice_field *field, int part) {
    return (lattice_coefficient *)field->data + part * lattice_coarse_length(field);
}

static inline lattice_coefficient *lattice_coefficients_in(const lattice_transfer *t, int source,
                                                           int64_t aggregate) {
    return lattice_coefficients_of(&t->coarse[aggregate % 2], source) +
           aggregate / 2 * t->coarse->layout->width;
}

typedef struct {
    void (*multiply)(const lattice_coarse_product *product, lattice_sources sources);
    void (*invert)(const lattice_field *columns, int order);
} lattice_coarse_kernels;

// The instances of coarse_tmpl.c.
extern const lattice_coarse_kernels lattice_coarse_plain_32, lattice_coarse_avx2_32,
    lattice_coarse_avx512_32;

// The instances of kernels_tmpl.c.
extern const lattice_cpu_kernels lattice_kernels_plain_64, lattice_kernels_plain_32,
    lattice_kernels_plain_16, lattice_kernels_avx2_64, lattice_kernels_avx2_32,
    lattice_kernels_avx2_16, lattice_kernels_avx512_64, lattice_kernels_avx512_32,
    lattice_kernels_avx512_16;
