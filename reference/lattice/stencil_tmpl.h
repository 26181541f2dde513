// The eight hops that end at one block of sites: the sum in core/lattice/backend.h.
#pragma once

#include "reference/lattice/halo_tmpl.h"
#include "reference/lattice/links_tmpl.h"

// The links of a block's hops, ready for any number of right-hand sides.
typedef struct {
    link_block rebuilt[LATTICE_HOPS];
    const link_block *links[LATTICE_HOPS]; // NULL where they are 1.
    const lattice_hop *hops;
    ptrdiff_t ahead; // From a link in use to the one to prefetch, in bytes.
    const char *records[LATTICE_HOPS];
    int record_bytes;
    real space_weight, edge_weights[2];
    const vector *ghosts[2]; // Of the first part, for the hops in time that leave a slab, or NULL.
    ptrdiff_t ghost_stride;  // From one part's to the next.
} stencil;

static void stencil_prepare(stencil *s, const lattice_operator *op, int parity, int64_t block) {
    const lattice_cpu_links *links = op->links;
    s->record_bytes = op->recon * LANES * (BITS / 8);
    s->ahead = (ptrdiff_t)s->record_bytes * LATTICE_HOPS;
    s->hops = links->hops[parity] + block * LATTICE_HOPS;
    s->space_weight = (real)op->weights.space;
    for (int backward = 0; backward < 2; backward++) {
        const bool leaves = s->hops[2 * LATTICE_T + backward].crossing;
        s->edge_weights[backward] = leaves ? (real)lattice_edge_weight(op, backward) : 1;
        s->ghosts[backward] =
            leaves && links->halo
                ? ghost_at(links->halo, backward, links->halo->ghost_of[parity][backward][block])
                : NULL;
    }
    s->ghost_stride = links->halo ? (ptrdiff_t)links->halo->count * SPINOR_VECTORS : 0;
    for (int i = 0; i < LATTICE_HOPS; i++) {
        s->records[i] =
            (const char *)links->records[parity] + (ptrdiff_t)s->hops[i].link * s->record_bytes;
        s->links[i] = s->hops[i].link < 0
                          ? NULL
                          : rebuild_links((const vector *)s->records[i], op->recon, &s->rebuilt[i]);
    }
}

static void stencil_leave_out(stencil *s, unsigned directions) {
    static const link_block zero;
    for (int i = 0; i < LATTICE_HOPS; i++)
        s->links[i] = directions >> i & 1 ? &zero : s->links[i];
}

// A hop is done in six rows, and each asks for a sixth of what the next block will read. In bursts,
// the requests would fill the queues and stall the arithmetic.
enum { HOP_ROWS = 6 };

INLINE void prefetch_share(const void *start, int lines, int step, int row) {
    UNROLL
    for (int line = row * lines / HOP_ROWS; line < (row + 1) * lines / HOP_ROWS; line++)
        __builtin_prefetch((const char *)start + (ptrdiff_t)line * step);
}

INLINE void prefetch_links(const stencil *s, int direction, int row) {
    enum { MAX_LINES = (LATTICE_LINK_REALS * LANES * (BITS / 8) + 63) / 64 };
    prefetch_share(s->records[direction] + s->ahead, MAX_LINES, s->record_bytes / MAX_LINES, row);
}

// The six hops in space ask for the neighbours in y, z and t. Those in x are in the cache already.
INLINE void prefetch_neighbour(const stencil *s, int direction, const vector *in, int shift,
                               int row) {
    const int wanted = direction + 2;
    const bool is_half = wanted / 2 == LATTICE_T;
    const vector *from = in + (ptrdiff_t)s->hops[LATTICE_HOPS + wanted].block * SPINOR_VECTORS;
    const int first = !is_half ? 0 : wanted % 2 ? shift : 6 - shift;
    prefetch_share(from + (ptrdiff_t)first * COMPLEX_VECTORS,
                   ((is_half ? HALF_SPINOR_VECTORS : SPINOR_VECTORS) * VECTOR_BYTES + 63) / 64, 64,
                   row);
}

// The sum and the links do not fit in registers.
// Left to itself, the compiler keeps second copies of them on the stack.
INLINE void forget_registers(void) {
    __asm__ volatile("" ::: "memory");
}

// Row `row` of U h, or of U' h, for the colours of one spin.
INLINE cvector multiply_row(const link_block *u, bool adjoint, int row, const cvector h[3]) {
    cvector sum = product(adjoint ? conjugate(u->e[0][row]) : u->e[row][0], h[0]);
    UNROLL
    for (int j = 1; j < 3; j++)
        sum = plus_product(sum, adjoint ? conjugate(u->e[j][row]) : u->e[row][j], h[j]);
    return sum;
}

INLINE void flip_lanes(cvector h[3], int flip) {
    UNROLL
    for (int c = 0; c < 3; c++)
        h[c] = (cvector){vector_flip_lanes(h[c].re, flip), vector_flip_lanes(h[c].im, flip)};
}

// i s_k has one entry a row. This is sign x that of row `spin`, times z.
INLINE cvector times_pauli(int mu, int spin, int sign, cvector z) {
    const cvector turned = mu == LATTICE_Y ? z : (cvector){-z.im, z.re};
    return (mu != LATTICE_X && spin == 1) == (sign > 0) ? negated(turned) : turned;
}

INLINE vector hop_weight(const lattice_hop *hop, const vector *from, vector weight) {
    return FIXED ? weight * vector_flip_lanes(spinor_step(from), hop->flip) : weight;
}

// With R = i s_k, (1 - step g_k) psi has the upper half h = upper - step R lower, and the lower
// half step R h. One spin of h is finished before the other, which fits sixteen registers.
INLINE void hop_in_space(const stencil *s, int direction, const vector *in, int shift,
                         spinor *sum) {
    const int mu = direction / 2, step = direction % 2 ? -1 : 1;
    const lattice_hop *hop = &s->hops[direction];
    const vector *from = in + (ptrdiff_t)hop->block * SPINOR_VECTORS;
    const vector *upper = from + (ptrdiff_t)shift * COMPLEX_VECTORS,
                 *lower = from + (ptrdiff_t)(6 - shift) * COMPLEX_VECTORS;
    const vector weight = hop_weight(hop, from, vector_of(s->space_weight));
    UNROLL
    for (int spin = 0; spin < 2; spin++) {
        const int partner = mu == LATTICE_Z ? spin : 1 - spin;
        cvector h[3];
        UNROLL
        for (int c = 0; c < 3; c++) {
            const cvector a = load_raw(upper, 3 * spin + c),
                          b = times_pauli(mu, spin, -step, load_raw(lower, 3 * partner + c));
            h[c] = (cvector){a.re + b.re, a.im + b.im};
        }
        if (hop->flip)
            flip_lanes(h, hop->flip);
        UNROLL
        for (int c = 0; c < 3; c++) {
            prefetch_links(s, direction, 3 * spin + c);
            prefetch_neighbour(s, direction, in, shift, 3 * spin + c);
            const cvector moved = multiply_row(s->links[direction], step < 0, c, h);
            cvector *top = &sum->e[3 * spin + c], *bottom = &sum->e[6 + 3 * partner + c];
            *top = plus_scaled(*top, weight, moved);
            *bottom = plus_scaled(*bottom, weight, times_pauli(mu, partner, step, moved));
        }
        forget_registers();
    }
}

// 1 - step g_t keeps one half of the spinor, doubled. This starts that half of the sum.
INLINE void hop_in_time(const stencil *s, int direction, const vector *in, int part, int shift,
                        spinor *sum) {
    const bool backward = direction % 2;
    const lattice_hop *hop = &s->hops[direction];
    const vector *from = s->ghosts[backward] ? s->ghosts[backward] + part * s->ghost_stride
                                             : in + (ptrdiff_t)hop->block * SPINOR_VECTORS;
    const vector *half = from + (ptrdiff_t)(backward ? shift : 6 - shift) * COMPLEX_VECTORS;
    vector weight = vector_of(2);
    if (hop->crossing)
        weight = vector_select((hop->crossing >> vector_lane_numbers() & 1) != 0,
                               weight * s->edge_weights[backward], weight);
    weight = hop_weight(hop, from, weight);
    const link_block *u = s->links[direction];

    UNROLL
    for (int spin = 0; spin < 2; spin++) {
        cvector h[3] = {load_raw(half, 3 * spin), load_raw(half, 3 * spin + 1),
                        load_raw(half, 3 * spin + 2)};
        if (hop->flip)
            flip_lanes(h, hop->flip);
        UNROLL
        for (int c = 0; c < 3; c++) {
            prefetch_links(s, direction, 3 * spin + c);
            sum->e[(backward ? 0 : 6) + 3 * spin + c] =
                scaled(u ? multiply_row(u, backward, c, h) : h[c], weight);
        }
        forget_registers();
    }
}

// sum = D in for a shift of 0, and D g_5 in for a shift of 6.
__attribute__((noinline)) static void stencil_apply(const stencil *s, const lattice_field *field,
                                                    int part, int shift, spinor *sum) {
    const vector *in = block_of(field, part, 0);
    hop_in_time(s, 2 * LATTICE_T, in, part, shift, sum);
    hop_in_time(s, 2 * LATTICE_T + 1, in, part, shift, sum);
    UNROLL
    for (int direction = 0; direction < 2 * LATTICE_T; direction++)
        hop_in_space(s, direction, in, shift, sum);
}
