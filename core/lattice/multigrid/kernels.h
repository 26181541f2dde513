// What a device provides for multigrid, beside the passes. Like those, the calls that take a queue
// are for its active sources, and add their sums in a fixed order.
//
// A coarse field has its layout's `width` complex floats at each site, by half index. The first
// half of them have the positive chirality.
#pragma once

#include "core/lattice/passes.h"

TB_BEGIN_C

enum {
    LATTICE_MAX_VECTORS = 48, // Near-null vectors of a level.
    LATTICE_MAX_TERMS = 32,   // Of a series.
    LATTICE_NEIGHBOURS = 2 * LATTICE_DIMENSIONS,
};

typedef struct {
    float re, im;
} lattice_coefficient;

TB_SHARED lattice_coefficient lattice_rounded(lattice_number z) {
    const lattice_coefficient rounded = {(float)z.re, (float)z.im};
    return rounded;
}

// The numbers in one part of a coarse field.
static inline int64_t lattice_coarse_length(const lattice_field *field) {
    return field->layout->blocks * field->layout->width;
}

// `count` fields of any level. A source's term j is its part of `first`, plus j x `step` parts.
typedef struct {
    const lattice_field *first;
    int count, step;
} lattice_series;

// A number for each term.
typedef lattice_number lattice_terms[LATTICE_MAX_TERMS];

// out = the sum of factor x term, added to what is there or not. `out` may be one of the terms.
// The terms after a source's last factor that is not zero are not read.
typedef struct {
    const lattice_field *out;
    bool adds;
    lattice_series series;
    lattice_terms *factors; // For each source, on the host.
} lattice_combination;

// Some sites of one parity in each aggregate: [aggregate][max_count] slots, filled up with -1.
typedef struct {
    const int32_t *slots;
    int max_count;
} lattice_members;

// Between one parity of a level and the whole next one. Aggregate 2 h + p is the coarse site with
// half index h and parity p, whose numbers are [chirality][vector].
typedef struct {
    const lattice_field *basis; // A part for each vector.
    const lattice_field *fine;
    const lattice_field *coarse; // By parity.
    const int32_t *owners;       // For each slot, its aggregate.
    lattice_members members;     // Those that a restriction reads.
    bool adds;                   // Whether a restriction adds to what is there.
    void *room;                  // See lattice_multigrid_kernels.room_bytes.
} lattice_transfer;

// For each site that it writes, `terms` square blocks, each of which acts on one site of the input.
// Entries are in the 16 bits of core/lattice/layout.h, relative to their block's scale.
typedef struct {
    int64_t sites;
    int width, terms;
    int32_t *inputs;   // [site][term]: half indices.
    float *scales;     // [site][term]: what one unit is worth.
    uint16_t *entries; // [site][term][column][padded row][re, im]
} lattice_coarse_matrix;

// A column fills whole 16 bytes.
TB_SHARED int lattice_padded_rows(int width) {
    return (width + 3) / 4 * 4;
}

// The larger magnitude, or a NaN if there is one.
TB_SHARED float lattice_larger(float largest, float number) {
    return isnan(largest) || largest > fabsf(number) ? largest : fabsf(number);
}

// An entry as it is stored, in a block whose largest magnitude is that.
TB_SHARED uint16_t lattice_fixed(float number, float largest) {
    const float share = largest > 0 && isfinite(largest) ? number / largest : 0;
    return (uint16_t)(share * LATTICE_FIXED_ONE + (LATTICE_FIXED_ZERO + 0.5f));
}

// out = of_product (matrix in) + of_x x + of_a a, where x and a may be NULL. `out` may be either of
// those, and also `in` if each site reads only itself.
typedef struct {
    const lattice_coarse_matrix *matrix;
    unsigned left_out; // For links, a bit for each direction that is to count as zero.
    const lattice_field *out, *in, *x, *a;
    lattice_number of_product, of_x, of_a;
} lattice_coarse_product;

typedef struct lattice_multigrid_kernels {
    // Optional: the scratch memory that a restriction with that basis wants.
    size_t (*room_bytes)(const lattice_field *basis);
    // coarse = P' fine, and fine = P coarse.
    tb_status (*restrict_to)(const lattice_queue *queue, const lattice_transfer *transfer);
    tb_status (*prolong)(const lattice_queue *queue, const lattice_transfer *transfer);
    tb_status (*multiply)(const lattice_queue *queue, const lattice_coarse_product *product);
    // Gives the host <term, x> for each source and term.
    tb_status (*project)(const lattice_queue *queue, const lattice_series *series,
                         const lattice_field *x, lattice_terms products[]);
    tb_status (*combine)(const lattice_queue *queue, const lattice_combination *combination);

    // The set-up holds matrices as coarse fields, with a part for each column.
    // Rounds the first terms x width of those into the matrix.
    tb_status (*store)(const tb_context *context, const lattice_field *columns,
                       const lattice_coarse_matrix *matrix);
    // Inverts the square matrices, each of `order` rows, that lie one below another in the columns.
    // It overwrites two parts of `room`. A singular matrix leaves NaNs.
    tb_status (*invert)(const tb_context *context, const lattice_field *columns, int order,
                        const lattice_field *room);
    // Applies lattice_invert_root to each chirality of each site.
    tb_status (*invert_roots)(const tb_context *context, const lattice_field *columns, float shift);
} lattice_multigrid_kernels;

TB_END_C
