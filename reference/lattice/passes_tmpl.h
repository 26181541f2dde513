// The passes of core/lattice/passes.h, on one chunk of blocks.
#pragma once

#include "core/lattice/clover.h"
#include "reference/lattice/stencil_tmpl.h"

INLINE cvector cvector_of(lattice_number z) {
    return (cvector){vector_of((real)z.re), vector_of((real)z.im)};
}

INLINE cvector factor_of(const lattice_scalars *scalars, lattice_factor factor) {
    return cvector_of(lattice_evaluate(scalars, factor));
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
static void read_block(const lattice_field *field, int part, int64_t block, int shift,
                       spinor *psi) {
    const vector *stored = block_of(field, part, block);
    prefetch(stored + SPINOR_VECTORS, SPINOR_VECTORS * sizeof *stored);
    load_spinor(stored, shift, psi);
}

static void write_block(const lattice_field *field, int part, int64_t block, int shift,
                        const spinor *psi) {
    store_spinor(block_of(field, part, block), psi, shift, false);
}

// A site's terms are added in its own precision, and the sites in double.
typedef double lane_sums[LATTICE_SUMS][LANES];

INLINE void add_lanes(double sums[LANES], vector terms) {
    for (int lane = 0; lane < LANES; lane++)
        sums[lane] += terms[lane];
}

// <u, v> at each site, in two chains.
INLINE cvector inner_product(const spinor *u, const spinor *v) {
    cvector parts[2] = {{{0}, {0}}, {{0}, {0}}};
    UNROLL
    for (int i = 0; i < 12; i++)
        parts[i % 2] = plus_product(parts[i % 2], conjugate(u->e[i]), v->e[i]);
    return (cvector){parts[0].re + parts[1].re, parts[0].im + parts[1].im};
}

INLINE void add_inner_product(lane_sums sums, unsigned wanted, int place, const spinor *u,
                              const spinor *v) {
    if (!(wanted >> place & 1))
        return;
    const cvector product = inner_product(u, v);
    add_lanes(sums[place], product.re);
    if (place >= LATTICE_A_OUT)
        add_lanes(sums[place + 1], product.im);
}

static void add_sums(lane_sums sums, unsigned wanted, const spinor *out, const spinor *a,
                     const spinor *x) {
    add_inner_product(sums, wanted, LATTICE_OUT_OUT, out, out);
    add_inner_product(sums, wanted, LATTICE_X_X, x, x);
    add_inner_product(sums, wanted, LATTICE_A_OUT, a, out);
    add_inner_product(sums, wanted, LATTICE_X_OUT, x, out);
    add_inner_product(sums, wanted, LATTICE_A_X, a, x);
}

static void hand_in(const lattice_chunk *chunk, int source, lane_sums sums) {
    for (int k = 0; k < LATTICE_SUMS && chunk->wanted; k++) {
        double total = 0;
        for (int lane = 0; lane < LANES; lane++)
            total += sums[k][lane];
        chunk->sums[source][k] = total;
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

// Turns z from D in into the pass's output for source k, and adds the sums.
static void combine(const lattice_hop_pass *pass, const lattice_chunk *chunk, int k, int64_t block,
                    spinor *z, lane_sums sums) {
    const int shift = pass->adjoint ? 6 : 0;
    const cvector factor = factor_of(&chunk->scalars[k], pass->factor);
    spinor x, a, diagonal;
    read_block(pass->x, k, block, shift, &x);
    if (pass->clover)
        apply_clover(pass->clover, block, &x, &diagonal);
    const spinor *local = pass->clover ? &diagonal : &x, *out = pass->subtracts ? &a : z;
    UNROLL
    for (int i = 0; i < 12; i++)
        z->e[i] = plus_scaled(local->e[i], vector_of((real)pass->hop_factor), z->e[i]);
    if (pass->a)
        read_block(pass->a, k, block, shift, &a);
    if (pass->a && pass->subtracts)
        add_spinor(&a, negated(factor), z);
    if (pass->a && pass->relaxes) {
        UNROLL
        for (int i = 0; i < 12; i++)
            z->e[i] = plus_product(x.e[i], factor, plus_scaled(a.e[i], vector_of(-1), z->e[i]));
    }
    add_sums(sums, chunk->wanted, out, &a, pass->subtracts ? z : &x);
    write_block(pass->out, k, block, shift, out);
}

// For the adjoint, every field is read and written times g_5.
static void hop_block(const lattice_hop_pass *pass, const lattice_chunk *chunk, const stencil *s,
                      int k, int64_t block, lane_sums sums) {
    const int shift = pass->adjoint ? 6 : 0;
    spinor z;
    stencil_apply(s, pass->in, k, shift, &z);
    if (pass->x) {
        combine(pass, chunk, k, block, &z, sums);
        return;
    }
    if (pass->clover)
        apply_clover(pass->clover, block, &z, &z);
    write_block(pass->out, k, block, shift, &z);
}

// The first source rebuilds the links, and keeps them if there are more.
static void hop_chunk(const void *job, const lattice_chunk *chunk) {
    const lattice_hop_pass *pass = job;
    const bool keeps = lattice_source_count(chunk->sources) > 1;
    stencil stencils[LATTICE_CHUNK_BLOCKS];
    LATTICE_EACH_SOURCE (k, chunk->sources) {
        const bool is_first = k == lattice_source_from(chunk->sources, 0);
        lane_sums sums = {{0}};
        for (int64_t block = chunk->first; block < chunk->end; block++) {
            stencil *s = &stencils[keeps ? block - chunk->first : 0];
            if (is_first)
                stencil_prepare(s, pass->op, pass->out->parity, block);
            if (is_first && pass->left_out)
                stencil_leave_out(s, pass->left_out);
            hop_block(pass, chunk, s, k, block, sums);
        }
        hand_in(chunk, k, sums);
    }
}

// The sites of a block of `like`, from a field in another precision, whose lanes hold other sites.
static void gather_block(lattice_field field, const lattice_field *like, int64_t block,
                         spinor *psi) {
    const lattice_layout *from = field.layout;
    for (int lane = 0; lane < LANES; lane++) {
        const int64_t slot = lattice_slot(
            from, field.parity, like->layout->sites[like->parity][block * LANES + lane] / 2);
        const int64_t first =
            slot * LATTICE_SPINOR_REALS - (slot & (from->lanes - 1)) * (LATTICE_SPINOR_REALS - 1);
        double numbers[LATTICE_SPINOR_REALS];
        if (from->precision == TB_HALF)
            lattice_get_spinor(from, field.data, slot, numbers);
        for (int i = 0; i < LATTICE_SPINOR_REALS && from->precision != TB_HALF; i++)
            numbers[i] = from->precision == TB_DOUBLE
                             ? ((const double *)field.data)[first + i * from->lanes]
                             : ((const float *)field.data)[first + i * from->lanes];
        for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
            ((real *)psi)[i * LANES + lane] = (real)numbers[i];
    }
}

static void add_block(const lattice_add_pass *pass, const lattice_scalars *scalars, int k,
                      int64_t block) {
    spinor out, in;
    if (lattice_abs2(pass->keep.value) != 0) {
        read_block(pass->out, k, block, 0, &out);
        scale_spinor(&out, factor_of(scalars, pass->keep));
    } else {
        memset(&out, 0, sizeof out);
    }
    if (lattice_abs2(pass->factor.value) != 0) {
        if (pass->in->layout->precision == pass->out->layout->precision)
            read_block(pass->in, k, block, 0, &in);
        else
            gather_block(lattice_field_part(pass->in, k), pass->out, block, &in);
        add_spinor(&out, factor_of(scalars, pass->factor), &in);
    }
    write_block(pass->out, k, block, 0, &out);
}

static void add_chunk(const void *job, const lattice_chunk *chunk) {
    LATTICE_EACH_SOURCE (k, chunk->sources)
        for (int64_t block = chunk->first; block < chunk->end; block++)
            add_block(job, &chunk->scalars[k], k, block);
}

static void sum_chunk(const void *job, const lattice_chunk *chunk) {
    const lattice_sum_pass *pass = job;
    const lattice_field *const fields[] = {pass->out, pass->a, pass->x};
    LATTICE_EACH_SOURCE (k, chunk->sources) {
        lane_sums sums = {{0}};
        spinor psi[3];
        for (int64_t block = chunk->first; block < chunk->end; block++) {
            for (int i = 0; i < 3; i++)
                read_block(fields[i] ? fields[i] : pass->out, k, block, 0, &psi[i]);
            add_sums(sums, chunk->wanted, &psi[0], &psi[1], &psi[2]);
        }
        hand_in(chunk, k, sums);
    }
}

// x is in this file's `real` even in 16 bits, so its blocks are spinors as they stand.
static void end_block(const lattice_end_pass *pass, const lattice_number *factors, int k,
                      int64_t block, lane_sums sums) {
    spinor *x = (spinor *)pass->x->data + k * pass->x->layout->blocks + block, p, r, other;
    read_block(pass->p, k, block, 0, &p);
    read_block(pass->r, k, block, 0, &r);
    add_spinor(x, cvector_of(factors[LATTICE_ALPHA]), &p);
    if (pass->s) {
        const cvector omega = cvector_of(factors[LATTICE_OMEGA]);
        other = r;
        read_block(pass->s, k, block, 0, &r);
        add_spinor(x, omega, &r);
        UNROLL
        for (int i = 0; i < 12; i++)
            other.e[i] = plus_scaled(r.e[i], vector_of(-1), other.e[i]);
        add_spinor(&p, cvector_of(factors[LATTICE_OMEGA_PER_ALPHA]), &other);
        read_block(pass->t, k, block, 0, &other);
        add_spinor(&r, negated(omega), &other);
        write_block(pass->r, k, block, 0, &r);
    }
    scale_spinor(&p, cvector_of(factors[LATTICE_BETA]));
    add_spinor(&p, cvector_of(factors[LATTICE_GAMMA]), &r);
    write_block(pass->p, k, block, 0, &p);
    if (pass->a) {
        read_block(pass->a, k, block, 0, &other);
        add_inner_product(sums, 1 << LATTICE_A_OUT, LATTICE_A_OUT, &other, &p);
    }
}

static void end_chunk(const void *job, const lattice_chunk *chunk) {
    LATTICE_EACH_SOURCE (k, chunk->sources) {
        lane_sums sums = {{0}};
        for (int64_t block = chunk->first; block < chunk->end; block++)
            end_block(job, chunk->scalars[k].factors, k, block, sums);
        hand_in(chunk, k, sums);
    }
}
