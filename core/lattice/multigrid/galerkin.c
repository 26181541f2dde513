// With the same unit vector e at every coarse site, P e is one near-null vector in one chirality.
// The hop in one direction, restricted from that face of the aggregates, then gives a column of
// every link in that direction. P' M P e gives a column of A less kappa times all the links.
#include "core/lattice/multigrid/galerkin.h"

// One parity of D in, in the direction of a face; or of M in, for the whole.
static tb_status hop_for(const lattice_level *level, int face, const lattice_vector *in,
                         const lattice_field *out) {
    const lattice_system *system = &level->system;
    const lattice_field *clover = out->parity ? &level->odd_clover : system->clover;
    lattice_hop_pass pass = {.op = &system->op, .in = &in->on[1 - out->parity], .out = out};
    if (face == LATTICE_WHOLE) {
        pass.x = &in->on[out->parity];
        pass.clover = clover->data ? clover : NULL;
        pass.hop_factor = -system->kappa;
    } else {
        pass.left_out = ~(1u << face);
    }
    lattice_count_hops(level, 1);
    TB_TRY(system->op.backend->passes->hop(system->queue, &pass, lattice_publishing(0)));
    return lattice_level_unscale(level, out, &out);
}

// A batch of the columns of the link for a face, or of A.
static lattice_vector columns_of(const lattice_level *coarse, int face, int first) {
    return lattice_batch_from(coarse, &coarse->coarse.columns, face * coarse->shape.width + first);
}

// Both parities of a batch, in the room of two of GMRES's steps.
static lattice_vector borrow(const lattice_level *level, const lattice_vector *steps) {
    lattice_vector whole = lattice_step_of(level, steps, 0);
    whole.on[LATTICE_ODD] = lattice_step_of(level, steps, 1).on[LATTICE_EVEN];
    whole.on[LATTICE_ODD].parity = LATTICE_ODD;
    return whole;
}

static tb_status find_columns(const lattice_level *level, int first) {
    const lattice_level *next = level->next;
    const lattice_vector units = lattice_batch_from(next, &next->coarse.unit_columns, first),
                         in = borrow(level, &level->directions),
                         out = borrow(level, &level->residuals);
    lattice_terms factors;
    for (int parity = 0; parity < 2; parity++)
        TB_TRY(lattice_level_prolong(level, &level->basis, &units, &in.on[parity]));
    for (int face = 0; face <= LATTICE_WHOLE; face++) {
        const lattice_vector columns = columns_of(next, face, first);
        for (int parity = 0; parity < 2; parity++) {
            TB_TRY(hop_for(level, face, &in, &out.on[parity]));
            TB_TRY(lattice_level_restrict(level, &level->basis, face, &out.on[parity], &columns));
        }
        factors[face] = lattice_complex(face == LATTICE_WHOLE ? 1 : level->system.kappa, 0);
    }
    const lattice_vector all = columns_of(next, 0, first),
                         a = columns_of(next, LATTICE_WHOLE, first);
    for (int parity = 0; parity < 2; parity++)
        TB_TRY(lattice_level_mix(
            next, &a.on[parity],
            (lattice_series){&all.on[parity], LATTICE_WHOLE + 1, next->shape.width}, factors));
    return TB_OK;
}

// The columns become a matrix's inverse, which is stored.
static tb_status invert(const lattice_level *level, const lattice_field *columns, int order,
                        const lattice_coarse_matrix *inverse) {
    const lattice_vector room = columns_of(level, LATTICE_WHOLE + 1, 0);
    level->tally->flops += 8.0 * order * order * (double)lattice_order_of(&level->shape);
    TB_TRY(lattice_kernels_of(level)->invert(lattice_context_of(level), columns, order, room.on));
    return lattice_kernels_of(level)->store(lattice_context_of(level), columns, inverse);
}

// A, its inverse, and the links times kappa A^-1.
static tb_status store_parity(const lattice_level *level, int parity, double kappa) {
    const lattice_coarse_level *c = &level->coarse;
    const lattice_vector a = columns_of(level, LATTICE_WHOLE, 0);
    const tb_context *context = lattice_context_of(level);
    const int width = level->shape.width, link_columns = LATTICE_NEIGHBOURS * width;
    TB_TRY(lattice_kernels_of(level)->store(context, &a.on[parity], &c->site_matrices[parity]));
    TB_TRY(invert(level, &a.on[parity], width, &c->site_inverses[parity]));
    for (int first = 0; first < link_columns; first += level->system.queue->batch) {
        const lattice_vector links = columns_of(level, 0, first);
        lattice_activate(level, first, link_columns);
        TB_TRY(lattice_level_apply(level, &c->site_inverses[parity], kappa, &links.on[parity],
                                   &links.on[parity]));
    }
    return lattice_kernels_of(level)->store(context, &c->columns.on[parity], &c->links[parity]);
}

static tb_status invert_system(const lattice_level *level) {
    const lattice_coarse_level *c = &level->coarse;
    const int order = c->dense_columns.on->count;
    for (int first = 0; first < order; first += level->system.queue->batch) {
        const lattice_vector in = lattice_batch_from(level, &c->dense_units, first),
                             out = lattice_batch_from(level, &c->dense_columns, first);
        lattice_activate(level, first, order);
        TB_TRY(lattice_level_multiply(level, (lattice_product){.out = &out, .in = &in}));
    }
    return invert(level, c->dense_columns.on, order, &c->inverse);
}

tb_status lattice_find_coarse_matrix(const lattice_level *level) {
    const lattice_level *next = level->next;
    for (int first = 0; first < next->shape.width; first += level->system.queue->batch) {
        lattice_activate(level, first, next->shape.width);
        TB_TRY(find_columns(level, first));
    }
    for (int parity = 0; parity < 2; parity++)
        TB_TRY(store_parity(next, parity, level->system.kappa));
    return next->shape.max_steps == 0 ? invert_system(next) : TB_OK;
}
