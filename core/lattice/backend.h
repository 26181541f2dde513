// The Wilson hopping term on a device: what reference/ and gpu/ each provide.
//
//     (D psi)(x) = sum_mu w_mu [(1 - g_mu) U_mu(x) psi(x + mu) +
//                               (1 + g_mu) U_mu(x - mu)' psi(x - mu)]
//
// On a device, spinors are in the UKQCD basis: g_k = (0, i s_k; -i s_k, 0) for the Pauli matrices
// s_k, g_t = diag(1, 1, -1, -1) and g_5 = (0, 1; 1, 0). A hop in space multiplies only
// upper +- i s_k lower by the link, and a hop in time reads half a spinor. The adjoint is
// D' = g_5 D g_5: the same kernel, with the halves of input and output swapped.
#pragma once

#include <stdbool.h>

#include "core/base/context.h"
#include "core/lattice/layout.h"

TB_BEGIN_C

struct lattice_gauge;

// For each site written. A hop takes 8 x (12 to project + 2 x 66 to multiply) + 7 x 24 to add.
enum { LATTICE_HOP_FLOPS = 1320, LATTICE_CLOVER_FLOPS = 504 };

// The weights w_mu are applied by the kernels, since a weighted link is not in SU(3).
typedef struct {
    double space;    // 1 / anisotropy
    double boundary; // Of a hop between the last time slice and the first: -1 if antiperiodic.
} lattice_weights;

typedef struct {
    // Filled in by the caller.
    tb_precision precision;
    int recon;
    lattice_weights weights;
    bool writes[2]; // The parities that D will be asked for.
    int max_parts;  // Of a field that it will be applied to, if more than one.

    // Filled in by lattice_operator_load.
    const struct lattice_backend *backend;
    lattice_geometry geometry;
    bool temporal_gauge;
    lattice_layout layout;
    const void *links; // In the back end's own form.
} lattice_operator;

// `count` spinor fields of one parity, one after another, in an operator's layout.
typedef struct {
    const lattice_layout *layout;
    int parity, count;
    void *data;
} lattice_field;

typedef struct lattice_backend {
    // Chooses the operator's layout, and packs the links into the device's memory.
    tb_status (*load)(const tb_context *context, const struct lattice_gauge *gauge,
                      lattice_operator *op);
    // Queues out = D in, or D' in. The two have opposite parities and the same count.
    tb_status (*dslash)(const tb_context *context, const lattice_operator *op, bool adjoint,
                        const lattice_field *in, const lattice_field *out);
    double (*free_bytes)(void);          // Of the device's memory.
    const struct lattice_passes *passes; // For the solvers.
    const struct lattice_multigrid_kernels *multigrid;
} lattice_backend;

tb_status lattice_operator_load(const tb_context *context, const lattice_backend *backend,
                                const struct lattice_gauge *gauge, lattice_operator *op);

// The weight of a hop in time that leaves the slab, forwards or backwards. Only at the two ends of
// the whole lattice is that the boundary's.
static inline double lattice_edge_weight(const lattice_operator *op, bool backward) {
    const tb_communicator *ranks = op->geometry.communicator;
    return ranks->rank == (backward ? 0 : ranks->size - 1) ? op->weights.boundary : 1;
}

// What one neighbour gets of one field: a half spinor for each site of a parity on an edge.
static inline size_t lattice_face_bytes(const lattice_operator *op) {
    return (size_t)lattice_slice_sites(&op->geometry) / 2 *
           (lattice_spinor_bytes(op->precision) -
            LATTICE_SPINOR_REALS / 2 * tb_precision_bytes(op->precision));
}

// The bytes of one of a field's `count` parts.
static inline size_t lattice_field_stride(const lattice_layout *layout) {
    const size_t site_bytes = layout->width ? 2 * sizeof(float) * (size_t)layout->width
                                            : lattice_spinor_bytes(layout->precision);
    return (size_t)(layout->blocks * layout->lanes) * site_bytes;
}

static inline size_t lattice_field_bytes(const lattice_field *field) {
    return (size_t)field->count * lattice_field_stride(field->layout);
}

static inline lattice_field lattice_field_parts(const lattice_field *field, int first, int count) {
    const lattice_field some = {field->layout, field->parity, count,
                                (char *)field->data +
                                    (size_t)first * lattice_field_stride(field->layout)};
    return some;
}

static inline lattice_field lattice_field_part(const lattice_field *field, int part) {
    return lattice_field_parts(field, part, 1);
}

TB_END_C
