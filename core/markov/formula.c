#include "core/markov/formula.h"

#include <math.h>

#include "core/markov/intervals.h"
#include "core/markov/operators.h"

// NOLINTBEGIN(misc-no-recursion): a formula is a tree of few parts.

typedef struct {
    markov_solver *solver;
    const markov_chain *chain;
    const markov_formula *formula;
    double epsilon;
    bool have_converged;
} evaluator;

// An interval for each state of a set.
typedef struct {
    dd set;
    int64_t count;
    markov_interval *at;
} column;

static tb_status take_column(const evaluator *e, dd set, tb_pool *pool, column *c) {
    *c = (column){set, (int64_t)dd_count_states(e->chain->forest, set), NULL};
    return tb_pool_take(pool, c->count, sizeof *c->at, &c->at);
}

static tb_status fill(evaluator *e, int number, column c);

static tb_status evaluate(evaluator *e, int part, dd set, tb_pool *pool, column *c) {
    TB_TRY(take_column(e, set, pool, c));
    return fill(e, part, *c);
}

// The states in which a part is certainly true, and those in which it may be.
static tb_status find_sets(evaluator *e, int part, dd sets[2]) {
    dd_forest *f = e->chain->forest;
    sets[0] = sets[1] = e->formula->parts[part].diagram;
    if (e->formula->parts[part].kind == MARKOV_PART_VALUES)
        return TB_OK;
    tb_pool pool = {0};
    column truths;
    double *ends = NULL;
    tb_status status = evaluate(e, part, e->chain->states, &pool, &truths);
    if (status == TB_OK)
        status = tb_pool_take(&pool, truths.count, sizeof *ends, &ends);
    for (int end = 0; end < 2 && status == TB_OK; end++) {
        for (int64_t i = 0; i < truths.count; i++)
            ends[i] = end ? truths.at[i].upper : truths.at[i].lower;
        sets[end] = dd_keep(f, markov_subset(f, e->chain->states, ends));
    }
    tb_pool_release(&pool);
    return status;
}

static tb_status fill_values(const evaluator *e, const markov_part *part, tb_pool *pool, column c) {
    double *values = NULL;
    TB_TRY(markov_spell_out(e->chain->forest, part->diagram, c.set, pool, &values));
    for (int64_t i = 0; i < c.count; i++)
        c.at[i] = (markov_interval){values[i], values[i]};
    return TB_OK;
}

static markov_interval value_of(const markov_query *query, double lower, double upper) {
    if (query->relation == MARKOV_UNBOUNDED)
        return (markov_interval){lower == MARKOV_ABOVE_ZERO ? 0 : lower,
                                 upper == MARKOV_BELOW_ONE ? 1 : upper};
    const markov_truth truth = markov_compare(query, lower, upper);
    return (markov_interval){truth == MARKOV_TRUE, truth != MARKOV_FALSE};
}

// Every operator only rises, or only falls, as its sets grow. So where states are undecided, its
// values with none and with all of them enclose every outcome.
static tb_status fill_operator(evaluator *e, int number, column c) {
    const markov_part *part = &e->formula->parts[number];
    markov_solver *solver = e->solver;
    dd hold[2], target[2];
    markov_bounds solved[2];
    TB_TRY(find_sets(e, part->operands[0], hold));
    TB_TRY(find_sets(e, part->operands[1], target));
    const int cases = hold[0] == hold[1] && target[0] == target[1] ? 1 : 2;
    const bool is_share = part->query.is_probability && part->query.question == MARKOV_LONG_RUN;
    solver->slot = markov_slots_before(e->formula, number);
    for (int i = 0; i < cases; i++) {
        const markov_operator asked = {part->query, hold[i], target[i],
                                       is_share ? target[i] : part->diagram};
        solved[i] = (markov_bounds){c.set, .epsilon = e->epsilon, .query = &part->query};
        TB_TRY(markov_check_operator(solver, e->chain, &asked, &solved[i]));
        e->have_converged &= markov_is_settled(&solved[i]);
    }
    for (int64_t i = 0; i < c.count; i++)
        c.at[i] =
            value_of(&part->query, markov_lesser(solved[0].lower[i], solved[cases - 1].lower[i]),
                     markov_greater(solved[0].upper[i], solved[cases - 1].upper[i]));
    return TB_OK;
}

static tb_status fill_operation(evaluator *e, const markov_part *part, tb_pool *pool, column c) {
    const bool is_choice = part->kind == MARKOV_PART_CHOICE;
    column others[2];
    TB_TRY(fill(e, part->operands[0], c));
    for (int k = 0; k < 1 + is_choice; k++)
        TB_TRY(evaluate(e, part->operands[1 + k], c.set, pool, &others[k]));
    for (int64_t i = 0; i < c.count; i++)
        c.at[i] = is_choice ? markov_choose(c.at[i], others[0].at[i], others[1].at[i])
                            : markov_operate(part->operation, c.at[i], others[0].at[i]);
    return TB_OK;
}

static tb_status fill_extremes(const evaluator *e, bool greatest, dd passing,
                               markov_candidates candidates, tb_pool *pool, column c) {
    markov_interval *truths = NULL;
    markov_selection from, to;
    TB_TRY(tb_pool_take(pool, candidates.count, sizeof *truths, &truths));
    TB_TRY(markov_select(e->chain->forest, c.set, passing, pool, &from));
    TB_TRY(markov_select(e->chain->forest, passing, c.set, pool, &to));
    markov_find_extremes(greatest, candidates, truths);
    memset(c.at, 0, (size_t)c.count * sizeof *c.at);
    for (int64_t i = 0; i < from.count; i++)
        c.at[to.numbers[i]] = truths[from.numbers[i]];
    return TB_OK;
}

static tb_status fill_filter(evaluator *e, const markov_part *part, tb_pool *pool, column c) {
    dd_forest *f = e->chain->forest;
    dd passing[2];
    column values;
    double *is_sure = NULL;
    TB_TRY(find_sets(e, part->operands[1], passing));
    const char *fault = markov_filter_fault(part->reduction, dd_count_states(f, passing[0]),
                                            dd_count_states(f, passing[1]));
    if (fault)
        return TB_FAIL(TB_BAD_INPUT, "%s", fault);
    TB_TRY(evaluate(e, part->operands[0], passing[1], pool, &values));
    TB_TRY(markov_spell_out(f, passing[0], passing[1], pool, &is_sure));
    const markov_candidates candidates = {values.count, values.at, is_sure};
    if (part->reduction == MARKOV_ARGMIN || part->reduction == MARKOV_ARGMAX)
        return fill_extremes(e, part->reduction == MARKOV_ARGMAX, passing[1], candidates, pool, c);
    const markov_interval value = markov_reduce(part->reduction, candidates);
    for (int64_t i = 0; i < c.count; i++)
        c.at[i] = value;
    return TB_OK;
}

static tb_status fill(evaluator *e, int number, column c) {
    const markov_part *part = &e->formula->parts[number];
    tb_pool pool = {0};
    tb_status status = TB_OK;
    if (c.count == 0)
        return TB_OK;
    if (part->kind == MARKOV_PART_VALUES)
        status = fill_values(e, part, &pool, c);
    else if (part->kind == MARKOV_PART_OPERATOR)
        status = fill_operator(e, number, c);
    else if (part->kind == MARKOV_PART_FILTER)
        status = fill_filter(e, part, &pool, c);
    else
        status = fill_operation(e, part, &pool, c);
    tb_pool_release(&pool);
    return status;
}

// NOLINTEND(misc-no-recursion)

tb_status markov_evaluate_formula(markov_solver *solver, const markov_problem *problem,
                                  double epsilon, markov_bounds *bounds, bool *may_narrow) {
    evaluator e = {solver, &problem->chain, &problem->formula, epsilon, true};
    const double sweeps = solver->tally.sweeps;
    column values;
    TB_TRY(evaluate(&e, problem->formula.count - 1, bounds->set, &solver->pool, &values));
    for (int64_t i = 0; i < values.count; i++) {
        bounds->lower[i] = markov_greater(bounds->lower[i], values.at[i].lower);
        bounds->upper[i] = markov_lesser(bounds->upper[i], values.at[i].upper);
    }
    *may_narrow = e.have_converged && solver->tally.sweeps > sweeps &&
                  solver->settings.stop == MARKOV_BY_INTERVAL;
    return TB_OK;
}
