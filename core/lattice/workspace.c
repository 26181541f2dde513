// Sets a solver up: its two systems, and vectors that share memory wherever their lives allow.
#include "core/lattice/workspace.h"

// Hands out fields from one block. With no block, it only counts.
typedef struct {
    char *block;
    size_t bytes;
    int batch;
} arena;

static void place_field(arena *from, const lattice_layout *layout, int parity,
                        lattice_field *field) {
    *field = (lattice_field){.layout = layout,
                             .parity = parity,
                             .count = from->batch,
                             .data = from->block ? from->block + from->bytes : NULL};
    from->bytes += (lattice_field_bytes(field) + 255) / 256 * 256;
}

static void place_vector(const lattice_solver *s, arena *from, const lattice_layout *layout,
                         lattice_vector *vector) {
    for (int parity = 0; parity < s->outer.parities; parity++)
        place_field(from, layout, parity, &vector->on[parity]);
}

// The temporaries in double are only needed while the iterations are halted, so they lie over the
// vectors that do not outlive a halt. Under defect correction, that is all but r. In a batch
// some sources go on while others halt, so there they lie apart.
static void place_vectors(lattice_solver *s, arena *lasting, arena *halted, arena *running) {
    const lattice_layout *outer = &s->outer.op.layout, *inner = &s->inner.op.layout;
    const bool is_cg = s->options.method == LATTICE_CG;
    halted = halted->batch > 1 ? lasting : halted;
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
    if (!is_cg && s->options.fused && s->options.delta > 0)
        place_vector(s, lasting, inner, &s->r0_image);
    if (!is_cg || !s->options.fused)
        place_vector(s, running, inner, &s->t);
}

static void measure_vectors(lattice_solver *s, int batch, size_t *lasting_bytes,
                            size_t *shared_bytes) {
    arena lasting = {.batch = batch}, halted = lasting, running = lasting;
    place_vectors(s, &lasting, &halted, &running);
    *lasting_bytes = lasting.bytes;
    *shared_bytes = halted.bytes > running.bytes ? halted.bytes : running.bytes;
}

static tb_status allocate_vectors(lattice_solver *s, tb_pool *pool) {
    arena lasting = {.batch = s->queue.batch}, halted = lasting;
    size_t lasting_bytes, shared_bytes;
    measure_vectors(s, s->queue.batch, &lasting_bytes, &shared_bytes);
    TB_TRY(tb_pool_take(pool, 1, lasting_bytes, &lasting.block));
    TB_TRY(tb_pool_take(pool, 1, shared_bytes, &halted.block));
    arena running = halted;
    place_vectors(s, &lasting, &halted, &running);
    return TB_OK;
}

static double bytes_for(lattice_solver *s, const lattice_shape *shape, int batch) {
    size_t lasting_bytes, shared_bytes;
    measure_vectors(s, batch, &lasting_bytes, &shared_bytes);
    return (double)(lasting_bytes + shared_bytes) +
           lattice_multigrid_bytes(shape, s->inner.op.precision, batch);
}

// The fewest batches that fit in the free memory, with a fifth to spare, and all of one size.
// The sources and solutions are still to come, and on a CPU the caller's copies of them too.
// Multigrid's set-up gains from a batch even where there is one source.
static int choose_batch(lattice_solver *s, const lattice_shape *shape) {
    enum { SET_UP_BATCH = 4 };
    const int sources = s->options.sources,
              wanted = (int)fmax(sources, shape->count > 0 ? SET_UP_BATCH : 1);
    const double fields = s->queue.context->device == s->queue.context->host ? 10 : 4;
    const double room = 0.8 * s->inner.op.backend->free_bytes() -
                        fields * sources * (double)lattice_field_stride(&s->outer.op.layout);
    int most = lattice_is_split(s->queue.geometry) ? 1 : (int)fmin(wanted, LATTICE_MAX_BATCH);
    while (most > 1 && bytes_for(s, shape, most) > room)
        most--;
    const int batches = (wanted + most - 1) / most;
    return (wanted + batches - 1) / batches;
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
    lattice_shape shape = {0};
    if (options->method == LATTICE_MULTIGRID)
        TB_TRY(lattice_choose_shape(&gauge->geometry, options->shape, &shape));
    lattice_queue *queue = &solver->queue;
    queue->batch = choose_batch(solver, &shape);
    TB_TRY(allocate_vectors(solver, context->device));
    TB_TRY(tb_pool_take(context->device, queue->batch, sizeof *queue->scalars, &queue->scalars));
    TB_TRY(tb_pool_take(context->device, options->max_iterations + 1, sizeof *solver->history,
                        &solver->history));
    if (options->method == LATTICE_MULTIGRID)
        TB_TRY(lattice_multigrid_create(&solver->multigrid, &solver->inner, gauge, options->csw,
                                        &shape));
    return backend->passes->open(queue);
}
