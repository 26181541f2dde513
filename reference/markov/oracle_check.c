// A whole property, part by part. Each part gets an interval in each state that is wanted of it.
#include <math.h>
#include <string.h>

#include "reference/markov/oracle_intervals.h"
#include "reference/markov/oracle_paths.h"

typedef markov_oracle_column column;

typedef struct {
    const markov_oracle_chain *chain;
    const markov_oracle_task *task;
    markov_oracle_graph graph;
} checker;

static tb_status take_column(const checker *c, tb_pool *pool, column *taken) {
    TB_TRY(tb_pool_take(pool, c->graph.n, sizeof(double), &taken->ends[0]));
    return tb_pool_take(pool, c->graph.n, sizeof(double), &taken->ends[1]);
}

static tb_status read_vector(const checker *c, int32_t node, tb_pool *pool, const double **vector) {
    return markov_oracle_read_vector(c->chain, node, c->graph.n, pool, (double **)vector);
}

static bool meets(const markov_oracle_query *query, double value) {
    const bool is_under = query->relation <= MARKOV_ORACLE_AT_MOST;
    if (value == query->threshold)
        return query->relation == MARKOV_ORACLE_AT_MOST ||
               query->relation == MARKOV_ORACLE_AT_LEAST;
    return (value < query->threshold) == is_under;
}

// Steps tell a 0 from a small value, but not a 1 from a value near it. So a bound of 1 is decided
// as the bound 0 of the opposite path.
static markov_oracle_query decidable(markov_oracle_query query) {
    static const markov_oracle_relation opposites[] = {
        [MARKOV_ORACLE_BELOW] = MARKOV_ORACLE_ABOVE,
        [MARKOV_ORACLE_AT_MOST] = MARKOV_ORACLE_AT_LEAST,
        [MARKOV_ORACLE_AT_LEAST] = MARKOV_ORACLE_AT_MOST,
        [MARKOV_ORACLE_ABOVE] = MARKOV_ORACLE_BELOW};
    if (query.is_probability && query.question != MARKOV_ORACLE_LONG_RUN &&
        query.relation != MARKOV_ORACLE_UNBOUNDED && query.threshold == 1 &&
        (query.from > 0 || isfinite(query.to) || query.question == MARKOV_ORACLE_NEXT)) {
        query.is_negated = !query.is_negated;
        query.relation = opposites[query.relation];
        query.threshold = 0;
    }
    return query;
}

// NOLINTBEGIN(misc-no-recursion): a formula is a tree of few parts.

static tb_status evaluate(checker *c, int number, const double *wanted, tb_pool *pool,
                          column *result);

static bool is_decided(const checker *c, column set) {
    return memcmp(set.ends[0], set.ends[1], (size_t)c->graph.n * sizeof(double)) == 0;
}

// An operator's value moves one way as its sets grow, so their two ends give its extremes.
static tb_status fill_operator(checker *c, int number, const double *wanted, tb_pool *pool,
                               column result) {
    const markov_oracle_term *part = &c->task->terms[number];
    markov_oracle_question asked = {decidable(part->query), .wanted = wanted};
    if (c->task->certificate && part->slot >= 0)
        asked.offered = c->task->certificate + 2 * c->graph.n * part->slot;
    column hold, target, other = result;
    TB_TRY(evaluate(c, part->operands[0], c->graph.all, pool, &hold));
    TB_TRY(evaluate(c, part->operands[1], c->graph.all, pool, &target));
    TB_TRY(read_vector(c, part->diagram, pool, &asked.reward));
    const int cases = is_decided(c, hold) && is_decided(c, target) ? 1 : 2;
    if (cases == 2)
        TB_TRY(take_column(c, pool, &other));
    for (int i = 0; i < cases; i++) {
        asked.hold = hold.ends[i];
        asked.target = target.ends[i];
        asked.reward = asked.query.is_probability ? asked.target : asked.reward;
        TB_TRY(markov_oracle_answer(&c->graph, asked, i ? other.ends : result.ends));
    }
    for (int64_t i = 0; i < c->graph.n; i++) {
        const double lower = fmin(result.ends[0][i], other.ends[0][i]);
        const double upper = fmax(result.ends[1][i], other.ends[1][i]);
        const bool is_truth = asked.query.relation != MARKOV_ORACLE_UNBOUNDED;
        const bool truths[] = {meets(&asked.query, lower), meets(&asked.query, upper)};
        result.ends[0][i] = is_truth ? truths[0] && truths[1] : lower;
        result.ends[1][i] = is_truth ? truths[0] || truths[1] : upper;
        // Outside the last term, the end just below 1 would be taken for a number.
        if (!is_truth && upper == 1 - DBL_EPSILON / 2 && number + 1 < c->task->term_count)
            result.ends[1][i] = 1;
    }
    return TB_OK;
}

static void choose(int64_t n, column condition, column yes, column no) {
    for (int64_t i = 0; i < n; i++) {
        const column *first = condition.ends[0][i] != 0 ? &yes : &no;
        const column *second = condition.ends[1][i] != 0 ? &yes : &no;
        condition.ends[0][i] = fmin(first->ends[0][i], second->ends[0][i]);
        condition.ends[1][i] = fmax(first->ends[1][i], second->ends[1][i]);
    }
}

// The result is in `pool`, and what only leads to it in `scratch`.
static tb_status evaluate_in(checker *c, int number, const double *wanted, tb_pool *pool,
                             tb_pool *scratch, column *result) {
    const markov_oracle_term *part = &c->task->terms[number];
    const int64_t n = c->graph.n;
    column second, third;
    if (part->kind == MARKOV_ORACLE_VALUES) {
        TB_TRY(read_vector(c, part->diagram, pool, (const double **)&result->ends[0]));
        return read_vector(c, part->diagram, pool, (const double **)&result->ends[1]);
    }
    if (part->kind == MARKOV_ORACLE_OPERATOR) {
        TB_TRY(take_column(c, pool, result));
        return fill_operator(c, number, wanted, scratch, *result);
    }
    const bool is_filter = part->kind == MARKOV_ORACLE_FILTER;
    TB_TRY(evaluate(c, part->operands[1], is_filter ? c->graph.all : wanted, scratch, &second));
    TB_TRY(evaluate(c, part->operands[0], is_filter ? second.ends[1] : wanted, pool, result));
    if (is_filter) {
        markov_oracle_filter(part->reduction, n, *result, second);
    } else if (part->kind == MARKOV_ORACLE_OPERATION) {
        markov_oracle_operate(part->operation, n, *result, second);
    } else {
        TB_TRY(evaluate(c, part->operands[2], wanted, scratch, &third));
        choose(n, *result, second, third);
    }
    return TB_OK;
}

static tb_status evaluate(checker *c, int number, const double *wanted, tb_pool *pool,
                          column *result) {
    tb_pool scratch = {0};
    const tb_status status = evaluate_in(c, number, wanted, pool, &scratch, result);
    tb_pool_release(&scratch);
    return status;
}

// NOLINTEND(misc-no-recursion)

static void narrow_printed(const checker *c, const double *printed, column values) {
    double *ends = c->task->printed_ends;
    for (int64_t i = 0; i < c->graph.n; i++)
        if (printed[i] != 0) {
            ends[0] = fmax(ends[0], values.ends[0][i]);
            ends[1] = fmin(ends[1], values.ends[1][i]);
            ends += 2;
        }
}

static tb_status check(checker *c, double least[2], double greatest[2]) {
    tb_pool *pool = &c->graph.matrix.pool;
    const double *focus = NULL, *printed = NULL;
    column values;
    TB_TRY(markov_oracle_explore(c->chain, c->task->states, &c->graph));
    TB_TRY(read_vector(c, c->task->focus, pool, &focus));
    double *wanted = (double *)focus;
    if (c->task->printed) {
        TB_TRY(read_vector(c, c->task->printed, pool, &printed));
        TB_TRY(tb_pool_take(pool, c->graph.n, sizeof *wanted, &wanted));
        for (int64_t i = 0; i < c->graph.n; i++)
            wanted[i] = fmax(focus[i], printed[i]);
    }
    TB_TRY(evaluate(c, c->task->term_count - 1, wanted, pool, &values));
    if (printed)
        narrow_printed(c, printed, values);
    for (int end = 0; end < 2; end++) {
        least[end] = INFINITY;
        greatest[end] = -INFINITY;
        for (int64_t i = 0; i < c->graph.n; i++)
            if (focus[i] != 0) {
                least[end] = fmin(least[end], values.ends[end][i]);
                greatest[end] = fmax(greatest[end], values.ends[end][i]);
            }
    }
    return TB_OK;
}

tb_status markov_oracle_check(const markov_oracle_chain *chain, const markov_oracle_task *task,
                              double least[2], double greatest[2]) {
    checker c = {chain, task,
                 .graph.matrix = {.continuous = task->continuous,
                                  .visits = task->visits,
                                  .answer_visits = task->answer_visits,
                                  .eliminates = task->eliminates,
                                  .iterates = task->iterates,
                                  .epsilon = task->epsilon}};
    const tb_status status = check(&c, least, greatest);
    tb_pool_release(&c.graph.matrix.pool);
    return status;
}
