#include "core/lattice/solver.h"

#include "core/lattice/krylov.h"

// Another program's rounding will differ, so the solver aims a little under the tolerance, and the
// iterations a little under that, so that their last update is seldom followed by another.
static const double true_margin = 0.95, inner_margin = 0.9;

// The true residual may fail to fall in so many cycles that ended
// in a breakdown or a claim of success.
enum { MAX_IDLE_CYCLES = 8 };

typedef struct {
    lattice_solver *solver;
    const lattice_vector *rhs, *y;
    const lattice_vector *residual; // rhs - M y
    double norm, best_norm;         // Its squared norm, now and at its best.
    double first_norm;
    int idle_cycles;
    double inner_tolerance; // Not 0 while every halt ends in a restart.
} outer_loop;

static double squared(double x) {
    return x * x;
}

static double relative(double norm) {
    return sqrt(norm) / LATTICE_SOURCE_NORM;
}

static tb_status write_scalars(const lattice_solver *s) {
    return tb_device_memory(s->queue.context)
        ->copy(s->queue.scalars, &s->scalars, sizeof s->scalars);
}

static tb_status read_norm(const lattice_solver *s, double *norm) {
    lattice_scalars now;
    TB_TRY(lattice_read_scalars(s, &now));
    *norm = now.totals[LATTICE_OUT_OUT];
    return TB_OK;
}

static tb_status start_from_zero(outer_loop *loop) {
    loop->residual = loop->rhs;
    loop->norm = loop->best_norm = loop->first_norm;
    return lattice_add(&loop->solver->outer, loop->y, lattice_zero, lattice_zero, loop->y,
                       LATTICE_NEVER);
}

static tb_status begin(outer_loop *loop, const lattice_vector *b) {
    lattice_solver *s = loop->solver;
    s->scalars = (lattice_scalars){
        .factors = {[LATTICE_ONE] = {1, 0}},
        .best = INFINITY,
        .delta = squared(s->options.delta),
        .target = squared(inner_margin * s->options.tolerance * LATTICE_SOURCE_NORM),
        .ceiling = squared(1e8 * LATTICE_SOURCE_NORM),
        .history = s->scalars.history,
        .max_iterations = s->options.max_iterations,
    };
    TB_TRY(write_scalars(s));
    if (s->options.even_odd)
        TB_TRY(lattice_prepare_source(&s->outer, b, &s->rhs));
    loop->rhs = s->options.even_odd ? &s->rhs : b;
    TB_TRY(lattice_sum(&s->outer, loop->rhs, NULL, NULL, lattice_publishing(1 << LATTICE_OUT_OUT)));
    TB_TRY(read_norm(s, &loop->first_norm));
    TB_TRY(tb_device_memory(s->queue.context)
               ->copy(s->scalars.history, &loop->first_norm, sizeof(double)));
    return start_from_zero(loop);
}

// One iteration is always queued beyond the one that is awaited,
// so the device never waits for the host.
static tb_status run_until_halted(const outer_loop *loop, bool afresh) {
    lattice_solver *s = loop->solver;
    const lattice_krylov *method = &lattice_krylov_methods[s->options.method];
    TB_TRY(method->resume(s, loop->residual, afresh, &s->scalars.peak));
    TB_TRY(lattice_add(&s->inner, &s->x, lattice_zero, lattice_zero, &s->x, LATTICE_NEVER));
    s->scalars.residual = loop->norm;
    s->scalars.trusted = 1e3 * tb_unit_roundoff(s->inner.op.precision) * loop->norm;
    s->scalars.floor = squared(loop->inner_tolerance) * s->scalars.peak;
    s->scalars.stage = LATTICE_RUNNING;
    s->scalars.trouble = LATTICE_NO_TROUBLE;
    TB_TRY(write_scalars(s));
    bool halted = false;
    for (int queued = s->scalars.iterations; !halted; queued++) {
        TB_TRY(method->iterate(s));
        if (queued > s->scalars.iterations)
            TB_TRY(s->inner.op.backend->passes->await(&s->queue, queued, &halted));
    }
    return lattice_read_scalars(s, &s->scalars);
}

static bool is_multigrid(const lattice_solver *s) {
    return s->options.method == LATTICE_MULTIGRID;
}

// Multigrid restarts from the true residual before its own has lost its digits.
static double restart_tolerance(const lattice_solver *s) {
    static const double by_precision[] = {
        [TB_DOUBLE] = 1e-10, [TB_SINGLE] = 1e-5, [TB_HALF] = 1e-3};
    return is_multigrid(s) ? by_precision[s->inner.op.precision] : s->options.inner_tolerance;
}

static tb_status count_steps(lattice_solver *s, const lattice_steps *steps) {
    lattice_scalars *scalars = &s->scalars;
    double *history = scalars->history + scalars->iterations + 1;
    scalars->iterations += steps->count;
    scalars->trouble = steps->count == 0 ? LATTICE_BREAKDOWN : LATTICE_NO_TROUBLE;
    if (scalars->iterations == scalars->max_iterations)
        scalars->trouble = LATTICE_ITERATION_CAP;
    return tb_device_memory(s->queue.context)
        ->copy(history, steps->norms, (size_t)steps->count * sizeof *history);
}

// Its scalars are on the host.
static tb_status run_multigrid(const outer_loop *loop) {
    lattice_solver *s = loop->solver;
    const lattice_level *finest = s->multigrid.levels;
    lattice_steps steps;
    TB_TRY(lattice_add(&s->inner, &s->r, lattice_zero, lattice_one, loop->residual, LATTICE_NEVER));
    TB_TRY(lattice_take_steps(finest, s->r.on->data,
                              fmax(s->scalars.target, squared(loop->inner_tolerance) * loop->norm),
                              s->scalars.max_iterations - s->scalars.iterations, &steps));
    TB_TRY(lattice_add(&s->inner, &s->x, lattice_zero, lattice_zero, &s->x, LATTICE_NEVER));
    for (int k = 0; k < steps.count; k++) {
        lattice_vector direction = s->r;
        direction.on->data = lattice_vector_at(finest, finest->directions, k);
        TB_TRY(lattice_add(&s->inner, &s->x, lattice_one,
                           (lattice_factor){.value = steps.factors[k]}, &direction, LATTICE_NEVER));
    }
    tb_mark(s->queue.context, NULL);
    return count_steps(s, &steps);
}

// y += x, and the true residual.
static tb_status update(outer_loop *loop) {
    const lattice_solver *s = loop->solver;
    const lattice_product residual = {.out = &s->residual,
                                      .in = loop->y,
                                      .a = loop->rhs,
                                      .subtracts = true,
                                      .factor = lattice_one};
    TB_TRY(lattice_add(&s->outer, loop->y, lattice_one, lattice_one, &s->x, LATTICE_NEVER));
    TB_TRY(lattice_multiply(&s->outer, residual, lattice_publishing(1 << LATTICE_OUT_OUT)));
    loop->residual = &s->residual;
    return read_norm(s, &loop->norm);
}

static const char *advice_for(const outer_loop *loop) {
    const lattice_solver *s = loop->solver;
    if (relative(loop->norm) < 1e-13)
        return "double precision can do little better: raise --tol";
    if (is_multigrid(s))
        return "raise --max-iterations or --vectors, or try a smaller kappa";
    if (s->scalars.trouble == LATTICE_ITERATION_CAP)
        return "raise --max-iterations, or near the critical kappa try --solver multigrid";
    if (s->options.method == LATTICE_CG)
        return "the matrix may be nearly singular: try --solver multigrid, or a smaller kappa";
    return "kappa may be near or beyond the critical one: try --solver multigrid, --solver cg, or "
           "a smaller kappa";
}

static tb_status give_up(const outer_loop *loop, lattice_trouble trouble) {
    static const char *const methods[] = {"CG", "BiCGstab", "multigrid"};
    static const char *const events[] = {
        [LATTICE_BREAKDOWN] = "kept breaking down",
        [LATTICE_NOT_A_NUMBER] = "met a NaN",
        [LATTICE_DIVERGENCE] = "diverged",
        [LATTICE_STAGNATION] = "stagnated",
        [LATTICE_ITERATION_CAP] = "reached the iteration cap",
    };
    const lattice_solver *s = loop->solver;
    const tb_words reached = isnan(loop->norm)
                                 ? (tb_words){""}
                                 : tb_show(", at a true residual of %.2g", relative(loop->norm));
    return TB_FAIL(TB_NO_ANSWER, "%s %s after %d iterations%s; %s", methods[s->options.method],
                   events[trouble], s->scalars.iterations, reached.text, advice_for(loop));
}

// Where a few eigenvalues hold the whole source, as in a free field, BiCGstab's recurrence can run
// on rounding errors alone and never recover. Defect correction does not depend on it for long.
static tb_status fall_back(outer_loop *loop) {
    lattice_scalars *scalars = &loop->solver->scalars;
    loop->inner_tolerance = 1e-2;
    scalars->delta = 0;
    scalars->best = INFINITY;
    loop->best_norm = loop->norm;
    return loop->norm < loop->first_norm ? TB_OK : start_from_zero(loop);
}

// Whether a solve that has not converged should go on. A breakdown is met with a restart.
static tb_status assess(outer_loop *loop) {
    const lattice_scalars *scalars = &loop->solver->scalars;
    const lattice_trouble trouble = isnan(loop->norm) ? LATTICE_NOT_A_NUMBER : scalars->trouble;
    const bool can_fall_back = loop->solver->options.method == LATTICE_BICGSTAB &&
                               loop->inner_tolerance == 0 && scalars->iterations > 0 &&
                               scalars->iterations < scalars->max_iterations;
    if (trouble != LATTICE_NO_TROUBLE && trouble != LATTICE_BREAKDOWN)
        return can_fall_back ? fall_back(loop) : give_up(loop, trouble);
    if (loop->norm < (is_multigrid(loop->solver) ? 0.9 : 1) * loop->best_norm) {
        loop->best_norm = loop->norm;
        loop->idle_cycles = 0;
    } else if (trouble == LATTICE_BREAKDOWN || scalars->residual <= scalars->target ||
               loop->inner_tolerance > 0) {
        loop->idle_cycles++;
    }
    return loop->idle_cycles < MAX_IDLE_CYCLES
               ? TB_OK
               : give_up(loop, trouble == LATTICE_BREAKDOWN ? trouble : LATTICE_STAGNATION);
}

// Directions that belong to quite another residual do more harm than good.
static bool keeps_directions(const outer_loop *loop) {
    const lattice_scalars *scalars = &loop->solver->scalars;
    return loop->inner_tolerance == 0 && scalars->trouble == LATTICE_NO_TROUBLE &&
           loop->norm <= 100 * scalars->residual;
}

tb_status lattice_solve(lattice_solver *solver, const lattice_vector *b, const lattice_vector *x,
                        lattice_effort *effort) {
    outer_loop loop = {.solver = solver, .y = x, .inner_tolerance = restart_tolerance(solver)};
    TB_TRY(begin(&loop, b));
    for (bool first = true; !(relative(loop.norm) <= true_margin * solver->options.tolerance);
         first = false) {
        TB_TRY(assess(&loop));
        const bool afresh = first || !keeps_directions(&loop);
        effort->updates += !afresh;
        effort->restarts += afresh && !first;
        TB_TRY(is_multigrid(solver) ? run_multigrid(&loop) : run_until_halted(&loop, afresh));
        TB_TRY(update(&loop));
    }
    effort->iterations += solver->scalars.iterations;
    return solver->options.even_odd ? lattice_reconstruct(&solver->outer, b, x) : TB_OK;
}

tb_status lattice_record_history(const lattice_solver *solver) {
    enum { MAX_POINTS = 200 };
    const tb_context *context = solver->queue.context;
    const int last = solver->scalars.iterations, stride = last / MAX_POINTS + 1;
    tb_pool pool = {0};
    double *history = NULL;
    TB_TRY(tb_pool_take(&pool, last + 1, sizeof *history, &history));
    const tb_status status = tb_device_memory(context)->copy(history, solver->scalars.history,
                                                             (size_t)(last + 1) * sizeof *history);
    for (int i = 0; i <= last && status == TB_OK; i++)
        if (i % stride == 0 || i == last)
            tb_record(context, "residual", i, relative(history[i]));
    tb_pool_release(&pool);
    return status;
}
