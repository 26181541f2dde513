// Sets a solver up: its two systems, and vectors that share memory wherever their lives allow.
#include "core/lattice/workspace.h"

// Hands out fields from one block. With no block, it only counts.
typedef struct {
    char *block;
    size_t bytes;
} arena;

static void place_field(arena *from, const lattice_layout *layout, int parity,
                        lattice_field *field) {
    *field = (lattice_field){.layout = layout,
                             .parity = parity,
                             .count = 1,
                             .data = from->block ? from->block + from->bytes : NULL};
    from->bytes += (lattice_field_stride(layout) + 255) / 256 * 256;
}

static void place_vector(const lattice_solver *s, arena *from, const lattice_layout *layout,
                         lattice_vector *vector) {
    for (int parity = 0; parity < s->outer.parities; parity++)
        place_field(from, layout, parity, &vector->on[parity]);
}

// The temporaries in double are only needed while the iterations are halted, so they lie over the
// vectors that do not outlive a halt. Under defect correction, that is all but r.
static void place_vectors(lattice_solver *s, arena *lasting, arena *halted, arena *running) {
    const lattice_layout *outer = &s->outer.op.layout, *inner = &s->inner.op.layout;
    const bool is_cg = s->options.method == LATTICE_CG;
    arena *directions = s->options.delta > 0 ? lasting : running;
    if (s->options.even_odd) {
        place_vector(s, lasting, outer, &s->rhs);
        place_field(halted, outer, LATTICE_ODD, &s->outer.between);
        place_field(running, inner, LATTICE_ODD, &s->inner.between);
    }
    place_vector(s, halted, outer, &s->residual);
    place_vector(s, lasting, inner, &s->r);
    place_vector(s, directions, inner, &s->p);
    place_vector(s, running, &s->wide_layout, &s->x);
    place_vector(s, running, inner, &s->v);
    place_vector(s, is_cg ? halted : directions, is_cg ? outer : inner,
                 is_cg ? &s->normal_residual : &s->r0);
    if (!is_cg || !s->options.fused)
        place_vector(s, running, inner, &s->t);
}

static tb_status allocate_vectors(lattice_solver *s, tb_pool *pool) {
    arena lasting = {0}, halted = {0}, running = {0};
    place_vectors(s, &lasting, &halted, &running);
    TB_TRY(tb_pool_take(pool, 1, lasting.bytes, &lasting.block));
    TB_TRY(tb_pool_take(pool, 1, halted.bytes > running.bytes ? halted.bytes : running.bytes,
                        &halted.block));
    place_vectors(s, &(arena){.block = lasting.block}, &(arena){.block = halted.block},
                  &(arena){.block = halted.block});
    return TB_OK;
}

// The true residual never takes 8 numbers, whose worst links lose too many digits.
static tb_status load_systems(lattice_solver *s, const lattice_backend *backend,
                              const lattice_gauge *gauge) {
    const lattice_solver_options *options = &s->options;
    s->inner = (lattice_system){.queue = &s->queue,
                                .op = options->inner,
                                .kappa = options->kappa,
                                .parities = options->even_odd ? 1 : 2,
                                .fused = options->fused};
    s->outer = s->inner;
    TB_TRY(lattice_system_load(&s->inner, backend, gauge, options->csw));
    if (s->inner.op.precision == TB_DOUBLE && s->inner.op.recon != 8) {
        s->outer = s->inner;
        return TB_OK;
    }
    s->outer.op.precision = TB_DOUBLE;
    s->outer.op.recon = s->inner.op.recon == 8 ? 12 : s->inner.op.recon;
    return lattice_system_load(&s->outer, backend, gauge, options->csw);
}

tb_status lattice_solver_create(lattice_solver *solver, const tb_context *context,
                                const lattice_backend *backend, const lattice_gauge *gauge,
                                const lattice_solver_options *options) {
    *solver = (lattice_solver){.options = *options,
                               .queue = {.context = context, .geometry = &gauge->geometry}};
    TB_TRY(load_systems(solver, backend, gauge));
    // The correction is the sum of many steps, which 16 bits would blur.
    solver->wide_layout = solver->inner.op.layout;
    if (solver->wide_layout.precision == TB_HALF) {
        solver->wide_layout.precision = TB_SINGLE;
        solver->wide_layout.chunk /= 2;
    }
    TB_TRY(allocate_vectors(solver, context->device));
    TB_TRY(tb_pool_take(context->device, 1, sizeof *solver->queue.scalars, &solver->queue.scalars));
    TB_TRY(tb_pool_take(context->device, options->max_iterations + 1, sizeof(double),
                        &solver->scalars.history));
    if (options->method == LATTICE_MULTIGRID)
        TB_TRY(lattice_multigrid_create(&solver->multigrid, &solver->inner, gauge, options->csw,
                                        options->shape));
    return backend->passes->open(&solver->queue);
}
