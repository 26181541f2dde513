#include "core/lattice/solver.h"

#include "core/lattice/krylov.h"

// Another program's rounding will differ, so the solver aims a little under the tolerance, and the
// iterations a little under that, so that their last update is seldom followed by another.
static const double true_margin = 0.95, inner_margin = 0.9;

// The true residual may fail to fall in so many cycles that ended
// in a breakdown or a claim of success.
enum { MAX_IDLE_CYCLES = 8 };

// How one source stands. Norms are those of rhs - M y, squared.
typedef struct {
    double norm, best_norm, first_norm;
    int idle_cycles;
    double inner_tolerance; // Not 0 while every halt ends in a restart.
} standing;

typedef struct {
    lattice_solver *solver;
    const lattice_vector *rhs, *y;
    int first, total;                 // The batch's place among all sources, and their number.
    lattice_sources unsolved, halted; // The host sees to those that have halted.
    lattice_sources at_zero;          // Whose residual is rhs itself.
    standing of[LATTICE_MAX_BATCH];
    lattice_effort *effort;
} outer_loop;

static double squared(double x) {
    return x * x;
}

static double relative(double norm) {
    return sqrt(norm) / LATTICE_SOURCE_NORM;
}

static bool is_multigrid(const lattice_solver *s) {
    return s->options.method == LATTICE_MULTIGRID;
}

static tb_status write_scalars(const lattice_solver *s) {
    return tb_device_memory(s->queue.context)
        ->copy(s->queue.scalars, s->scalars, (size_t)s->queue.batch * sizeof *s->scalars);
}

static tb_status write_history(const lattice_solver *s, const lattice_scalars *scalars, int first,
                               const double *norms, int count) {
    if (!scalars->history)
        return TB_OK;
    return tb_device_memory(s->queue.context)
        ->copy(scalars->history + first, norms, (size_t)count * sizeof *norms);
}

static tb_status read_norms(outer_loop *loop) {
    lattice_scalars now[LATTICE_MAX_BATCH];
    TB_TRY(lattice_read_scalars(loop->solver, now));
    LATTICE_EACH_SOURCE (k, loop->halted)
        loop->of[k].norm = now[k].totals[LATTICE_OUT_OUT];
    return TB_OK;
}

static tb_status start_from_zero(outer_loop *loop, lattice_sources sources) {
    LATTICE_EACH_SOURCE (k, sources)
        loop->of[k].norm = loop->of[k].best_norm = loop->of[k].first_norm;
    loop->at_zero |= sources;
    loop->solver->queue.active = sources;
    return lattice_add(&loop->solver->outer, loop->y, lattice_zero, lattice_zero, loop->y,
                       LATTICE_NEVER);
}

// Multigrid restarts from the true residual before its own has lost its digits.
static double restart_tolerance(const lattice_solver *s) {
    static const double by_precision[] = {
        [TB_DOUBLE] = 1e-10, [TB_SINGLE] = 1e-5, [TB_HALF] = 1e-3};
    return is_multigrid(s) ? by_precision[s->inner.op.precision] : s->options.inner_tolerance;
}

static tb_status begin(outer_loop *loop, const lattice_vector *b) {
    lattice_solver *s = loop->solver;
    LATTICE_EACH_SOURCE (k, loop->unsolved) {
        s->scalars[k] = (lattice_scalars){
            .factors = {[LATTICE_ONE] = {1, 0}},
            .best = INFINITY,
            .delta = squared(s->options.delta),
            .target = squared(inner_margin * s->options.tolerance * LATTICE_SOURCE_NORM),
            .ceiling = squared(1e8 * LATTICE_SOURCE_NORM),
            .history = loop->first + k == 0 ? s->history : NULL,
            .max_iterations = s->options.max_iterations,
        };
        loop->of[k] = (standing){.inner_tolerance = restart_tolerance(s)};
    }
    TB_TRY(write_scalars(s));
    s->queue.active = loop->unsolved;
    s->looking_ahead = s->r0_image.on->data ? loop->unsolved : 0;
    if (s->options.even_odd)
        TB_TRY(lattice_prepare_source(&s->outer, b, &s->rhs));
    loop->rhs = s->options.even_odd ? &s->rhs : b;
    TB_TRY(lattice_sum(&s->outer, loop->rhs, NULL, NULL, lattice_publishing(1 << LATTICE_OUT_OUT)));
    TB_TRY(read_norms(loop));
    LATTICE_EACH_SOURCE (k, loop->unsolved)
        loop->of[k].first_norm = loop->of[k].norm;
    TB_TRY(write_history(s, s->scalars, 0, &loop->of->norm, 1));
    return start_from_zero(loop, loop->unsolved);
}

// Makes the inner r of every halted source, and leaves those active.
static tb_status take_residuals(const outer_loop *loop, const lattice_krylov *method) {
    lattice_solver *s = loop->solver;
    s->queue.active = loop->halted & loop->at_zero;
    TB_TRY(method->take_residual(s, loop->rhs));
    s->queue.active = loop->halted & ~loop->at_zero;
    TB_TRY(method->take_residual(s, &s->residual));
    s->queue.active = loop->halted;
    return TB_OK;
}

static void set_going(const standing *source, tb_precision precision, lattice_scalars *scalars) {
    scalars->residual = source->norm;
    scalars->trusted = 1e3 * tb_unit_roundoff(precision) * source->norm;
    scalars->floor = squared(source->inner_tolerance) * scalars->peak;
    scalars->stage = LATTICE_RUNNING;
    scalars->trouble = LATTICE_NO_TROUBLE;
}

static tb_status resume(const outer_loop *loop, lattice_sources afresh) {
    lattice_solver *s = loop->solver;
    const lattice_krylov *method = &lattice_krylov_methods[s->options.method];
    TB_TRY(take_residuals(loop, method));
    TB_TRY(method->resume(s, afresh));
    TB_TRY(lattice_add(&s->inner, &s->x, lattice_zero, lattice_zero, &s->x, LATTICE_NEVER));
    LATTICE_EACH_SOURCE (k, loop->halted)
        set_going(&loop->of[k], s->inner.op.precision, &s->scalars[k]);
    LATTICE_EACH_SOURCE (k, loop->unsolved)
        s->scalars[k].laps = 0;
    TB_TRY(write_scalars(s));
    return method->prime ? method->prime(s) : TB_OK;
}

// Iterates until a quarter of the sources have halted. One iteration is always queued beyond the
// one that is awaited, so the device never waits for the host.
static tb_status run_until_halted(outer_loop *loop, lattice_sources afresh) {
    lattice_solver *s = loop->solver;
    const lattice_passes *passes = s->inner.op.backend->passes;
    const int most_left = 3 * lattice_source_count(loop->unsolved) / 4;
    TB_TRY(resume(loop, afresh));
    s->queue.active = loop->unsolved;
    for (int laps = 0; lattice_source_count(s->queue.active) > most_left; laps++) {
        TB_TRY(lattice_krylov_methods[s->options.method].iterate(s));
        TB_TRY(laps > 0 ? passes->await(&s->queue, laps) : TB_OK);
    }
    TB_TRY(passes->settle(&s->queue));
    loop->halted = loop->unsolved & ~s->queue.active;
    return lattice_read_scalars(s, s->scalars);
}

static tb_status count_steps(const lattice_solver *s, lattice_scalars *scalars,
                             const lattice_arnoldi *steps) {
    TB_TRY(write_history(s, scalars, scalars->iterations + 1, steps->norms + 1, steps->count));
    scalars->iterations += scalars->laps = steps->count;
    scalars->trouble = steps->count == 0 ? LATTICE_BREAKDOWN : LATTICE_NO_TROUBLE;
    if (scalars->iterations == scalars->max_iterations)
        scalars->trouble = LATTICE_ITERATION_CAP;
    return TB_OK;
}

// Its scalars are on the host, and it leaves the correction in p.
static tb_status run_multigrid(const outer_loop *loop) {
    lattice_solver *s = loop->solver;
    lattice_cycle cycle = {.r = &s->r,
                           .x = &s->p,
                           .reduction = restart_tolerance(s),
                           .floor = s->scalars->target,
                           .max_steps = s->options.max_iterations};
    LATTICE_EACH_SOURCE (k, loop->unsolved)
        cycle.max_steps =
            (int)fmin(cycle.max_steps, s->options.max_iterations - s->scalars[k].iterations);
    TB_TRY(take_residuals(loop, &lattice_krylov_methods[LATTICE_BICGSTAB]));
    TB_TRY(lattice_multigrid_cycle(&s->multigrid, cycle));
    LATTICE_EACH_SOURCE (k, loop->unsolved)
        TB_TRY(count_steps(s, &s->scalars[k], &s->multigrid.levels->arnoldi[k]));
    return TB_OK;
}

static void count_laps(const outer_loop *loop) {
    int most = 0;
    LATTICE_EACH_SOURCE (k, loop->unsolved) {
        const lattice_scalars *scalars = &loop->solver->scalars[k];
        most = scalars->laps > most ? scalars->laps : most;
        if (scalars->history)
            loop->solver->history_length = scalars->iterations;
    }
    loop->effort->batch_iterations += most;
}

// Adds the correction to y, and takes the true residual.
static tb_status update(outer_loop *loop) {
    lattice_solver *s = loop->solver;
    const lattice_product residual = {.out = &s->residual,
                                      .in = loop->y,
                                      .a = loop->rhs,
                                      .subtracts = true,
                                      .factor = lattice_one};
    s->queue.active = loop->halted;
    TB_TRY(lattice_add(&s->outer, loop->y, lattice_one, lattice_one,
                       is_multigrid(s) ? &s->p : &s->x, LATTICE_NEVER));
    TB_TRY(lattice_multiply(&s->outer, residual, lattice_publishing(1 << LATTICE_OUT_OUT)));
    loop->at_zero = 0;
    return read_norms(loop);
}

static const char *advice_for(const lattice_solver *s, const standing *source,
                              lattice_trouble trouble) {
    const bool is_capped = trouble == LATTICE_ITERATION_CAP;
    const char *multigrid = lattice_is_split(s->queue.geometry) ? "--solver multigrid on one rank"
                                                                : "--solver multigrid";
    if (relative(source->norm) < 1e-13)
        return "double precision can do little better: raise --tol";
    if (is_multigrid(s))
        return is_capped ? "raise --max-iterations or --vectors, or try a smaller kappa"
                         : "the matrix may be singular: raise --vectors, or try a smaller kappa";
    if (is_capped)
        return tb_sprintf("raise --max-iterations, or near the critical kappa try %s", multigrid);
    if (s->options.method == LATTICE_CG)
        return tb_sprintf("the matrix may be nearly singular: try a smaller kappa, or %s",
                          multigrid);
    return tb_sprintf(
        "kappa may be near or beyond the critical one: try a smaller kappa, --solver cg, or %s",
        multigrid);
}

static tb_status give_up(const outer_loop *loop, int k, lattice_trouble trouble) {
    static const char *const methods[] = {"CG", "BiCGstab", "multigrid"};
    static const char *const events[] = {
        [LATTICE_BREAKDOWN] = "kept breaking down",
        [LATTICE_NOT_A_NUMBER] = "met a NaN",
        [LATTICE_DIVERGENCE] = "diverged",
        [LATTICE_STAGNATION] = "stagnated",
        [LATTICE_ITERATION_CAP] = "reached the iteration cap",
    };
    const lattice_solver *s = loop->solver;
    const standing *source = &loop->of[k];
    tb_words which = {""}, reached = {""};
    if (loop->total > 1)
        which = tb_show("source %d of %d: ", loop->first + k + 1, loop->total);
    if (!isnan(source->norm))
        reached = tb_show(", at a true residual of %.2g", relative(source->norm));
    return TB_FAIL(TB_NO_ANSWER, "%s%s %s after %d iterations%s; %s", which.text,
                   methods[s->options.method], events[trouble], s->scalars[k].iterations,
                   reached.text, advice_for(s, source, trouble));
}

// Where a few eigenvalues hold the whole source, as in a free field, BiCGstab's recurrence can run
// on rounding errors alone and never recover. Defect correction does not depend on it for long.
static tb_status fall_back(outer_loop *loop, int k) {
    standing *source = &loop->of[k];
    source->inner_tolerance = 1e-2;
    loop->solver->scalars[k].delta = 0;
    loop->solver->scalars[k].best = INFINITY;
    source->best_norm = source->norm;
    return source->norm < source->first_norm ? TB_OK : start_from_zero(loop, lattice_only(k));
}

// Whether a source that has not converged should go on. A breakdown is met with a restart.
static tb_status assess(outer_loop *loop, int k) {
    standing *source = &loop->of[k];
    const lattice_scalars *scalars = &loop->solver->scalars[k];
    const lattice_trouble trouble = isnan(source->norm) ? LATTICE_NOT_A_NUMBER : scalars->trouble;
    const bool can_fall_back = loop->solver->options.method == LATTICE_BICGSTAB &&
                               source->inner_tolerance == 0 && scalars->iterations > 0 &&
                               scalars->iterations < scalars->max_iterations;
    if (trouble != LATTICE_NO_TROUBLE && trouble != LATTICE_BREAKDOWN)
        return can_fall_back ? fall_back(loop, k) : give_up(loop, k, trouble);
    if (source->norm < (is_multigrid(loop->solver) ? 0.9 : 1) * source->best_norm) {
        source->best_norm = source->norm;
        source->idle_cycles = 0;
    } else if (trouble == LATTICE_BREAKDOWN || scalars->residual <= scalars->target ||
               source->inner_tolerance > 0) {
        source->idle_cycles++;
    }
    return source->idle_cycles < MAX_IDLE_CYCLES
               ? TB_OK
               : give_up(loop, k, trouble == LATTICE_BREAKDOWN ? trouble : LATTICE_STAGNATION);
}

// Directions that belong to quite another residual do more harm than good.
static bool keeps_directions(const standing *source, const lattice_scalars *scalars) {
    return source->inner_tolerance == 0 && scalars->trouble == LATTICE_NO_TROUBLE &&
           source->norm <= 100 * scalars->residual;
}

// Drops the sources that have converged, and says which of the others start afresh.
static tb_status review(outer_loop *loop, bool is_first, lattice_sources *afresh) {
    *afresh = 0;
    LATTICE_EACH_SOURCE (k, loop->halted) {
        const standing *source = &loop->of[k];
        if (relative(source->norm) <= true_margin * loop->solver->options.tolerance) {
            loop->unsolved &= ~lattice_only(k);
            loop->halted &= ~lattice_only(k);
            loop->effort->iterations += loop->solver->scalars[k].iterations;
            continue;
        }
        TB_TRY(assess(loop, k));
        const bool goes_on = !is_first && keeps_directions(source, &loop->solver->scalars[k]);
        loop->effort->updates += goes_on;
        if (!goes_on && !is_first) {
            loop->effort->restarts++;
            loop->solver->looking_ahead &= ~lattice_only(k);
        }
        *afresh |= goes_on ? 0 : lattice_only(k);
    }
    return TB_OK;
}

static tb_status solve_batch(outer_loop *loop, const lattice_vector *b) {
    lattice_solver *s = loop->solver;
    const lattice_sources all = loop->unsolved;
    lattice_sources afresh = 0;
    loop->halted = all;
    TB_TRY(begin(loop, b));
    TB_TRY(review(loop, true, &afresh));
    while (loop->unsolved) {
        TB_TRY(is_multigrid(s) ? run_multigrid(loop) : run_until_halted(loop, afresh));
        count_laps(loop);
        TB_TRY(update(loop));
        TB_TRY(review(loop, false, &afresh));
    }
    s->queue.active = all;
    return s->options.even_odd ? lattice_reconstruct(&s->outer, b, loop->y) : TB_OK;
}

tb_status lattice_solve(lattice_solver *solver, const lattice_vector *b, const lattice_vector *x,
                        lattice_effort *effort) {
    const int total = b->on->count, batch = solver->queue.batch;
    solver->history_length = 0;
    for (int first = 0; first < total; first += batch) {
        const lattice_vector from = lattice_vector_parts(b, first, batch),
                             to = lattice_vector_parts(x, first, batch);
        outer_loop loop = {.solver = solver,
                           .y = &to,
                           .first = first,
                           .total = total,
                           .unsolved = lattice_first_sources(total - first, batch),
                           .effort = effort};
        TB_TRY(solve_batch(&loop, &from));
    }
    return TB_OK;
}

tb_status lattice_record_history(const lattice_solver *solver) {
    enum { MAX_POINTS = 200 };
    const tb_context *context = solver->queue.context;
    const int last = solver->history_length, stride = last / MAX_POINTS + 1;
    tb_pool pool = {0};
    double *history = NULL;
    TB_TRY(tb_pool_take(&pool, last + 1, sizeof *history, &history));
    const tb_status status = tb_device_memory(context)->copy(history, solver->history,
                                                             (size_t)(last + 1) * sizeof *history);
    for (int i = 0; i <= last && status == TB_OK; i++)
        if (i % stride == 0 || i == last)
            tb_record(context, "residual", i, relative(history[i]));
    tb_pool_release(&pool);
    return status;
}
