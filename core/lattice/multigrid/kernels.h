// What a device provides for multigrid, beside the passes. Sums are added in a fixed order.
//
// On a coarse level a site has `width` complex floats, of which the first half have the positive
// chirality. A whole vector has the even sites and then the odd ones, each by half index.
#pragma once

#include "core/lattice/passes.h"

TB_BEGIN_C

enum {
    LATTICE_MAX_VECTORS = 48, // Near-null vectors of a level.
    LATTICE_MAX_TERMS = 32,   // Of a combination.
    LATTICE_NEIGHBOURS = 2 * LATTICE_DIMENSIONS,
};

typedef struct {
    float re, im;
} lattice_coefficient;

// Between one parity of a level and all aggregates, which are the next level's sites.
// Coefficients are [aggregate][chirality][vector].
typedef struct {
    const lattice_layout *layout; // Of the finest level's vectors; NULL on a coarse one,
    int width;                    // which has this instead.
    const void *vectors;          // `count` of them, `stride` bytes apart.
    size_t stride;
    int count;
    int64_t slots, aggregates;
    const int32_t *owners;  // For each slot, its aggregate.
    const int32_t *members; // [aggregate][max_members]: its slots, and then -1.
    int max_members;
    void *room; // See lattice_multigrid_kernels.room_bytes.
} lattice_transfer;

// As lattice_hop_pass: out = C D in, or with x, out = C x + factor D in. C is 1 if it is NULL.
// Matrices are [column][row].
typedef struct {
    int64_t sites; // That are written.
    int width;
    const int32_t *neighbours;        // [site][direction], among the sites of `in`.
    const lattice_coefficient *links; // [site][direction]
    const lattice_coefficient *site_matrices, *in, *x;
    float factor;
    lattice_coefficient *out;
} lattice_coarse_hop;

// Coarse vectors of one parity, one after another.
typedef struct {
    const lattice_coefficient *first;
    int64_t length;
    int count;
} lattice_coarse_vectors;

typedef struct lattice_multigrid_kernels {
    // Optional: the scratch memory that a restriction wants.
    size_t (*room_bytes)(const lattice_transfer *transfer);
    // coefficients = P' in, and out = P coefficients. With `adds`, they add to what is there.
    tb_status (*restrict_to)(const tb_context *context, const lattice_transfer *transfer,
                             const void *in, lattice_coefficient *coefficients, bool adds);
    tb_status (*prolong)(const tb_context *context, const lattice_transfer *transfer,
                         const lattice_coefficient *coefficients, void *out, bool adds);
    tb_status (*hop)(const tb_context *context, const lattice_coarse_hop *hop);
    // Writes each <v, x> to `products`, on the device.
    tb_status (*project)(const tb_context *context, lattice_coarse_vectors vectors,
                         const lattice_coefficient *x, lattice_number *products);
    // out = keep out + the sum of factor v. If `keep` is 0, out is not read.
    tb_status (*combine)(const tb_context *context, lattice_coefficient *out, lattice_number keep,
                         lattice_coarse_vectors vectors, const lattice_number *factors);
} lattice_multigrid_kernels;

TB_END_C
