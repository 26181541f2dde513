// Model checking from the definitions, on explicit graphs. A set is a vector of zeros and ones.
#include <float.h>
#include <math.h>
#include <string.h>

#include "reference/markov/oracle_solvers.h"

enum { SPARE_VECTORS = 4 };

typedef struct {
    markov_oracle_matrix matrix;
    markov_oracle_rows backward; // Only its starts and columns.
    int64_t n;
    double *focus, *hold, *target, *reward, *all;
    double *ends[2], *spare[SPARE_VECTORS];
    int32_t *queue, *places, *roots;
} explorer;

// Adds to `marks` the states in the queue's first `count` places, and all that they lead to within
// `through`. Returns how many are then in the queue.
static int64_t spread(const explorer *e, const markov_oracle_rows *graph, const double *through,
                      double *marks, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        marks[e->queue[i]] = 1;
    for (int64_t i = 0; i < count; i++)
        for (int64_t k = graph->starts[e->queue[i]]; k < graph->starts[e->queue[i] + 1]; k++) {
            const int32_t next = graph->columns[k];
            if (marks[next] == 0 && through[next] != 0)
                marks[e->queue[count++] = next] = 1;
        }
    return count;
}

// Lists a set in the queue.
static int64_t list(const explorer *e, const double *set) {
    int64_t count = 0;
    for (int32_t i = 0; i < e->n; i++)
        if (set[i] != 0)
            e->queue[count++] = i;
    return count;
}

static void add_those_that_reach(const explorer *e, const double *through, double *set) {
    spread(e, &e->backward, through, set, list(e, set));
}

static void set_places(const explorer *e, int64_t count, bool inside) {
    for (int32_t i = 0; i < count; i++)
        e->places[e->queue[i]] = inside ? i : -1;
}

static double inflow(const explorer *e, int64_t state, const double *values) {
    const markov_oracle_rows *rows = &e->matrix.rows;
    long double sum = 0;
    for (int64_t k = rows->starts[state]; k < rows->starts[state + 1]; k++)
        sum += (long double)rows->weights[k] * values[rows->columns[k]];
    return markov_oracle_rounded(sum);
}

static tb_status absorb(explorer *e, const double *unknown, const double *b, const double *wanted,
                        double *const ends[2]) {
    const markov_oracle_part part = {list(e, unknown), e->queue, e->places};
    set_places(e, part.count, true);
    const tb_status status = markov_oracle_absorb(&e->matrix, part, b, wanted, ends);
    set_places(e, part.count, false);
    return status;
}

// The expectation of the ends in the first state outside `passing`. They are 0 inside it.
static tb_status expect_on_leaving(explorer *e, const double *passing, const double *wanted) {
    double *unknown = e->spare[1], *b = e->spare[2], *unused = e->spare[3];
    const bool exact = memcmp(e->ends[0], e->ends[1], (size_t)e->n * sizeof(double)) == 0;
    for (int end = 0; end < 2 - exact; end++) {
        memcpy(unknown, e->ends[end], (size_t)e->n * sizeof(double));
        add_those_that_reach(e, passing, unknown);
        for (int64_t i = 0; i < e->n; i++) {
            unknown[i] *= passing[i];
            b[i] = inflow(e, i, e->ends[end]);
        }
        TB_TRY(absorb(
            e, unknown, b, wanted,
            (double *[]){end == 0 ? e->ends[0] : unused, end == 1 || exact ? e->ends[1] : unused}));
    }
    return TB_OK;
}

static tb_status check_until(explorer *e, double from, double to) {
    double *waiting = e->spare[0];
    for (int64_t i = 0; i < e->n; i++) {
        waiting[i] = e->hold[i] * (1 - e->target[i]);
        e->ends[0][i] = e->ends[1][i] = e->target[i];
    }
    if (isinf(to))
        TB_TRY(expect_on_leaving(e, waiting, from > 0 ? e->all : e->focus));
    else if (to > from)
        TB_TRY(markov_oracle_evolve(&e->matrix, waiting, to - from, false, e->ends));
    for (int64_t i = 0; i < e->n; i++)
        e->ends[1][i] = fmin(1, e->ends[1][i]);
    if (from == 0)
        return TB_OK;
    // A DTMC's last step of the wait may lead anywhere.
    if (!e->matrix.continuous)
        TB_TRY(markov_oracle_evolve(&e->matrix, e->hold, 1, false, e->ends));
    for (int64_t i = 0; i < e->n; i++)
        if (e->hold[i] == 0)
            e->ends[0][i] = e->ends[1][i] = 0;
    return markov_oracle_evolve(&e->matrix, e->hold, from - !e->matrix.continuous, false, e->ends);
}

static void check_next(const explorer *e) {
    const markov_oracle_rows *rows = &e->matrix.rows;
    for (int64_t i = 0; i < e->n; i++) {
        const long double into = inflow(e, i, e->target) + rows->loops[i] * e->target[i];
        const double share = markov_oracle_rounded(into / (rows->exits[i] + rows->loops[i]));
        e->ends[0][i] = share * (1 - 8 * DBL_EPSILON);
        e->ends[1][i] = share * (1 + 8 * DBL_EPSILON);
    }
}

static tb_status check_reward_until(explorer *e) {
    double *waiting = e->spare[0], *doomed = e->spare[1], *earning = e->spare[2];
    for (int64_t i = 0; i < e->n; i++) {
        waiting[i] = 1 - e->target[i];
        doomed[i] = e->target[i];
    }
    add_those_that_reach(e, e->all, doomed);
    for (int64_t i = 0; i < e->n; i++)
        doomed[i] = 1 - doomed[i];
    add_those_that_reach(e, waiting, doomed);
    for (int64_t i = 0; i < e->n; i++) {
        e->ends[0][i] = e->ends[1][i] = doomed[i] != 0 ? INFINITY : 0;
        waiting[i] *= 1 - doomed[i];
        earning[i] = waiting[i] * e->reward[i];
    }
    add_those_that_reach(e, waiting, earning);
    return absorb(e, earning, e->reward, e->focus, e->ends);
}

static int64_t spread_from(const explorer *e, const markov_oracle_rows *graph, int32_t state,
                           double *marks) {
    e->queue[0] = state;
    return spread(e, graph, e->all, marks, 1);
}

// Searches backward from each state not yet met. Taken in reverse, a root of those searches lies in
// a bottom component unless it reaches one that has been found.
static tb_status check_long_run(explorer *e) {
    double *bottom = e->spare[0], *met = e->spare[1], *settled = e->spare[2];
    int64_t roots = 0;
    for (int32_t i = 0; i < e->n; i++)
        if (met[i] == 0)
            spread_from(e, &e->backward, e->roots[roots++] = i, met);
    while (roots-- > 0) {
        if (settled[e->roots[roots]] != 0)
            continue;
        spread_from(e, &e->backward, e->roots[roots], settled);
        const markov_oracle_part part = {spread_from(e, &e->matrix.rows, e->roots[roots], bottom),
                                         e->queue, e->places};
        double average[2];
        set_places(e, part.count, true);
        TB_TRY(markov_oracle_average(&e->matrix, part, e->reward, average));
        set_places(e, part.count, false);
        for (int64_t i = 0; i < 2 * part.count; i++)
            e->ends[i % 2][part.states[i / 2]] = average[i % 2];
    }
    for (int64_t i = 0; i < e->n; i++)
        bottom[i] = 1 - bottom[i];
    return expect_on_leaving(e, bottom, e->focus);
}

static tb_status reverse_graph(explorer *e) {
    const markov_oracle_rows *rows = &e->matrix.rows;
    markov_oracle_rows *back = &e->backward;
    TB_TRY(tb_pool_take(&e->matrix.pool, e->n + 2, sizeof *back->starts, &back->starts));
    TB_TRY(tb_pool_take(&e->matrix.pool, rows->starts[e->n], sizeof(int32_t), &back->columns));
    for (int64_t k = 0; k < rows->starts[e->n]; k++)
        back->starts[rows->columns[k] + 2]++;
    for (int64_t i = 0; i < e->n; i++)
        back->starts[i + 2] += back->starts[i + 1];
    for (int32_t i = 0; i < e->n; i++)
        for (int64_t k = rows->starts[i]; k < rows->starts[i + 1]; k++)
            back->columns[back->starts[rows->columns[k] + 1]++] = i;
    return TB_OK;
}

static tb_status explore(explorer *e, const markov_oracle_chain *chain) {
    tb_pool *pool = &e->matrix.pool;
    const int32_t nodes[] = {chain->focus, chain->hold, chain->target, chain->reward,
                             chain->states};
    double **const vectors[] = {&e->focus, &e->hold, &e->target, &e->reward, &e->all};
    int32_t **const lists[] = {&e->queue, &e->places, &e->roots};
    TB_TRY(markov_oracle_read_rows(chain, chain->states, false, NULL, e->n, pool, &e->matrix.rows));
    for (int i = 0; i < TB_COUNT(nodes); i++)
        TB_TRY(markov_oracle_read_vector(chain, nodes[i], e->n, pool, vectors[i]));
    for (int i = 0; i < 2 + SPARE_VECTORS; i++)
        TB_TRY(tb_pool_take(pool, e->n, sizeof(double), i < 2 ? &e->ends[i] : &e->spare[i - 2]));
    for (int i = 0; i < TB_COUNT(lists); i++)
        TB_TRY(tb_pool_take(pool, e->n, sizeof(int32_t), lists[i]));
    memset(e->places, 0xff, (size_t)e->n * sizeof *e->places);
    return reverse_graph(e);
}

static tb_status answer(explorer *e, const markov_oracle_task *task) {
    switch (task->question) {
    case MARKOV_ORACLE_LONG_RUN:
        return check_long_run(e);
    case MARKOV_ORACLE_UNTIL:
        return check_until(e, task->from, task->to);
    case MARKOV_ORACLE_NEXT:
        check_next(e);
        return TB_OK;
    case MARKOV_ORACLE_REWARD_UNTIL:
        return check_reward_until(e);
    default:
        for (int64_t i = 0; i < e->n; i++)
            e->ends[0][i] = e->ends[1][i] = e->reward[i];
        return markov_oracle_evolve(&e->matrix, e->all, task->to,
                                    task->question == MARKOV_ORACLE_CUMULATIVE, e->ends);
    }
}

tb_status markov_oracle_check(const markov_oracle_chain *chain, const markov_oracle_task *task,
                              double least[2], double greatest[2]) {
    explorer e = {.matrix = {.continuous = task->continuous, .visits = task->visits},
                  .n = task->states};
    tb_status status = explore(&e, chain);
    if (status == TB_OK)
        status = answer(&e, task);
    for (int end = 0; end < 2 && status == TB_OK; end++) {
        least[end] = INFINITY;
        greatest[end] = 0;
        for (int64_t i = 0; i < e.n; i++)
            if (e.focus[i] != 0) {
                const double unknown = end ? INFINITY : 0; // After an overflow.
                const double value = isnan(e.ends[end][i]) ? unknown : e.ends[end][i];
                least[end] = fmin(least[end], value);
                greatest[end] = fmax(greatest[end], value);
            }
    }
    tb_pool_release(&e.matrix.pool);
    return status;
}
