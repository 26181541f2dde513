#include "core/markov/checker.h"

#include <math.h>

#include "core/markov/formula.h"
#include "core/markov/operators.h"

// A formula's operators are first solved to a quarter of epsilon. If a difference cancels or a
// nested bound is undecided, they are solved again, each time this much more narrowly.
static const double refinement = 1e-3, finest_epsilon = 1e-13;

static tb_status check_formula(markov_solver *solver, const markov_problem *problem,
                               markov_bounds *bounds) {
    TB_TRY(markov_bounds_start(solver, &problem->chain,
                               dd_constant(problem->chain.forest, -INFINITY),
                               dd_constant(problem->chain.forest, INFINITY), bounds));
    for (double epsilon = bounds->epsilon / 4;;
         epsilon = fmax(finest_epsilon, epsilon * refinement)) {
        bool may_narrow = false;
        markov_certificate_release(solver->certificate);
        TB_TRY(markov_evaluate_formula(solver, problem, epsilon, bounds, &may_narrow));
        if (markov_is_settled(bounds) || !may_narrow || epsilon <= finest_epsilon)
            return TB_OK;
    }
}

// Copies the intervals of a part of their states.
static tb_status take_part(markov_solver *solver, dd_forest *forest, const markov_bounds *all,
                           markov_bounds *part) {
    markov_selection chosen;
    TB_TRY(markov_select(forest, part->set, all->set, &solver->pool, &chosen));
    TB_TRY(tb_pool_take(&solver->pool, 2 * chosen.count, sizeof *part->lower, &part->lower));
    part->count = chosen.count;
    part->upper = part->lower + chosen.count;
    for (int64_t i = 0; i < chosen.count; i++) {
        part->lower[i] = all->lower[chosen.numbers[i]];
        part->upper[i] = all->upper[chosen.numbers[i]];
    }
    return TB_OK;
}

static tb_status check_and_print(markov_solver *solver, const markov_problem *p,
                                 markov_bounds *bounds) {
    dd_forest *f = p->chain.forest;
    markov_query each = p->query;
    each.filter = MARKOV_EACH;
    markov_bounds printed = {.set = p->printed};
    markov_bounds all = {dd_keep(f, dd_or(f, p->focus, p->printed)), .epsilon = bounds->epsilon,
                         .query = &each};
    TB_TRY(check_formula(solver, p, &all));
    solver->tally.cut_short |= !markov_is_settled(&all);
    TB_TRY(take_part(solver, f, &all, &printed));
    for (int64_t i = 0; solver->settings.printed && i < printed.count; i++) {
        solver->settings.printed[i][0] = printed.lower[i];
        solver->settings.printed[i][1] = printed.upper[i];
    }
    return take_part(solver, f, &all, bounds);
}

static tb_status narrow(markov_solver *solver, const markov_problem *p, markov_bounds *bounds) {
    const markov_operator whole = {p->query, p->hold, p->target, p->reward};
    if (p->printed != DD_ZERO)
        return check_and_print(solver, p, bounds);
    return p->formula.count > 0 ? check_formula(solver, p, bounds)
                                : markov_check_operator(solver, &p->chain, &whole, bounds);
}

static tb_status check(markov_solver *solver, const markov_problem *p, markov_result *result) {
    markov_bounds bounds = {
        .set = p->focus, .epsilon = solver->settings.epsilon, .query = &p->query};
    TB_TRY(narrow(solver, p, &bounds));
    TB_TRY(dd_status(p->chain.forest));
    const markov_summary summary = markov_summarise(&bounds);
    *result = (markov_result){summary.least[0] == MARKOV_ABOVE_ZERO ? 0 : summary.least[0],
                              summary.greatest[1], markov_decide(&bounds),
                              markov_is_settled(&bounds) && !solver->tally.cut_short &&
                                  !isnan(summary.greatest[1]),
                              solver->tally};
    return TB_OK;
}

tb_status markov_check(const tb_context *context, const markov_settings *settings,
                       const markov_problem *problem, markov_certificate *certificate,
                       markov_result *result) {
    markov_solver solver = {.context = context, .settings = *settings, .certificate = certificate};
    tb_mark(context, "graph");
    const tb_status status = check(&solver, problem, result);
    tb_mark(context, NULL);
    tb_pool_release(&solver.pool);
    return status;
}
