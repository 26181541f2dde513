#include "core/markov/jacobi.h"

#include <math.h>

#include "core/markov/operations.h"

// Iterations are queued in batches that grow with their count, so that looking at the result
// costs little and few are wasted.
enum { SMALLEST_BATCH = 8, LARGEST_BATCH = 256 };

static int64_t next_batch(markov_solver *solver, int64_t done) {
    const int64_t wanted = SMALLEST_BATCH + done / 16;
    return markov_take_iterations(solver, wanted < LARGEST_BATCH ? wanted : LARGEST_BATCH);
}

// An iterated vector: its two buffers, and the constant of its sweeps.
typedef struct {
    void *buffers[2], *constant;
} iterate;

static tb_status start(markov_stage *stage, const markov_chain *chain, dd first, dd b, iterate *x) {
    markov_system *system = &stage->system;
    *x = (iterate){0};
    TB_TRY(first == DD_ZERO ? markov_system_vector(system, NULL, &x->buffers[0])
                            : markov_system_expand(system, chain, first, &x->buffers[0]));
    TB_TRY(markov_system_vector(system, NULL, &x->buffers[1]));
    return b == DD_ZERO ? TB_OK : markov_system_constant(system, chain, b, &x->constant);
}

static tb_status advance(markov_stage *stage, markov_solver *solver, iterate both[2],
                         int64_t steps) {
    markov_walk walks[2];
    for (int i = 0; i < 2; i++) {
        markov_sweep sweep = stage->system.sweep;
        sweep.constant = both[i].constant;
        walks[i] = markov_stage_plan_walk(stage, solver, sweep, steps, both[i].buffers);
    }
    return markov_system_walk(&stage->system, walks, 2);
}

// Fills in the vectors of the quotients, and fetches its result.
static tb_status bound_quotients(const markov_stage *stage, markov_quotients how, const iterate *x,
                                 const iterate *y, double range[2]) {
    const markov_system *system = &stage->system;
    how.rows = system->sweep.rows;
    how.x = x->buffers[0];
    how.y = y->buffers[0];
    TB_TRY(
        system->method.backend->bound_quotients(&system->context, system->method.precision, &how));
    return tb_device_memory(&system->context)->copy(range, how.range, 2 * sizeof *range);
}

// After k steps from x = 0 and y = 1, the solution is x + y times a mean of the solution's own
// entries, and those lie between the least and the greatest of x / (1 - y).
static tb_status enclose_absorbing(markov_stage *stage, markov_solver *solver,
                                   const markov_chain *chain, dd b, double ceiling,
                                   markov_bounds *bounds) {
    iterate both[2];
    const iterate *x = &both[0], *y = &both[1];
    markov_quotients how = {.offset = 1, .sign = -1};
    const int64_t count = stage->in_system.count;
    double *seen = NULL, range[2];
    TB_TRY(start(stage, chain, DD_ZERO, b, &both[0]));
    TB_TRY(start(stage, chain, DD_ONE, DD_ZERO, &both[1]));
    TB_TRY(tb_pool_take(stage->system.context.device, 2, sizeof(double), &how.range));
    TB_TRY(tb_pool_take(&stage->system.host, 2 * count, sizeof *seen, &seen));
    for (int64_t done = 0, batch = 0; !markov_stage_is_done(stage, bounds, 8 * how.margin) &&
                                      (batch = next_batch(solver, done));) {
        TB_TRY(advance(stage, solver, both, batch));
        const double rounding = how.margin = markov_stage_rounding(stage, done += batch);
        TB_TRY(bound_quotients(stage, how, x, y, range));
        TB_TRY(markov_stage_read(stage, x->buffers[0], seen));
        TB_TRY(markov_stage_read(stage, y->buffers[0], seen + count));
        const double least = range[0] * (1 - rounding);
        const double most = fmin(ceiling, range[1] * (1 + rounding));
        for (int64_t i = 0; i < count; i++) {
            const double left = seen[count + i];
            markov_stage_narrow(stage, bounds, i, (seen[i] + left * least) * (1 - rounding),
                                (seen[i] + (left == 0 ? 0 : left * most)) * (1 + rounding));
        }
        markov_record_width(solver, bounds);
    }
    return TB_OK;
}

// The iteration keeps the sum of a vector weighted by the jump chain's steady state. So the
// average, that sum for reward / E over that for 1 / E, lies among the quotients of their entries.
// Entering them as the constant of a first sweep makes this hold for Gauss-Seidel too.
static tb_status enclose_long_run(markov_stage *stage, markov_solver *solver,
                                  const markov_chain *chain, dd reward, markov_bounds *bounds) {
    iterate both[2];
    markov_quotients how = {.sign = 1};
    double range[2], rounding = 0;
    TB_TRY(start(stage, chain, DD_ZERO, reward, &both[0]));
    TB_TRY(start(stage, chain, DD_ZERO, DD_ONE, &both[1]));
    TB_TRY(tb_pool_take(stage->system.context.device, 2, sizeof(double), &how.range));
    for (int64_t done = 0, batch = 0; !markov_stage_is_done(stage, bounds, 4 * rounding) &&
                                      (batch = next_batch(solver, done));) {
        TB_TRY(advance(stage, solver, both, 1));
        both[0].constant = both[1].constant = NULL;
        TB_TRY(advance(stage, solver, both, batch - 1));
        rounding = 2 * markov_stage_rounding(stage, done += batch);
        TB_TRY(bound_quotients(stage, how, &both[0], &both[1], range));
        markov_stage_narrow(stage, bounds, 0, range[0] * (1 - rounding), range[1] * (1 + rounding));
        markov_record_width(solver, bounds);
    }
    return TB_OK;
}

// Queues a batch, and finds how many of its sweeps ran before one moved little enough.
static tb_status run_batch(markov_stage *stage, markov_solver *solver, iterate *x, double *norms,
                           int64_t batch, int64_t *ran, bool *still) {
    const tb_memory *memory = tb_device_memory(&stage->system.context);
    double seen[LARGEST_BATCH + 2] = {INFINITY};
    markov_sweep sweep = stage->system.sweep;
    sweep.constant = x->constant;
    sweep.stop_at = solver->settings.epsilon;
    sweep.relative = solver->settings.stop == MARKOV_BY_RELATIVE_STEP;
    TB_TRY(memory->copy(norms, seen, sizeof seen));
    for (int i = 0; i < 3; i++)
        sweep.norms[i] = norms + i;
    const markov_walk walk = markov_stage_plan_walk(stage, solver, sweep, batch, x->buffers);
    TB_TRY(markov_system_walk(&stage->system, &walk, 1));
    TB_TRY(memory->copy(seen, norms, sizeof seen));
    for (*ran = 1; *ran < batch && !(seen[*ran] <= sweep.stop_at);)
        ++*ran;
    *still = seen[*ran] <= sweep.stop_at;
    tb_record(solver->context, "step", (double)(solver->tally.iterations - batch + *ran),
              seen[*ran]);
    return TB_OK;
}

// The usual stopping rule, which says nothing about the error.
static tb_status iterate_until_still(markov_stage *stage, markov_solver *solver, iterate *x) {
    double *norms = NULL;
    bool still = false;
    TB_TRY(tb_pool_take(stage->system.context.device, LARGEST_BATCH + 2, sizeof *norms, &norms));
    for (int64_t done = 0, batch = 0, ran = 0; !still && (batch = next_batch(solver, done));) {
        TB_TRY(run_batch(stage, solver, x, norms, batch, &ran, &still));
        solver->tally.iterations -= batch - ran;
        markov_stage_count(stage, solver, (double)(ran - batch), x->constant);
        if ((batch - ran) % 2)
            x->buffers[0] = x->buffers[1];
        done += ran;
    }
    solver->tally.cut_short |= !still;
    return TB_OK;
}

static tb_status estimate_absorbing(markov_stage *stage, markov_solver *solver,
                                    const markov_chain *chain, dd b, markov_bounds *bounds) {
    iterate x;
    double *seen = NULL;
    TB_TRY(start(stage, chain, DD_ZERO, b, &x));
    TB_TRY(iterate_until_still(stage, solver, &x));
    TB_TRY(tb_pool_take(&stage->system.host, stage->in_system.count, sizeof *seen, &seen));
    TB_TRY(markov_stage_read(stage, x.buffers[0], seen));
    for (int64_t i = 0; i < stage->in_bounds.count; i++)
        bounds->lower[stage->in_bounds.numbers[i]] = bounds->upper[stage->in_bounds.numbers[i]] =
            seen[i];
    return TB_OK;
}

// From the uniform distribution to the steady state, which is normalised at the end.
static tb_status estimate_long_run(markov_stage *stage, markov_solver *solver,
                                   const markov_chain *chain, dd reward, markov_bounds *bounds) {
    markov_system *system = &stage->system;
    const int64_t rows = system->sweep.rows;
    iterate x;
    markov_table rewards;
    double *shares = NULL;
    TB_TRY(start(stage, chain, dd_constant(chain->forest, 1 / (double)rows), DD_ZERO, &x));
    TB_TRY(iterate_until_still(stage, solver, &x));
    TB_TRY(tb_pool_take(&system->host, rows, sizeof *shares, &shares));
    TB_TRY(markov_system_read(system, x.buffers[0], 0, rows, shares));
    TB_TRY(markov_tabulate(chain->forest, reward, system->set, &system->host, &rewards));
    long double earned = 0, total = 0;
    for (int64_t i = 0; i < rows; i++) {
        earned += shares[i] * rewards.values[markov_class_at(&rewards, i)];
        total += shares[i];
    }
    bounds->lower[0] = bounds->upper[0] = (double)(earned / total);
    return TB_OK;
}

tb_status markov_iterate_absorbing(markov_stage *stage, markov_solver *solver,
                                   const markov_chain *chain, dd b, double ceiling,
                                   markov_bounds *bounds) {
    return solver->settings.stop == MARKOV_BY_INTERVAL
               ? enclose_absorbing(stage, solver, chain, b, ceiling, bounds)
               : estimate_absorbing(stage, solver, chain, b, bounds);
}

tb_status markov_iterate_long_run(markov_stage *stage, markov_solver *solver,
                                  const markov_chain *chain, dd reward, markov_bounds *bounds) {
    return solver->settings.stop == MARKOV_BY_INTERVAL
               ? enclose_long_run(stage, solver, chain, reward, bounds)
               : estimate_long_run(stage, solver, chain, reward, bounds);
}
