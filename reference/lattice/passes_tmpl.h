// The passes of core/lattice/passes.h, on one chunk of blocks.
#pragma once

#include "core/lattice/clover.h"
#include "reference/lattice/stencil_tmpl.h"

INLINE cvector factor_of(const lattice_chunk *chunk, lattice_factor factor) {
    const lattice_number z = lattice_evaluate(chunk->scalars, factor);
    return (cvector){vector_of((real)z.re), vector_of((real)z.im)};
}

INLINE cvector scalar_of(const lattice_chunk *chunk, int scalar) {
    return factor_of(chunk, (lattice_factor){{1, 0}, scalar});
}

// sum += factor psi
INLINE void add_spinor(spinor *sum, cvector factor, const spinor *psi) {
    UNROLL
    for (int i = 0; i < 12; i++)
        sum->e[i] = plus_product(sum->e[i], factor, psi->e[i]);
}

INLINE void scale_spinor(spinor *psi, cvector factor) {
    UNROLL
    for (int i = 0; i < 12; i++)
        psi->e[i] = product(factor, psi->e[i]);
}

// Asks for the next block too, which the hardware would do too late among so many streams.
static void read_block(const lattice_field *field, int64_t block, int shift, spinor *psi) {
    const vector *stored = block_of(field, 0, block);
    prefetch(stored + SPINOR_VECTORS, SPINOR_VECTORS * sizeof *stored);
    load_spinor(stored, shift, psi);
}

static void write_block(const lattice_field *field, int64_t block, int shift, const spinor *psi) {
    store_spinor(block_of(field, 0, block), psi, shift, false);
}

// A site's terms are added in its own precision, and the sites in double.
typedef double lane_sums[LATTICE_SUMS][LANES];

INLINE void add_lanes(double sums[LANES], vector terms) {
    for (int lane = 0; lane < LANES; lane++)
        sums[lane] += terms[lane];
}

INLINE void add_inner_product(lane_sums sums, unsigned wanted, int place, const spinor *u,
                              const spinor *v) {
    if (!(wanted >> place & 1))
        return;
    cvector parts[2] = {{{0}, {0}}, {{0}, {0}}};
    UNROLL
    for (int i = 0; i < 12; i++)
        parts[i % 2] = plus_product(parts[i % 2], conjugate(u->e[i]), v->e[i]);
    add_lanes(sums[place], parts[0].re + parts[1].re);
    if (place >= LATTICE_A_OUT)
        add_lanes(sums[place + 1], parts[0].im + parts[1].im);
}

static void add_sums(lane_sums sums, unsigned wanted, const spinor *out, const spinor *a,
                     const spinor *x) {
    add_inner_product(sums, wanted, LATTICE_OUT_OUT, out, out);
    add_inner_product(sums, wanted, LATTICE_X_X, x, x);
    add_inner_product(sums, wanted, LATTICE_A_OUT, a, out);
    add_inner_product(sums, wanted, LATTICE_X_OUT, x, out);
    add_inner_product(sums, wanted, LATTICE_A_X, a, x);
}

static void hand_in(const lattice_chunk *chunk, lane_sums sums) {
    for (int k = 0; k < LATTICE_SUMS && chunk->wanted; k++) {
        double total = 0;
        for (int lane = 0; lane < LANES; lane++)
            total += sums[k][lane];
        chunk->sums[k] = total;
    }
}

// out = C in, for the matrices of core/lattice/clover.h.
static void apply_clover(const lattice_field *clover, int64_t block, const spinor *in,
                         spinor *out) {
    union {
        spinor stored[LATTICE_CLOVER_SPINORS];
        cvector blocks[2][LATTICE_CLOVER_BLOCK];
    } c;
    for (int part = 0; part < LATTICE_CLOVER_SPINORS; part++)
        load_spinor(block_of(clover, part, block), 0, &c.stored[part]);
    cvector results[2][6];
    for (int k = 0; k < 2; k++) {
        cvector chiral[6];
        UNROLL
        for (int i = 0; i < 6; i++)
            chiral[i] = plus_scaled(in->e[i], vector_of(k ? -1 : 1), in->e[6 + i]);
        UNROLL
        for (int i = 0; i < 6; i++) {
            cvector sum = scaled(chiral[i], i % 2 ? c.blocks[k][i / 2].im : c.blocks[k][i / 2].re);
            UNROLL
            for (int j = 0; j < 6; j++)
                if (j != i)
                    sum = plus_product(sum,
                                       j < i ? c.blocks[k][lattice_clover_place(i, j)]
                                             : conjugate(c.blocks[k][lattice_clover_place(j, i)]),
                                       chiral[j]);
            results[k][i] = sum;
        }
    }
    UNROLL
    for (int i = 0; i < 12; i++)
        out->e[i] = plus_scaled(results[0][i % 6], vector_of(i < 6 ? 1 : -1), results[1][i % 6]);
}

// Turns z from D in into the pass's output, and adds the sums.
static void combine(const lattice_hop_pass *pass, const lattice_chunk *chunk, int64_t block,
                    spinor *z, lane_sums sums) {
    const int shift = pass->adjoint ? 6 : 0;
    spinor x, a, diagonal;
    read_block(pass->x, block, shift, &x);
    if (pass->clover)
        apply_clover(pass->clover, block, &x, &diagonal);
    const spinor *local = pass->clover ? &diagonal : &x;
    UNROLL
    for (int i = 0; i < 12; i++)
        z->e[i] = plus_scaled(local->e[i], vector_of((real)pass->hop_factor), z->e[i]);
    if (pass->a)
        read_block(pass->a, block, shift, &a);
    if (pass->a && pass->subtracts)
        add_spinor(&a, negated(factor_of(chunk, pass->factor)), z);
    const spinor *out = pass->subtracts ? &a : z;
    add_sums(sums, chunk->wanted, out, &a, pass->subtracts ? z : &x);
    write_block(pass->out, block, shift, out);
}

// For the adjoint, every field is read and written times g_5.
static void hop_chunk(const void *job, const lattice_chunk *chunk) {
    const lattice_hop_pass *pass = job;
    const int shift = pass->adjoint ? 6 : 0;
    lane_sums sums = {{0}};
    stencil s;
    spinor z;
    for (int64_t block = chunk->first; block < chunk->end; block++) {
        stencil_prepare(&s, pass->op, pass->out->parity, block);
        stencil_apply(&s, pass->in, 0, shift, &z);
        if (pass->x) {
            combine(pass, chunk, block, &z, sums);
            continue;
        }
        if (pass->clover)
            apply_clover(pass->clover, block, &z, &z);
        write_block(pass->out, block, shift, &z);
    }
    hand_in(chunk, sums);
}

// The sites of a block of `like`, from a field in another precision, whose lanes hold other sites.
static void gather_block(const lattice_field *field, const lattice_field *like, int64_t block,
                         spinor *psi) {
    const lattice_layout *from = field->layout;
    for (int lane = 0; lane < LANES; lane++) {
        const int64_t slot = lattice_slot(
            from, field->parity, like->layout->sites[like->parity][block * LANES + lane] / 2);
        const int64_t first =
            slot * LATTICE_SPINOR_REALS - (slot & (from->lanes - 1)) * (LATTICE_SPINOR_REALS - 1);
        double numbers[LATTICE_SPINOR_REALS];
        if (from->precision == TB_HALF)
            lattice_get_spinor(from, field->data, slot, numbers);
        for (int i = 0; i < LATTICE_SPINOR_REALS && from->precision != TB_HALF; i++)
            numbers[i] = from->precision == TB_DOUBLE
                             ? ((const double *)field->data)[first + i * from->lanes]
                             : ((const float *)field->data)[first + i * from->lanes];
        for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
            ((real *)psi)[i * LANES + lane] = (real)numbers[i];
    }
}

static void add_chunk(const void *job, const lattice_chunk *chunk) {
    const lattice_add_pass *pass = job;
    const cvector keep = factor_of(chunk, pass->keep), factor = factor_of(chunk, pass->factor);
    const bool alike = pass->in->layout->precision == pass->out->layout->precision;
    for (int64_t block = chunk->first; block < chunk->end; block++) {
        spinor out, in;
        if (lattice_abs2(pass->keep.value) != 0) {
            read_block(pass->out, block, 0, &out);
            scale_spinor(&out, keep);
        } else {
            memset(&out, 0, sizeof out);
        }
        if (lattice_abs2(pass->factor.value) != 0) {
            if (alike)
                read_block(pass->in, block, 0, &in);
            else
                gather_block(pass->in, pass->out, block, &in);
            add_spinor(&out, factor, &in);
        }
        write_block(pass->out, block, 0, &out);
    }
}

static void sum_chunk(const void *job, const lattice_chunk *chunk) {
    const lattice_sum_pass *pass = job;
    const lattice_field *const fields[] = {pass->out, pass->a, pass->x};
    lane_sums sums = {{0}};
    spinor psi[3];
    for (int64_t block = chunk->first; block < chunk->end; block++) {
        for (int i = 0; i < 3; i++)
            read_block(fields[i] ? fields[i] : pass->out, block, 0, &psi[i]);
        add_sums(sums, chunk->wanted, &psi[0], &psi[1], &psi[2]);
    }
    hand_in(chunk, sums);
}

// x is in this file's `real` even in 16 bits, so its blocks are spinors as they stand.
static void end_chunk(const void *job, const lattice_chunk *chunk) {
    const lattice_end_pass *pass = job;
    const cvector omega = scalar_of(chunk, LATTICE_OMEGA);
    for (int64_t block = chunk->first; block < chunk->end; block++) {
        spinor *x = (spinor *)pass->x->data + block, p, r, other;
        read_block(pass->p, block, 0, &p);
        read_block(pass->r, block, 0, &r);
        add_spinor(x, scalar_of(chunk, LATTICE_ALPHA), &p);
        if (pass->t) {
            add_spinor(x, omega, &r);
            read_block(pass->t, block, 0, &other);
            add_spinor(&r, negated(omega), &other);
            write_block(pass->r, block, 0, &r);
            read_block(pass->v, block, 0, &other);
            add_spinor(&p, negated(omega), &other);
        }
        scale_spinor(&p, scalar_of(chunk, LATTICE_BETA));
        add_spinor(&p, scalar_of(chunk, LATTICE_GAMMA), &r);
        write_block(pass->p, block, 0, &p);
    }
}
