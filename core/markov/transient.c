#include "core/markov/transient.h"

#include <math.h>

#include "core/markov/operations.h"
#include "core/markov/poisson.h"

// The value is the sum over k of weight(k) U^k v, where U is a step.
typedef struct {
    markov_poisson count; // Of the steps within the time. For a DTMC it is certain.
    bool cumulative;
    double unit;   // The mean time of a step.
    int64_t terms; // That are summed.
    double lost;   // At least the sum of the weights that are not.
} series;

static double weight_of(const series *s, int64_t k) {
    if (k < s->count.first)
        return s->cumulative ? s->unit : 0;
    return s->cumulative ? s->unit * s->count.beyond[k - s->count.first]
                         : s->count.exactly[k - s->count.first];
}

static tb_status plan_series(markov_stage *stage, markov_solver *solver, bool continuous,
                             const markov_horizon *horizon, series *s) {
    static double certain = 1, never = 0;
    const double mean = stage->system.rate * horizon->time;
    const double beyond_the_cap = 2 * (double)solver->settings.max_iterations + 1e4;
    *s = (series){.cumulative = horizon->cumulative, .unit = 1 / stage->system.rate};
    s->count = (markov_poisson){.exactly = &certain, .beyond = &never};
    s->count.first = s->count.last = (int64_t)fmin(mean, beyond_the_cap);
    if (continuous && mean < beyond_the_cap) {
        TB_TRY(markov_poisson_weights(mean, horizon->tail, &stage->system.host, &s->count));
        s->lost = 2 * horizon->tail * (s->cumulative ? s->unit * (double)(s->count.last + 2) : 1);
    }
    s->terms = s->count.last + !s->cumulative;
    return TB_OK;
}

// Leaves out the terms that the cap does not allow.
static series within_cap(markov_solver *solver, series s, double time) {
    const int64_t allowed = markov_take_iterations(solver, s.terms);
    if (allowed < s.count.first)
        s.lost += s.cumulative ? time - s.unit * (double)allowed : 1;
    for (int64_t k = allowed; allowed >= s.count.first && k < s.terms; k++)
        s.lost += weight_of(&s, k);
    s.terms = allowed;
    return s;
}

// Horner's rule, which needs no vector for the sum, over the last few terms before `end`.
static tb_status add_terms(markov_stage *stage, markov_solver *solver, const series *s, int64_t end,
                           const void *v, void *buffers[2]) {
    const int64_t steps = end < MARKOV_MAX_WEIGHTS ? end : MARKOV_MAX_WEIGHTS;
    markov_sweep sweep = stage->system.sweep;
    sweep.constant = s->cumulative || end > s->count.first ? v : NULL;
    markov_walk walk = markov_stage_plan_walk(stage, solver, sweep, steps, buffers);
    walk.is_weighted = true;
    for (int64_t k = 0; k < steps; k++)
        walk.weights[k] = weight_of(s, end - 1 - k);
    return markov_system_walk(&stage->system, &walk, 1);
}

// `largest` is v's greatest entry.
static tb_status sum_series(markov_stage *stage, markov_solver *solver, const series *s,
                            const void *v, double largest, const bool narrows[2],
                            markov_bounds *bounds) {
    markov_system *system = &stage->system;
    void *buffers[2];
    double *seen = NULL;
    TB_TRY(tb_pool_take(&system->host, stage->in_system.count, sizeof *seen, &seen));
    for (int i = 0; i < 2; i++)
        TB_TRY(markov_system_vector(system, NULL, &buffers[i]));
    for (int64_t end = s->terms; end > 0; end -= MARKOV_MAX_WEIGHTS)
        TB_TRY(add_terms(stage, solver, s, end, v, buffers));
    TB_TRY(markov_stage_read(stage, buffers[0], seen));
    const double rounding = markov_stage_rounding(stage, s->terms);
    const double lost = s->lost * largest;
    for (int64_t i = 0; i < stage->in_system.count; i++)
        markov_stage_narrow(stage, bounds, i, narrows[0] ? seen[i] * (1 - rounding) : 0,
                            narrows[1] ? (seen[i] + lost) * (1 + rounding) : INFINITY);
    return TB_OK;
}

static tb_status solve(markov_stage *stage, markov_solver *solver, const markov_chain *chain,
                       const markov_horizon *horizon, markov_bounds *bounds) {
    const markov_bounds *within = horizon->within;
    series whole;
    double range[2] = {0, 1};
    TB_TRY(plan_series(stage, solver, chain->continuous, horizon, &whole));
    if (!within)
        dd_range(chain->forest, horizon->reward, horizon->set, range);
    const bool exact = !within || memcmp(within->lower, within->upper,
                                         (size_t)within->count * sizeof(double)) == 0;
    for (int end = 0; end < 2 - exact; end++) {
        void *v = NULL;
        TB_TRY(within
                   ? markov_system_vector(&stage->system, end ? within->upper : within->lower, &v)
                   : markov_system_expand(&stage->system, chain, horizon->reward, &v));
        const series s = within_cap(solver, whole, horizon->time);
        stage->has_walked = false;
        TB_TRY(sum_series(stage, solver, &s, v, range[1], (bool[]){end == 0, end == 1 || exact},
                          bounds));
    }
    return TB_OK;
}

tb_status markov_solve_transient(markov_solver *solver, const markov_chain *chain,
                                 const markov_horizon *horizon, markov_bounds *bounds) {
    if (markov_is_settled(bounds) || dd_and(chain->forest, horizon->set, bounds->set) == DD_ZERO)
        return TB_OK;
    markov_stage stage;
    solver->tally.used |= MARKOV_USED_STEPS;
    tb_status status =
        markov_stage_open(&stage, solver, chain, horizon->set, MARKOV_STEP, bounds->set);
    if (status == TB_OK)
        status = solve(&stage, solver, chain, horizon, bounds);
    markov_stage_close(&stage, solver);
    return status;
}
