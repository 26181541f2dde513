#include "core/lattice/multigrid/multigrid.h"

#include "core/lattice/clover.h"
#include "core/lattice/multigrid/aggregates.h"
#include "core/lattice/multigrid/basis.h"
#include "core/lattice/multigrid/coarse.h"
#include "core/lattice/multigrid/galerkin.h"

static tb_status open_finest(lattice_level *level, const lattice_system *system,
                             const lattice_gauge *gauge, double csw) {
    level->system = *system;
    level->system.fused = true;
    if (csw == 0)
        return TB_OK;
    return lattice_clover_create(system->queue->context, gauge, &system->op.layout, LATTICE_ODD,
                                 system->kappa * csw, false, &level->odd_clover);
}

// For all but a level that is solved directly.
static tb_status open_cycle(lattice_level *level) {
    const int batch = level->system.queue->batch, steps = level->shape.max_steps;
    TB_TRY(lattice_level_take(level, 1, (steps + 1) * batch, &level->residuals));
    TB_TRY(lattice_level_take(level, 1, steps * batch, &level->directions));
    TB_TRY(tb_pool_take(lattice_context_of(level)->host, batch, sizeof *level->arnoldi,
                        &level->arnoldi));
    TB_TRY(lattice_level_take(level, 1, level->next ? level->shape.vectors : 1, &level->noise));
    return lattice_draw_noise(level);
}

// For all but the last level.
static tb_status open_transfers(lattice_level *level) {
    const lattice_multigrid_kernels *kernels = lattice_kernels_of(level);
    TB_TRY(lattice_level_take(level, 2, level->shape.vectors, &level->basis));
    TB_TRY(lattice_level_take(level, 2, level->shape.vectors, &level->spare_basis));
    if (kernels->room_bytes)
        TB_TRY(tb_pool_take(lattice_context_of(level)->device, 1,
                            kernels->room_bytes(level->basis.on), &level->room));
    return lattice_form_aggregates(level);
}

tb_status lattice_multigrid_create(lattice_multigrid *m, const lattice_system *system,
                                   const lattice_gauge *gauge, double csw,
                                   const lattice_shape *shape) {
    *m = (lattice_multigrid){.shape = *shape};
    for (int i = 0; i < shape->count; i++)
        m->levels[i] = (lattice_level){.shape = shape->levels[i],
                                       .number = i,
                                       .next = i + 1 < shape->count ? &m->levels[i + 1] : NULL,
                                       .tally = &m->work};
    for (lattice_level *level = m->levels; level; level = level->next) {
        TB_TRY(level->number > 0 ? lattice_open_coarse(level, system)
                                 : open_finest(level, system, gauge, csw));
        TB_TRY(level->shape.max_steps > 0 ? open_cycle(level) : TB_OK);
        TB_TRY(level->next ? open_transfers(level) : TB_OK);
    }
    return TB_OK;
}

// The passes read their stage and the factor 1 from the scalars.
static tb_status clear_scalars(const lattice_queue *queue) {
    lattice_scalars scalars[LATTICE_MAX_BATCH];
    for (int k = 0; k < queue->batch; k++)
        scalars[k] = (lattice_scalars){.factors = {[LATTICE_ONE] = {1, 0}}};
    return tb_device_memory(queue->context)
        ->copy(queue->scalars, scalars, (size_t)queue->batch * sizeof *scalars);
}

tb_status lattice_multigrid_set_up(lattice_multigrid *m) {
    const tb_context *context = lattice_context_of(m->levels);
    TB_TRY(clear_scalars(m->levels->system.queue));
    for (lattice_level *level = m->levels; level && level->shape.max_steps > 0;
         level = level->next) {
        tb_mark(context, "preconditioner_vectors");
        TB_TRY(lattice_tune_smoother(level));
        if (!level->next)
            break;
        TB_TRY(lattice_find_basis(level));
        tb_mark(context, "preconditioner_matrices");
        TB_TRY(lattice_find_coarse_matrix(level));
    }
    tb_mark(context, NULL);
    return TB_OK;
}

tb_status lattice_multigrid_cycle(const lattice_multigrid *m, lattice_cycle cycle) {
    lattice_mark_level(m->levels);
    TB_TRY(lattice_run_cycle(m->levels, cycle));
    tb_mark(lattice_context_of(m->levels), NULL);
    return TB_OK;
}

// In fields of one parity. A coarse matrix takes as much as `width` of them, and half in 16 bits.
static double fields_on(const lattice_level_shape *level, bool is_coarse, int batch) {
    const double own = (2 * level->max_steps + 1) * batch + 5 * level->vectors,
                 matrices = (2 * (LATTICE_WHOLE + 2) + LATTICE_NEIGHBOURS + 2) * level->width,
                 dense = level->max_steps == 0 ? 2.5 * (double)lattice_order_of(level) : 0;
    return own + (is_coarse ? 6 * batch + matrices + dense : 0);
}

double lattice_multigrid_bytes(const lattice_shape *shape, tb_precision precision, int batch) {
    double bytes = 0;
    for (int i = 0; i < shape->count; i++) {
        const lattice_level_shape *level = &shape->levels[i];
        const size_t site_bytes = i > 0 ? (size_t)level->width * sizeof(lattice_coefficient)
                                        : lattice_spinor_bytes(precision);
        bytes +=
            (double)level->geometry.sites / 2 * (double)site_bytes * fields_on(level, i > 0, batch);
    }
    return bytes;
}
