#include "core/markov/operators.h"

#include <float.h>
#include <math.h>

#include "core/markov/graph.h"
#include "core/markov/transient.h"
#include "core/markov/unbounded.h"

static const double above_zero = MARKOV_ABOVE_ZERO, below_one = MARKOV_BELOW_ONE;

// Poisson tails are first cut for values down to this size, and if need be for any.
static const double small_value = 1e-16, least_tail = 1e-300;

typedef struct {
    markov_solver *solver;
    const markov_operator *asked;
    const markov_chain *chain;
    dd_forest *forest;
    double tail;
} checker;

// `value` in a set, and `rest` elsewhere.
static dd with_value(const checker *c, dd set, double value, dd rest) {
    return dd_choose(c->forest, set, dd_constant(c->forest, value), rest);
}

static tb_status start_between(checker *c, dd unknown, double lower, double upper, dd known,
                               markov_bounds *bounds) {
    unknown = dd_and(c->forest, bounds->set, unknown);
    known = dd_and(c->forest, bounds->set, known);
    return markov_bounds_start(c->solver, c->chain, with_value(c, unknown, lower, known),
                               with_value(c, unknown, upper, known), bounds);
}

// Only what can be reached from the states asked about has a bearing on them. Where the initial
// states reach all others, a set that no step enters needs no search from them.
static dd relevant(const checker *c, dd unknown, const markov_bounds *bounds) {
    dd_forest *f = c->forest;
    if (c->chain->all_reached && dd_unless(f, c->chain->initial, bounds->set) == DD_ZERO &&
        !markov_is_entered(c->chain, unknown))
        return unknown;
    const dd steps = dd_and(f, unknown, dd_support(f, c->chain->matrix));
    return dd_and(f, unknown, dd_closure(f, bounds->set, steps, DD_FORWARD));
}

static dd flow_into(const checker *c, dd values) {
    return dd_multiply(c->forest, c->chain->matrix, values);
}

static bool has_extreme_bound(const markov_query *query) {
    return query && query->relation != MARKOV_UNBOUNDED &&
           (query->threshold == 0 || query->threshold == 1);
}

// An until fails for certain where its own probability is 0.
static markov_partition as_asked(const checker *c, markov_partition part) {
    if (c->asked->query.is_negated)
        part.certain =
            dd_unless(c->forest, c->chain->states, dd_or(c->forest, part.unknown, part.certain));
    return part;
}

// The chance of being in `unknown` at that time, or of having left it for `lost`.
static tb_status check_failing_in_time(checker *c, dd unknown, dd lost, double time,
                                       markov_bounds *bounds) {
    dd_forest *f = c->forest;
    markov_chain stopped = *c->chain;
    lost = dd_and(f, lost, dd_image(f, unknown, stopped.matrix, DD_FORWARD));
    stopped.matrix =
        dd_choose(f, unknown, stopped.matrix, dd_and(f, lost, dd_identity(f, 0, f->bits)));
    const dd set = dd_or(f, unknown, lost);
    const markov_horizon horizon = {set, time, false, c->tail, set, NULL};
    return markov_solve_transient(c->solver, &stopped, &horizon, bounds);
}

// hold U<=time target. Its failure is found for itself, since 1 - P would lose small values.
static tb_status check_until(checker *c, double time, markov_bounds *bounds) {
    const markov_operator *p = c->asked;
    dd_forest *f = c->forest;
    if (isinf(time)) {
        const markov_partition part =
            as_asked(c, markov_partition_until(c->chain, p->hold, p->target));
        TB_TRY(start_between(c, part.unknown, above_zero, below_one, part.certain, bounds));
        const dd set = relevant(c, part.unknown, bounds);
        const dd flow = dd_multiply(f, markov_leaving(c->chain, set), part.certain);
        return markov_solve_absorbing(c->solver, c->chain, set, flow, 1, bounds);
    }
    const dd unknown =
        time > 0 ? dd_unless(f, markov_reaching(c->chain, p->hold, p->target), p->target) : DD_ZERO;
    const bool by_steps = !c->chain->continuous && has_extreme_bound(bounds->query);
    const bool strict = by_steps || c->chain->continuous;
    const markov_partition ever = as_asked(c, (markov_partition){unknown, p->target});
    const markov_partition part =
        by_steps ? as_asked(c, markov_partition_steps(c->chain, p->hold, p->target, time)) : ever;
    TB_TRY(start_between(c, part.unknown, strict ? above_zero : 0, strict ? below_one : 1,
                         part.certain, bounds));
    if (p->query.is_negated)
        return check_failing_in_time(c, relevant(c, unknown, bounds), ever.certain, time, bounds);
    const markov_horizon horizon = {relevant(c, unknown, bounds), time, true, c->tail,
                                    flow_into(c, p->target),      NULL};
    return markov_solve_transient(c->solver, c->chain, &horizon, bounds);
}

// The states from which a wait in `hold` may end in `goal`. A DTMC may leave `hold` with the very
// step that ends the wait.
static dd hopeful_after_wait(const checker *c, dd goal) {
    const dd hold = c->asked->hold;
    return c->chain->continuous ? markov_reaching(c->chain, hold, dd_and(c->forest, hold, goal))
                                : markov_reaching(c->chain, hold, goal);
}

// Stays in `hold` until `from`, and goes on from there as above. The value is 0 outside the set.
static tb_status check_after_wait(checker *c, dd set, markov_bounds *bounds) {
    const markov_query *query = &c->asked->query;
    markov_chain waiting = *c->chain;
    waiting.matrix = dd_and(c->forest, c->asked->hold, waiting.matrix);
    markov_bounds later = {.set = set, .epsilon = bounds->epsilon / 2};
    TB_TRY(check_until(c, query->to - query->from, &later));
    const markov_horizon horizon = {set, query->from, false, c->tail, DD_ZERO, &later};
    return markov_solve_transient(c->solver, &waiting, &horizon, bounds);
}

// A delayed until fails by leaving `hold` too soon, or else after the wait. `sure` is where it then
// cannot fail.
static tb_status check_delayed_failure(checker *c, dd sure, markov_bounds *bounds) {
    const dd all = c->chain->states, set = hopeful_after_wait(c, dd_unless(c->forest, all, sure));
    const markov_operator leaves = {{MARKOV_UNTIL, .is_probability = true},
                                    all,
                                    dd_unless(c->forest, all, c->asked->hold),
                                    DD_ZERO};
    checker leaving = *c;
    leaving.asked = &leaves;
    markov_bounds early = {bounds->set, .epsilon = bounds->epsilon / 2}, late = early;
    TB_TRY(check_until(&leaving, c->asked->query.from - !c->chain->continuous, &early));
    TB_TRY(start_between(c, set, 0, 1, DD_ZERO, &late));
    TB_TRY(check_after_wait(c, set, &late));
    for (int64_t i = 0; i < bounds->count; i++) {
        const double lower = (early.lower[i] + late.lower[i]) * (1 - DBL_EPSILON);
        const double upper = (early.upper[i] + late.upper[i]) * (1 + DBL_EPSILON);
        bounds->lower[i] = markov_greater(bounds->lower[i], lower);
        bounds->upper[i] = markov_lesser(bounds->upper[i], upper);
    }
    return TB_OK;
}

// hold U[from, to] target
static tb_status check_delayed_until(checker *c, markov_bounds *bounds) {
    const markov_operator *p = c->asked;
    dd_forest *f = c->forest;
    const bool continuous = c->chain->continuous;
    const double rest = p->query.to - p->query.from;
    const dd set =
        hopeful_after_wait(c, rest > 0 ? markov_reaching(c->chain, p->hold, p->target) : p->target);
    const dd sure =
        isinf(rest) ? markov_partition_until(c->chain, p->hold, p->target).certain : p->target;
    const dd risky = markov_reaching(c->chain, c->chain->states,
                                     dd_unless(f, c->chain->states, dd_and(f, p->hold, sure)));
    const markov_partition part =
        as_asked(c, (markov_partition){dd_and(f, set, risky), dd_unless(f, set, risky)});
    TB_TRY(start_between(c, part.unknown, continuous ? above_zero : 0, continuous ? below_one : 1,
                         part.certain, bounds));
    if (markov_is_settled(bounds))
        return TB_OK;
    return p->query.is_negated ? check_delayed_failure(c, sure, bounds)
                               : check_after_wait(c, set, bounds);
}

static tb_status check_next(checker *c, markov_bounds *bounds) {
    dd_forest *f = c->forest;
    const dd in = flow_into(c, c->asked->target);
    const dd out = flow_into(c, dd_unless(f, c->chain->states, c->asked->target));
    const dd share = dd_apply(f, DD_DIVIDE, in, dd_apply(f, DD_PLUS, in, out));
    const dd mixed = dd_and(f, dd_support(f, in), dd_support(f, out));
    const double rounding = (f->bits + 2) * DBL_EPSILON;
    const dd lower = dd_apply(f, DD_TIMES, share, with_value(c, mixed, 1 - rounding, DD_ONE));
    const dd upper = dd_apply(f, DD_TIMES, share, with_value(c, mixed, 1 + rounding, DD_ONE));
    const dd capped = dd_apply(f, DD_MINIMUM, upper, with_value(c, mixed, below_one, DD_ONE));
    return markov_bounds_start(
        c->solver, c->chain,
        dd_apply(f, DD_MAXIMUM, lower, with_value(c, mixed, above_zero, DD_ZERO)),
        dd_apply(f, DD_MAXIMUM, capped, with_value(c, mixed, 2 * above_zero, DD_ZERO)), bounds);
}

static tb_status check_reward_until(checker *c, markov_bounds *bounds) {
    const markov_operator *p = c->asked;
    const markov_partition part = markov_partition_reward(c->chain, p->reward, p->target);
    TB_TRY(start_between(c, part.unknown, above_zero, INFINITY,
                         with_value(c, part.certain, INFINITY, DD_ZERO), bounds));
    return markov_solve_absorbing(c->solver, c->chain, relevant(c, part.unknown, bounds), p->reward,
                                  INFINITY, bounds);
}

static tb_status check_timed_reward(checker *c, markov_bounds *bounds) {
    const markov_operator *p = c->asked;
    const bool cumulative = p->query.question == MARKOV_CUMULATIVE;
    const double time = p->query.to;
    if (time == 0)
        return start_between(c, DD_ZERO, 0, 0, cumulative ? DD_ZERO : p->reward, bounds);
    const dd earning =
        markov_reaching(c->chain, c->chain->states, dd_support(c->forest, p->reward));
    double range[2];
    dd_range(c->forest, p->reward, c->chain->states, range);
    const double ceiling = range[1] * (cumulative ? time * (1 + DBL_EPSILON) : 1);
    TB_TRY(start_between(c, earning, c->chain->continuous ? above_zero : 0,
                         fmax(ceiling, 2 * above_zero), DD_ZERO, bounds));
    const markov_horizon horizon = {
        relevant(c, earning, bounds), time, cumulative, c->tail, p->reward, NULL};
    return markov_solve_transient(c->solver, c->chain, &horizon, bounds);
}

// The bottom components that can be reached, and in each the two ends of its average's interval.
typedef struct {
    dd states, ends[2];
    int count; // Absorbing states count as two, since their rewards may differ.
} bottoms;

static tb_status average_component(checker *c, dd component, markov_bounds own, bottoms *found) {
    double range[2];
    dd_range(c->forest, c->asked->reward, component, range);
    if (range[0] < range[1]) {
        range[0] = fmax(range[0], above_zero);
        range[1] = c->asked->query.is_probability ? below_one : range[1];
    }
    own.set = dd_first(c->forest, component);
    TB_TRY(start_between(c, own.set, range[0], range[1], DD_ZERO, &own));
    TB_TRY(markov_solve_long_run(c->solver, c->chain, component, c->asked->reward, &own));
    found->states = dd_or(c->forest, found->states, component);
    found->ends[0] = with_value(c, component, own.lower[0], found->ends[0]);
    found->ends[1] = with_value(c, component, own.upper[0], found->ends[1]);
    found->count++;
    return TB_OK;
}

// The components are independent, so their iterations count as if they ran side by side.
static tb_status average_bottoms(checker *c, dd states, const markov_bounds *bounds,
                                 bottoms *found) {
    dd_forest *f = c->forest;
    const dd absorbing =
        dd_unless(f, states, dd_image(f, DD_ONE, markov_moves(c->chain), DD_BACKWARD));
    const dd rewards = dd_and(f, absorbing, c->asked->reward);
    *found = (bottoms){absorbing, {rewards, rewards}, absorbing == DD_ZERO ? 0 : 2};
    int64_t *iterations = &c->solver->tally.iterations, longest = *iterations;
    const int64_t before = *iterations;
    dd candidates = dd_unless(f, states, markov_reaching(c->chain, states, absorbing));
    for (dd component; (component = markov_next_component(c->chain, &candidates)) != DD_ZERO;) {
        const bool alone = found->count == 0 && candidates == DD_ZERO;
        *iterations = before;
        TB_TRY(average_component(c, component,
                                 alone ? *bounds : (markov_bounds){.epsilon = bounds->epsilon / 2},
                                 found));
        longest = *iterations > longest ? *iterations : longest;
        dd_tidy(f, (dd[]){states, candidates, found->states, found->ends[0], found->ends[1]}, 5);
    }
    *iterations = longest;
    return TB_OK;
}

// The mean of the components' averages, weighted by the chances of ending in them.
static tb_status check_long_run(checker *c, markov_bounds *bounds) {
    dd_forest *f = c->forest;
    const bool is_probability = c->asked->query.is_probability;
    const dd states = relevant(c, c->chain->states, bounds);
    bottoms found;
    double lowers[2], uppers[2];
    TB_TRY(average_bottoms(c, states, bounds, &found));
    dd_range(f, found.ends[0], found.states, lowers);
    dd_range(f, found.ends[1], found.states, uppers);
    if (found.count == 1)
        return start_between(c, states, lowers[0], uppers[1], DD_ZERO, bounds);

    const dd passing = dd_unless(f, states, found.states);
    const dd earning = markov_reaching(c->chain, passing, dd_support(f, found.ends[1]));
    const dd partial = dd_and(f, found.states, dd_apply(f, DD_LESS, found.ends[0], DD_ONE));
    const dd sure = is_probability
                        ? dd_unless(f, passing, markov_reaching(c->chain, passing, partial))
                        : DD_ZERO;
    const dd unknown = dd_unless(f, dd_and(f, passing, earning), sure);
    const bool exact = found.ends[0] == found.ends[1];
    markov_bounds solved[2];
    for (int end = 0; end < 2 - exact; end++) {
        const dd known = with_value(c, sure, 1, found.ends[end]);
        solved[end] =
            exact ? *bounds : (markov_bounds){bounds->set, .epsilon = bounds->epsilon / 8};
        TB_TRY(start_between(c, unknown, fmax(lowers[0], above_zero),
                             is_probability ? fmin(uppers[1], below_one) : uppers[1], known,
                             &solved[end]));
        TB_TRY(markov_solve_absorbing(c->solver, c->chain, unknown, flow_into(c, known), uppers[1],
                                      &solved[end]));
    }
    markov_certificate_add(c->solver->certificate, f,
                           (markov_piece_of_proof){c->solver->slot, MARKOV_VALUE_ROW, found.states,
                                                   NULL, found.ends[1]});
    bounds->count = solved[0].count;
    bounds->lower = solved[0].lower;
    bounds->upper = solved[!exact].upper;
    return TB_OK;
}

static tb_status dispatch(checker *c, markov_bounds *bounds) {
    const markov_query *query = &c->asked->query;
    switch (query->question) {
    case MARKOV_LONG_RUN:
        return check_long_run(c, bounds);
    case MARKOV_UNTIL:
        return query->from > 0 ? check_delayed_until(c, bounds) : check_until(c, query->to, bounds);
    case MARKOV_NEXT:
        return check_next(c, bounds);
    case MARKOV_REWARD_UNTIL:
        return check_reward_until(c, bounds);
    default:
        return check_timed_reward(c, bounds);
    }
}

static bool has_time_bound(const markov_query *query) {
    return query->from > 0 || isfinite(query->to);
}

// The states in which a DTMC's until within a bound of steps may hold, or may fail.
static dd possible_within_steps(const checker *c, bool fails) {
    const markov_operator *p = c->asked;
    dd_forest *f = c->forest;
    const dd all = c->chain->states;
    const double from = p->query.from;
    const markov_partition part =
        isinf(p->query.to)
            ? markov_partition_until(c->chain, p->hold, p->target)
            : markov_partition_steps(c->chain, p->hold, p->target, p->query.to - from);
    const dd later = fails ? dd_unless(f, all, part.certain) : dd_or(f, part.unknown, part.certain);
    const dd after_wait = markov_reaching_exactly(c->chain, p->hold, later, from);
    if (!fails || from == 0)
        return after_wait;
    const markov_partition early =
        markov_partition_steps(c->chain, all, dd_unless(f, all, p->hold), from - 1);
    return dd_or(f, after_wait, dd_or(f, early.unknown, early.certain));
}

// The states in which a DTMC's value within a bound of steps is not zero.
static dd positive_within_steps(const checker *c) {
    const markov_operator *p = c->asked;
    const dd all = c->chain->states, earning = dd_support(c->forest, p->reward);
    if (p->query.question == MARKOV_UNTIL)
        return possible_within_steps(c, p->query.is_negated);
    if (p->query.question == MARKOV_INSTANT)
        return markov_reaching_exactly(c->chain, all, earning, p->query.to);
    const markov_partition part = markov_partition_steps(c->chain, all, earning, p->query.to - 1);
    return dd_or(c->forest, part.unknown, part.certain);
}

static bool is_capped(const checker *c) {
    return c->solver->tally.iterations == c->solver->settings.max_iterations;
}

// Following the graph step by step takes long, so it waits for an interval that reaches down to 0.
static tb_status tell_zeros_from_underflows(checker *c, markov_bounds *bounds) {
    bool is_in_doubt = false;
    for (int64_t i = 0; i < bounds->count; i++)
        is_in_doubt |= bounds->lower[i] == 0 && bounds->upper[i] > 0;
    if (!is_in_doubt || is_capped(c))
        return TB_OK;
    markov_bounds graph = {.set = bounds->set};
    TB_TRY(start_between(c, positive_within_steps(c), above_zero, INFINITY, DD_ZERO, &graph));
    for (int64_t i = 0; i < bounds->count; i++)
        if (bounds->lower[i] == 0 && bounds->upper[i] > 0) {
            bounds->lower[i] = graph.lower[i];
            bounds->upper[i] = fmin(bounds->upper[i], graph.upper[i]);
        }
    return TB_OK;
}

// The same at the other end, where it matters only to a bound of 1.
static tb_status tell_ones_from_rounding(checker *c, markov_bounds *bounds) {
    const markov_query *query = &c->asked->query;
    if (query->question != MARKOV_UNTIL || query->from == 0 || !has_extreme_bound(query) ||
        query->threshold == 0 || is_capped(c))
        return TB_OK;
    markov_bounds graph = {.set = bounds->set};
    TB_TRY(start_between(c, possible_within_steps(c, !query->is_negated), 0, below_one, DD_ONE,
                         &graph));
    for (int64_t i = 0; i < bounds->count; i++) {
        bounds->lower[i] = markov_greater(graph.lower[i], bounds->lower[i]);
        bounds->upper[i] = markov_lesser(graph.upper[i], bounds->upper[i]);
    }
    return TB_OK;
}

static bool is_worth_longer_tails(const checker *c, const markov_bounds *bounds) {
    return c->chain->continuous && has_time_bound(&c->asked->query) && !markov_is_settled(bounds) &&
           markov_summarise(bounds).least[0] < 1e6 * small_value &&
           c->solver->tally.iterations < c->solver->settings.max_iterations / 2;
}

tb_status markov_check_operator(markov_solver *solver, const markov_chain *chain,
                                const markov_operator *asked, markov_bounds *bounds) {
    checker c = {solver, asked, chain, chain->forest, bounds->epsilon * small_value};
    TB_TRY(dispatch(&c, bounds));
    if (is_worth_longer_tails(&c, bounds)) {
        c.tail = least_tail;
        TB_TRY(dispatch(&c, bounds));
    }
    if (chain->continuous || !has_time_bound(&asked->query))
        return TB_OK;
    TB_TRY(tell_zeros_from_underflows(&c, bounds));
    return tell_ones_from_rounding(&c, bounds);
}
