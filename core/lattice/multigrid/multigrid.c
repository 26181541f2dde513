#include "core/lattice/multigrid/multigrid.h"

#include "core/lattice/multigrid/aggregates.h"
#include "core/lattice/multigrid/basis.h"
#include "core/lattice/multigrid/galerkin.h"

enum { FINEST_DIRECTIONS = 16 };

static int directions_on(int number) {
    return number == 0 ? FINEST_DIRECTIONS : LATTICE_MAX_TERMS;
}

static tb_status take(const lattice_level *level, int count, char **vectors) {
    return tb_pool_take(level->context->device, count, level->stride, vectors);
}

static tb_status take_whole(const lattice_level *level, int count, lattice_halves *vectors) {
    TB_TRY(take(level, 2 * count, &vectors->on[LATTICE_EVEN]));
    vectors->on[LATTICE_ODD] = lattice_vector_at(level, vectors->on[LATTICE_EVEN], count);
    return TB_OK;
}

static tb_status take_vectors(lattice_level *level) {
    level->max_directions = directions_on(level->number);
    TB_TRY(take(level, level->max_directions, &level->directions));
    TB_TRY(take(level, level->max_directions, &level->images));
    TB_TRY(take(level, 1, &level->between));
    if (level->number > 0) {
        TB_TRY(take_whole(level, 1, &level->b));
        TB_TRY(take_whole(level, 1, &level->x));
        TB_TRY(take(level, 1, &level->residual));
    }
    if (!level->next)
        return TB_OK;
    TB_TRY(take(level, 2, &level->smoothed));
    TB_TRY(take_whole(level, level->shape.vectors, &level->basis));
    TB_TRY(take(level, level->shape.vectors, &level->noise));
    TB_TRY(lattice_form_aggregates(level));
    return lattice_draw_noise(level);
}

tb_status lattice_multigrid_create(lattice_multigrid *m, const lattice_system *system,
                                   const lattice_gauge *gauge, double csw,
                                   lattice_shape_wishes wishes) {
    *m = (lattice_multigrid){0};
    TB_TRY(lattice_choose_shape(&gauge->geometry, wishes, &m->shape));
    for (int i = 0; i < m->shape.count; i++)
        m->levels[i] = (lattice_level){.context = system->queue->context,
                                       .kernels = system->op.backend->multigrid,
                                       .shape = m->shape.levels[i],
                                       .number = i,
                                       .next = i + 1 < m->shape.count ? &m->levels[i + 1] : NULL,
                                       .tally = &m->work};
    for (lattice_level *level = m->levels; level; level = level->next) {
        TB_TRY(level->number ? lattice_open_coarse(level)
                             : lattice_open_finest(level, system, gauge, csw));
        TB_TRY(take_vectors(level));
    }
    return TB_OK;
}

tb_status lattice_multigrid_set_up(lattice_multigrid *m) {
    const lattice_queue *queue = m->levels->system->queue;
    const lattice_scalars scalars = {.factors = {[LATTICE_ONE] = {1, 0}}};
    TB_TRY(tb_device_memory(queue->context)->copy(queue->scalars, &scalars, sizeof scalars));
    for (const lattice_level *level = m->levels; level->next; level = level->next) {
        tb_mark(level->context, "preconditioner_vectors");
        TB_TRY(lattice_find_basis(level));
        tb_mark(level->context, "preconditioner_matrices");
        TB_TRY(lattice_find_coarse_matrix(level));
    }
    tb_mark(queue->context, NULL);
    return TB_OK;
}

double lattice_multigrid_bytes(const lattice_shape *shape, double spinor_bytes) {
    double bytes = 0;
    for (int i = 0; i < shape->count; i++) {
        const lattice_level_shape *level = &shape->levels[i];
        const double site = i ? level->width * (double)sizeof(lattice_coefficient) : spinor_bytes,
                     matrices = i ? (LATTICE_NEIGHBOURS + 1.5) * level->width : 0;
        bytes += (double)level->geometry.sites * site *
                 (directions_on(i) + 4 + 1.5 * level->vectors + matrices);
    }
    return bytes;
}
