#include "core/lattice/multigrid/cycle.h"

// The smoother's, on the finest level and on the others.
enum { FIRST_SWEEPS = LATTICE_MAX_SWEEPS, LATER_SWEEPS = 3 };

// A better solve of a coarse level costs more than it saves.
static const double coarse_reduction = 0.25;

// NOLINTBEGIN(misc-no-recursion): once for each level.

void lattice_mark_level(const lattice_level *level) {
    static const char *const names[LATTICE_MAX_LEVELS] = {"level_1", "level_2", "level_3",
                                                          "level_4"};
    tb_mark(lattice_context_of(level), names[level->number]);
}

// Solves M x = b for a coarse level's own b and x: directly, or else roughly.
static tb_status solve_coarse(const lattice_level *level) {
    const lattice_coarse_level *c = &level->coarse;
    for (int parity = 0; parity < 2; parity++)
        TB_TRY(lattice_level_apply(level, &c->site_inverses[parity], 1, &c->b.on[parity],
                                   &c->b.on[parity]));
    TB_TRY(lattice_prepare_source(&level->system, &c->b, &c->rhs));
    if (level->shape.max_steps == 0)
        TB_TRY(lattice_level_apply(level, &c->inverse, 1, c->x.on, c->rhs.on));
    else
        TB_TRY(lattice_run_cycle(level, (lattice_cycle){&c->rhs, &c->x, coarse_reduction,
                                                        .max_steps = level->shape.max_steps,
                                                        .only_smooths = !level->next}));
    lattice_count_hops(level, 2);
    return lattice_reconstruct(&level->system, &c->b, &c->x);
}

// The inverse of S is the even corner of that of M, so only the even sites go down and come up.
static tb_status solve_on_next(const lattice_level *level, const lattice_vector *z,
                               const lattice_vector *v) {
    const lattice_level *next = level->next;
    const lattice_field *residual = v->on;
    TB_TRY(lattice_level_unscale(level, z->on, &residual));
    TB_TRY(lattice_level_restrict(level, &level->basis, LATTICE_WHOLE, residual, &next->coarse.b));
    lattice_mark_level(next);
    TB_TRY(solve_coarse(next));
    lattice_mark_level(level);
    return lattice_level_prolong(level, &level->basis, &next->coarse.x, z->on);
}

// Makes z of v, with S z near v.
static tb_status precondition(const lattice_level *level, bool only_smooths,
                              const lattice_vector *z, const lattice_vector *v) {
    TB_TRY(only_smooths
               ? lattice_level_mix(level, z->on, (lattice_series){v->on, 1, 0}, level->relaxations)
               : solve_on_next(level, z, v));
    lattice_product sweep = {.out = z, .in = z, .a = v, .relaxes = true};
    for (int i = only_smooths; i < level->sweeps; i++) {
        sweep.factor.value = level->relaxations[i];
        TB_TRY(lattice_level_multiply(level, sweep));
    }
    return TB_OK;
}

static bool is_done(const lattice_arnoldi *a, const lattice_cycle *cycle) {
    const double target = fmax(cycle->floor, cycle->reduction * cycle->reduction * a->norms[0]);
    return a->count == cycle->max_steps || !(a->norms[a->count] > target);
}

// Makes v_k of the series for the sources that go on.
static tb_status add_residual(const lattice_level *level, int k, lattice_series series,
                              lattice_terms factors[]) {
    const lattice_vector v = lattice_step_of(level, &level->residuals, k);
    if (!level->system.queue->active)
        return TB_OK;
    return lattice_level_combine(level, (lattice_combination){v.on, false, series, factors});
}

static tb_status start(const lattice_level *level, const lattice_cycle *cycle,
                       lattice_terms numbers[]) {
    lattice_queue *queue = level->system.queue;
    const lattice_series r = {cycle->r->on, 1, 0};
    TB_TRY(lattice_level_project(level, r, r.first, numbers));
    LATTICE_EACH_SOURCE (k, queue->active) {
        numbers[k][0] = lattice_arnoldi_start(&level->arnoldi[k], numbers[k][0].re);
        if (is_done(&level->arnoldi[k], cycle))
            queue->active &= ~lattice_only(k);
    }
    return add_residual(level, 0, r, numbers);
}

static tb_status take_step(const lattice_level *level, const lattice_cycle *cycle, int step,
                           lattice_terms numbers[]) {
    lattice_queue *queue = level->system.queue;
    const lattice_vector z = lattice_step_of(level, &level->directions, step),
                         v = lattice_step_of(level, &level->residuals, step),
                         w = lattice_step_of(level, &level->residuals, step + 1);
    const lattice_series so_far = lattice_steps_of(level, &level->residuals, step + 2);
    TB_TRY(precondition(level, cycle->only_smooths, &z, &v));
    TB_TRY(lattice_level_multiply(
        level,
        (lattice_product){.out = &w, .in = &z, .a = &v, .subtracts = true, .factor = lattice_one}));
    TB_TRY(lattice_level_project(level, so_far, w.on, numbers));
    LATTICE_EACH_SOURCE (k, queue->active)
        if (!lattice_arnoldi_step(&level->arnoldi[k], numbers[k]) ||
            is_done(&level->arnoldi[k], cycle))
            queue->active &= ~lattice_only(k);
    return add_residual(level, step + 1, so_far, numbers);
}

tb_status lattice_run_cycle(const lattice_level *level, lattice_cycle cycle) {
    lattice_queue *queue = level->system.queue;
    const lattice_sources all = queue->active;
    lattice_terms numbers[LATTICE_MAX_BATCH];
    int steps = 0;
    cycle.max_steps = (int)fmin(cycle.max_steps, level->shape.max_steps);
    TB_TRY(start(level, &cycle, numbers));
    for (; queue->active; steps++)
        TB_TRY(take_step(level, &cycle, steps, numbers));
    queue->active = all;
    LATTICE_EACH_SOURCE (k, all)
        lattice_arnoldi_solve(&level->arnoldi[k], cycle.added != 0 ? cycle.added : 1, numbers[k]);
    return lattice_level_combine(
        level, (lattice_combination){cycle.x->on, cycle.added != 0,
                                     lattice_steps_of(level, &level->directions, steps), numbers});
}

// NOLINTEND(misc-no-recursion)

// Where S is nearly 1 the residual soon vanishes, and the steps so far are enough.
tb_status lattice_tune_smoother(lattice_level *level) {
    const lattice_vector r = lattice_step_of(level, &level->residuals, 0),
                         image = lattice_step_of(level, &level->residuals, 1);
    const lattice_series both = lattice_steps_of(level, &level->residuals, 2);
    const int wanted = level->number == 0 ? FIRST_SWEEPS : LATER_SWEEPS;
    lattice_activate(level, 0, 1);
    TB_TRY(lattice_level_mix(level, r.on, (lattice_series){level->noise.on, 1, 0},
                             &lattice_one.value));
    double first_norm = 0;
    for (level->sweeps = 0; level->sweeps < wanted; level->sweeps++) {
        lattice_terms products;
        TB_TRY(lattice_level_multiply(level, (lattice_product){.out = &image, .in = &r}));
        TB_TRY(lattice_level_project(level, both, image.on, &products));
        first_norm = fmax(first_norm, products[1].re);
        if (products[1].re < 1e-8 * first_norm)
            break;
        const lattice_number factor =
            lattice_scaled(lattice_conjugate(products[0]), 1 / products[1].re);
        level->relaxations[level->sweeps] = factor;
        TB_TRY(lattice_level_mix(level, r.on, both,
                                 (lattice_number[]){{1, 0}, lattice_scaled(factor, -1)}));
    }
    return TB_OK;
}
