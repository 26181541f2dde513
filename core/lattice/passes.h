// The passes over fields that the solvers are made of. A back end queues each as one kernel, for
// all active sources. Sums are added in a fixed order, so a solve repeats bit for bit.
#pragma once

#include "core/lattice/backend.h"
#include "core/lattice/batch.h"
#include "core/lattice/scalars.h"

TB_BEGIN_C

// `value` times one of the scalars' factors, by default LATTICE_ONE.
typedef struct {
    lattice_number value;
    int scalar;
} lattice_factor;

TB_SHARED lattice_number lattice_evaluate(const lattice_scalars *scalars, lattice_factor factor) {
    return lattice_times(factor.value, scalars->factors[factor.scalar]);
}

typedef struct {
    lattice_stage idle_from;
    unsigned sums; // 1 << LATTICE_OUT_OUT, and so on. If there are any, `step` follows the pass.
    lattice_step step;
} lattice_control;

// For passes whose sums the host wants.
static inline lattice_control lattice_publishing(unsigned sums) {
    const lattice_control control = {LATTICE_NEVER, sums, LATTICE_PUBLISH};
    return control;
}

// With C the site's matrix in `clover`, or 1 if that is NULL:
//
//     without x:   out = C D in
//     with x:      out = z = C x + hop_factor D in
//     subtracting: out = a - factor z, and the sums take z for x
//     relaxing:    out = x + factor (a - z)
//
// The adjoint takes D' for D. `out` may be `a` or `x`.
typedef struct {
    const lattice_operator *op;
    bool adjoint, subtracts, relaxes;
    unsigned left_out; // A bit for each direction that D is to be without. Not on a slab.
    const lattice_field *in, *out, *x, *a, *clover;
    double hop_factor;
    lattice_factor factor;
} lattice_hop_pass;

// out = keep out + factor in, in any two precisions. A field whose factor is zero is not read.
typedef struct {
    const lattice_field *out;
    lattice_factor keep, factor;
    const lattice_field *in;
} lattice_add_pass;

// The sums alone. Fields that they do not involve may be NULL.
typedef struct {
    const lattice_field *out, *a, *x;
} lattice_sum_pass;

// The end of an iteration. `x` is in single precision where the others are in 16 bits.
//
//     CG, without s, t and a:   x += alpha p;             p = gamma r + beta p
//     BiCGstab:                 x += alpha p + omega s;   v = (r - s) / alpha;   r = s - omega t;
//                               p = gamma r + beta (p - omega v), and with a, the sum <a, p>
typedef struct {
    const lattice_field *x, *p, *r, *s, *t, *a;
} lattice_end_pass;

typedef struct {
    const tb_context *context;
    const lattice_geometry *geometry;
    int batch;                // The most sources. A slab takes only one.
    lattice_sources active;   // Those that a pass is for. There must be some.
    lattice_scalars *scalars; // On the device, for each source.
    void *own;                // The back end's.
} lattice_queue;

typedef struct lattice_passes {
    // Fills in `own`.
    tb_status (*open)(lattice_queue *queue);
    tb_status (*hop)(const lattice_queue *queue, const lattice_hop_pass *pass,
                     lattice_control control);
    tb_status (*add)(const lattice_queue *queue, const lattice_add_pass *pass,
                     lattice_stage idle_from);
    tb_status (*sum)(const lattice_queue *queue, const lattice_sum_pass *pass,
                     lattice_control control);
    tb_status (*end)(const lattice_queue *queue, const lattice_end_pass *pass,
                     lattice_control control);
    // Waits until each active source has run that many laps or has halted, and drops the halted.
    // It may leave one that halted in a later lap, but what it does never depends on timing.
    tb_status (*await)(lattice_queue *queue, int laps);
    // Waits for all passes, and drops all sources that have halted. Laps then count from 0 again.
    tb_status (*settle)(lattice_queue *queue);
    // Adds the squared norm of each time slice of a field in double to `norms`, on the device.
    tb_status (*add_slice_norms)(const lattice_queue *queue, const lattice_field *field,
                                 double *norms);
} lattice_passes;

TB_END_C
