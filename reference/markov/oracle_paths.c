#include "reference/markov/oracle_paths.h"

#include <math.h>
#include <string.h>

#include "reference/markov/oracle_certificates.h"
#include "reference/markov/oracle_elimination.h"

// The ends for a value that the graph shows to be above 0, or a probability below 1.
static const double above_zero = DBL_MIN, below_one = 1 - DBL_EPSILON / 2;

typedef struct {
    markov_oracle_graph *graph;
    markov_oracle_question asked;
    int64_t n;
    double *const *ends;
    tb_pool pool;
} explorer;

// A new vector: a copy, or without one zeros.
static tb_status take(explorer *e, const double *copy, double **vector) {
    TB_TRY(tb_pool_take(&e->pool, e->n, sizeof **vector, vector));
    if (copy)
        memcpy(*vector, copy, (size_t)e->n * sizeof *copy);
    return TB_OK;
}

// Adds to `marks` the states in the queue's first `count` places, and all that they lead to within
// `through`. Returns how many are then in the queue.
static int64_t spread(const explorer *e, const markov_oracle_rows *edges, const double *through,
                      double *marks, int64_t count) {
    int32_t *queue = e->graph->queue;
    for (int64_t i = 0; i < count; i++)
        marks[queue[i]] = 1;
    for (int64_t i = 0; i < count; i++)
        for (int64_t k = edges->starts[queue[i]]; k < edges->starts[queue[i] + 1]; k++) {
            const int32_t next = edges->columns[k];
            if (marks[next] == 0 && through[next] != 0)
                marks[queue[count++] = next] = 1;
        }
    return count;
}

// Lists a set in the queue.
static int64_t list(const explorer *e, const double *set) {
    int64_t count = 0;
    for (int32_t i = 0; i < e->n; i++)
        if (set[i] != 0)
            e->graph->queue[count++] = i;
    return count;
}

static void add_those_that_reach(const explorer *e, const double *through, double *set) {
    spread(e, &e->graph->backward, through, set, list(e, set));
}

// The part of a set that the wanted states reach within it.
static tb_status find_relevant(explorer *e, const double *set, double **relevant) {
    TB_TRY(take(e, NULL, relevant));
    for (int64_t i = 0; i < e->n; i++)
        (*relevant)[i] = set[i] * e->asked.wanted[i];
    spread(e, &e->graph->matrix.rows, set, *relevant, list(e, *relevant));
    return TB_OK;
}

// The first `count` states of the queue, until they are released.
static markov_oracle_part take_part(const explorer *e, int64_t count) {
    for (int32_t i = 0; i < count; i++)
        e->graph->places[e->graph->queue[i]] = i;
    return (markov_oracle_part){count, e->graph->queue, e->graph->places};
}

static void release_part(const explorer *e, markov_oracle_part part) {
    for (int64_t i = 0; i < part.count; i++)
        e->graph->places[part.states[i]] = -1;
}

static double inflow(const explorer *e, int64_t state, const double *values) {
    const markov_oracle_rows *rows = &e->graph->matrix.rows;
    long double sum = 0;
    for (int64_t k = rows->starts[state]; k < rows->starts[state + 1]; k++)
        sum += (long double)rows->weights[k] * values[rows->columns[k]];
    return markov_oracle_rounded(sum);
}

static bool is_narrow(const explorer *e, double lower, double upper) {
    return upper - lower <= e->graph->matrix.epsilon * lower;
}

static bool is_narrow_where_wanted(const explorer *e, markov_oracle_part part,
                                   double *const ends[2]) {
    for (const int32_t *i = part.states; i < part.states + part.count; i++)
        if (e->asked.wanted[*i] != 0 && !is_narrow(e, ends[0][*i], ends[1][*i]))
            return false;
    return true;
}

static tb_status solve_part(explorer *e, markov_oracle_part part, const double *b,
                            double *const ends[2]) {
    markov_oracle_matrix *m = &e->graph->matrix;
    const double *offered = e->asked.offered;
    if (part.count > MARKOV_ORACLE_MAX_ELIMINATED) {
        if (offered)
            markov_oracle_certify_values(&m->rows, part, b, offered, offered + e->n, ends);
        if (m->eliminates && !is_narrow_where_wanted(e, part, ends))
            TB_TRY(markov_oracle_eliminate_values(m, part, b, ends));
        if (is_narrow_where_wanted(e, part, ends))
            return TB_OK;
    }
    return markov_oracle_absorb(m, part, b, e->asked.wanted, ends);
}

// Narrows the ends in `unknown`: by the certificate, and if that is not enough by solving.
static tb_status absorb(explorer *e, const double *unknown, const double *b,
                        double *const ends[2]) {
    const markov_oracle_part part = take_part(e, list(e, unknown));
    const tb_status status = solve_part(e, part, b, ends);
    release_part(e, part);
    return status;
}

// The values outside `unknown` to solve for: the upper ends, or where those are inexact the ones
// that the certificate was made for.
typedef struct {
    double *values;
    double least, greatest; // Of the true values over these,
    double deficit;         // and the most by which a true value is less.
} boundary;

static tb_status choose_boundary(explorer *e, const double *unknown, boundary *b) {
    const markov_oracle_rows *rows = &e->graph->matrix.rows;
    const double *offered = e->asked.offered;
    *b = (boundary){.least = 1, .greatest = 1};
    TB_TRY(take(e, NULL, &b->values));
    for (int64_t i = 0; i < e->n; i++)
        for (int64_t k = rows->starts[i]; k < rows->starts[i + 1] && unknown[i] != 0; k++) {
            const int32_t j = rows->columns[k];
            const double lower = e->ends[0][j], upper = e->ends[1][j];
            if (unknown[j] != 0)
                continue;
            b->values[j] = upper;
            if (lower == upper)
                continue;
            if (offered && offered[j] >= lower && offered[j] <= 2 * upper && offered[j] > 0)
                b->values[j] = offered[j];
            b->least = fmin(b->least, lower / b->values[j] * (1 - 4 * DBL_EPSILON));
            b->greatest = fmax(b->greatest, upper / b->values[j] * (1 + 4 * DBL_EPSILON));
            b->deficit = fmax(b->deficit, (b->values[j] - lower) * (1 + 4 * DBL_EPSILON));
        }
    return TB_OK;
}

// The expectation is linear in the values on leaving, so their intervals scale it.
static tb_status solve_for_boundary(explorer *e, const double *unknown) {
    double *b = NULL, *solved[2];
    boundary edge;
    TB_TRY(choose_boundary(e, unknown, &edge));
    TB_TRY(take(e, NULL, &b));
    for (int end = 0; end < 2; end++)
        TB_TRY(take(e, NULL, &solved[end]));
    for (int64_t i = 0; i < e->n; i++) {
        b[i] = unknown[i] != 0 ? inflow(e, i, edge.values) : 0;
        solved[1][i] = INFINITY;
    }
    TB_TRY(absorb(e, unknown, b, solved));
    for (int64_t i = 0; i < e->n; i++) {
        if (unknown[i] == 0)
            continue;
        const double lower =
            fmax(solved[0][i] * edge.least, (solved[0][i] - edge.deficit) * (1 - DBL_EPSILON));
        e->ends[0][i] = fmin(e->ends[1][i], fmax(e->ends[0][i], lower));
        e->ends[1][i] = fmax(e->ends[0][i], fmin(e->ends[1][i], solved[1][i] * edge.greatest));
    }
    return TB_OK;
}

// The expectation of the ends in the first state outside `passing`, which every path reaches. It
// lies within `range`, and the graph tells where it is 0, or for a probability 1.
static tb_status expect_on_leaving(explorer *e, const double *passing, const double range[2]) {
    const bool is_probability = e->asked.query.is_probability;
    double *unknown = NULL, *risky = NULL, *relevant = NULL;
    TB_TRY(take(e, NULL, &unknown));
    TB_TRY(take(e, NULL, &risky));
    for (int64_t i = 0; i < e->n; i++) {
        unknown[i] = passing[i] == 0 && e->ends[1][i] > 0;
        risky[i] = passing[i] == 0 && (e->ends[0][i] < 1 || !is_probability);
    }
    add_those_that_reach(e, passing, unknown);
    add_those_that_reach(e, passing, risky);
    for (int64_t i = 0; i < e->n; i++) {
        if (passing[i] != 0)
            e->ends[0][i] = e->ends[1][i] = unknown[i];
        unknown[i] *= passing[i] * risky[i];
        if (unknown[i] != 0) {
            e->ends[0][i] = fmax(range[0], above_zero);
            e->ends[1][i] = is_probability ? fmin(range[1], below_one) : range[1];
        }
    }
    if (is_narrow(e, range[0], range[1]))
        return TB_OK;
    TB_TRY(find_relevant(e, unknown, &relevant));
    return solve_for_boundary(e, relevant);
}

// In continuous time, whatever can be reached has a chance, however far away it is.
static tb_status evolve(explorer *e, const double *moving, double time, bool cumulative) {
    double *positive = NULL;
    TB_TRY(take(e, e->ends[0], &positive));
    TB_TRY(markov_oracle_evolve(&e->graph->matrix, moving, time, cumulative, e->ends));
    if (!e->graph->matrix.continuous || time == 0)
        return TB_OK;
    add_those_that_reach(e, moving, positive);
    for (int64_t i = 0; i < 2 * e->n; i++)
        if (positive[i / 2] != 0 && e->ends[i % 2][i / 2] < above_zero)
            e->ends[i % 2][i / 2] = above_zero;
    return TB_OK;
}

// A state that is still waiting at the end has failed, which counts as 1 if that is asked for.
static tb_status check_until_from_now(explorer *e, double time) {
    const markov_oracle_question *q = &e->asked;
    double *waiting = NULL, *hopeful = NULL;
    TB_TRY(take(e, NULL, &waiting));
    TB_TRY(take(e, q->target, &hopeful));
    add_those_that_reach(e, q->hold, hopeful);
    for (int64_t i = 0; i < e->n; i++) {
        waiting[i] = hopeful[i] * (1 - q->target[i]);
        e->ends[0][i] = e->ends[1][i] = (q->target[i] != 0) != q->query.is_negated;
    }
    if (isinf(time))
        return expect_on_leaving(e, waiting, (double[]){0, 1});
    return time > 0 ? evolve(e, waiting, time, false) : TB_OK;
}

static tb_status check_until(explorer *e) {
    const markov_oracle_query *query = &e->asked.query;
    const bool continuous = e->graph->matrix.continuous;
    if (query->from > 0)
        e->asked.wanted = e->graph->all;
    TB_TRY(check_until_from_now(e, query->to - query->from));
    if (query->from == 0)
        return TB_OK;
    // A DTMC's last step of the wait may lead anywhere.
    if (!continuous)
        TB_TRY(evolve(e, e->asked.hold, 1, false));
    for (int64_t i = 0; i < e->n; i++)
        if (e->asked.hold[i] == 0)
            e->ends[0][i] = e->ends[1][i] = query->is_negated;
    return evolve(e, e->asked.hold, query->from - !continuous, false);
}

static tb_status check_next(explorer *e) {
    const markov_oracle_rows *rows = &e->graph->matrix.rows;
    double *goal = NULL;
    TB_TRY(take(e, NULL, &goal));
    for (int64_t i = 0; i < e->n; i++)
        goal[i] = (e->asked.target[i] != 0) != e->asked.query.is_negated;
    for (int64_t i = 0; i < e->n; i++) {
        const long double into = inflow(e, i, goal) + rows->loops[i] * goal[i];
        const double share = markov_oracle_rounded(into / (rows->exits[i] + rows->loops[i]));
        e->ends[0][i] = share * (1 - 8 * DBL_EPSILON);
        e->ends[1][i] = share * (1 + 8 * DBL_EPSILON);
    }
    return TB_OK;
}

static tb_status check_reward_until(explorer *e) {
    double *waiting = NULL, *doomed = NULL, *earning = NULL, *relevant = NULL;
    TB_TRY(take(e, NULL, &waiting));
    TB_TRY(take(e, e->asked.target, &doomed));
    TB_TRY(take(e, NULL, &earning));
    add_those_that_reach(e, e->graph->all, doomed);
    for (int64_t i = 0; i < e->n; i++) {
        waiting[i] = 1 - e->asked.target[i];
        doomed[i] = 1 - doomed[i];
    }
    add_those_that_reach(e, waiting, doomed);
    for (int64_t i = 0; i < e->n; i++) {
        waiting[i] *= 1 - doomed[i];
        earning[i] = waiting[i] * e->asked.reward[i];
    }
    add_those_that_reach(e, waiting, earning);
    for (int64_t i = 0; i < e->n; i++) {
        e->ends[0][i] = doomed[i] != 0 ? INFINITY : earning[i] * above_zero;
        e->ends[1][i] = doomed[i] + earning[i] != 0 ? INFINITY : 0;
    }
    TB_TRY(find_relevant(e, earning, &relevant));
    return absorb(e, relevant, e->asked.reward, e->ends);
}

// Of a bottom component. One that does not matter gets only the range of its rewards.
static tb_status average(explorer *e, markov_oracle_part part, bool matters, double ends[2]) {
    markov_oracle_matrix *m = &e->graph->matrix;
    const double *reward = e->asked.reward;
    ends[0] = ends[1] = reward[part.states[0]];
    for (int64_t i = 1; i < part.count; i++) {
        ends[0] = fmin(ends[0], reward[part.states[i]]);
        ends[1] = fmax(ends[1], reward[part.states[i]]);
    }
    if (ends[0] == ends[1])
        return TB_OK;
    ends[0] = fmax(ends[0], fmin(ends[1], above_zero));
    ends[1] = e->asked.query.is_probability ? below_one : ends[1];
    const bool is_large = part.count > MARKOV_ORACLE_MAX_ELIMINATED;
    // Each row of the certificate may hold a bias.
    for (int64_t row = 1; row >= 0 && matters && is_large && e->asked.offered; row--)
        if (!is_narrow(e, ends[0], ends[1]))
            markov_oracle_certify_average(&m->rows, part, reward, e->asked.offered + row * e->n,
                                          ends);
    if (matters && is_large && m->eliminates && !is_narrow(e, ends[0], ends[1]))
        TB_TRY(markov_oracle_eliminate_average(m, part, reward, ends));
    return !matters || (is_large && is_narrow(e, ends[0], ends[1]))
               ? TB_OK
               : markov_oracle_average(m, part, reward, ends);
}

static int64_t spread_from(const explorer *e, const markov_oracle_rows *edges, int32_t state,
                           double *marks) {
    e->graph->queue[0] = state;
    return spread(e, edges, e->graph->all, marks, 1);
}

// Searches backward from each state not yet met. Taken in reverse, a root of those searches lies in
// a bottom component unless it reaches one that has been found.
static tb_status check_long_run(explorer *e) {
    const markov_oracle_graph *g = e->graph;
    double *bottom = NULL, *met = NULL, *relevant = NULL, range[2] = {INFINITY, 0};
    int32_t *roots = NULL;
    int64_t count = 0, components = 0;
    TB_TRY(take(e, NULL, &bottom));
    TB_TRY(take(e, NULL, &met));
    TB_TRY(tb_pool_take(&e->pool, e->n, sizeof *roots, &roots));
    TB_TRY(find_relevant(e, g->all, &relevant));
    for (int32_t i = 0; i < e->n; i++)
        if (met[i] == 0)
            spread_from(e, &g->backward, roots[count++] = i, met);
    for (memset(met, 0, (size_t)e->n * sizeof *met); count-- > 0;) {
        const int32_t root = roots[count];
        double ends[2];
        if (met[root] != 0)
            continue;
        spread_from(e, &g->backward, root, met);
        const markov_oracle_part part = take_part(e, spread_from(e, &g->matrix.rows, root, bottom));
        const tb_status status = average(e, part, relevant[root] != 0, ends);
        release_part(e, part);
        TB_TRY(status);
        for (int64_t i = 0; i < 2 * part.count; i++)
            e->ends[i % 2][part.states[i / 2]] = ends[i % 2];
        range[0] = relevant[root] != 0 ? fmin(range[0], ends[0]) : range[0];
        range[1] = relevant[root] != 0 ? fmax(range[1], ends[1]) : range[1];
        components += relevant[root] != 0;
    }
    for (int64_t i = 0; i < e->n; i++) {
        bottom[i] = 1 - bottom[i];
        if (bottom[i] != 0 && components == 1)
            e->ends[0][i] = range[0], e->ends[1][i] = range[1];
    }
    return components == 1 ? TB_OK : expect_on_leaving(e, bottom, range);
}

static tb_status answer(explorer *e) {
    const markov_oracle_query *query = &e->asked.query;
    switch (query->question) {
    case MARKOV_ORACLE_LONG_RUN:
        return check_long_run(e);
    case MARKOV_ORACLE_UNTIL:
        return check_until(e);
    case MARKOV_ORACLE_NEXT:
        return check_next(e);
    case MARKOV_ORACLE_REWARD_UNTIL:
        return check_reward_until(e);
    default:
        for (int64_t i = 0; i < e->n; i++)
            e->ends[0][i] = e->ends[1][i] = e->asked.reward[i];
        return evolve(e, e->graph->all, query->to, query->question == MARKOV_ORACLE_CUMULATIVE);
    }
}

// A NaN comes of an overflow, and says nothing.
tb_status markov_oracle_answer(markov_oracle_graph *graph, markov_oracle_question question,
                               double *const ends[2]) {
    explorer e = {graph, question, graph->n, .ends = ends};
    const tb_status status = answer(&e);
    for (int64_t i = 0; i < e.n; i++) {
        ends[0][i] = fmax(0, ends[0][i]);
        ends[1][i] = fmin(question.query.is_probability ? 1 : INFINITY, ends[1][i]);
    }
    tb_pool_release(&e.pool);
    return status;
}

static tb_status reverse(markov_oracle_graph *g) {
    const markov_oracle_rows *rows = &g->matrix.rows;
    markov_oracle_rows *back = &g->backward;
    TB_TRY(tb_pool_take(&g->matrix.pool, g->n + 2, sizeof *back->starts, &back->starts));
    TB_TRY(tb_pool_take(&g->matrix.pool, rows->starts[g->n], sizeof(int32_t), &back->columns));
    for (int64_t k = 0; k < rows->starts[g->n]; k++)
        back->starts[rows->columns[k] + 2]++;
    for (int64_t i = 0; i < g->n; i++)
        back->starts[i + 2] += back->starts[i + 1];
    for (int32_t i = 0; i < g->n; i++)
        for (int64_t k = rows->starts[i]; k < rows->starts[i + 1]; k++)
            back->columns[back->starts[rows->columns[k] + 1]++] = i;
    return TB_OK;
}

tb_status markov_oracle_explore(const markov_oracle_chain *chain, int64_t states,
                                markov_oracle_graph *graph) {
    markov_oracle_graph *g = graph;
    tb_pool *pool = &g->matrix.pool;
    g->n = states;
    TB_TRY(
        markov_oracle_read_rows(chain, chain->states, false, NULL, states, pool, &g->matrix.rows));
    TB_TRY(tb_pool_take(pool, states, sizeof *g->all, &g->all));
    TB_TRY(tb_pool_take(pool, states, sizeof *g->queue, &g->queue));
    TB_TRY(tb_pool_take(pool, states, sizeof *g->places, &g->places));
    for (int64_t i = 0; i < states; i++) {
        g->all[i] = 1;
        g->places[i] = -1;
    }
    return reverse(g);
}
