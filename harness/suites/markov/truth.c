#include "harness/suites/markov/truth.h"

#include <math.h>
#include <omp.h>

#include "harness/api/verdict.h"
#include "harness/suites/markov/problem.h"

// One thread's time for each bit of an entry's state, and for a visit to a stored entry.
static const double bit_seconds = 20e-9, visit_seconds = 1.5e-9;

enum { FEWEST_SAMPLES = 256 };

markov_oracle_chain markov_oracle_chain_of(const tb_arrays *problem) {
    const tb_array *nodes = tb_arrays_find(problem, "nodes");
    int bits = 0;
    const markov_problem p = markov_problem_peek(problem, &bits);
    return (markov_oracle_chain){bits,
                                 nodes->shape[0],
                                 (const int32_t(*)[3])nodes->data,
                                 tb_arrays_data(problem, "values"),
                                 (int32_t)p.chain.matrix,
                                 (int32_t)p.chain.states,
                                 (int32_t)p.focus,
                                 (int32_t)p.hold,
                                 (int32_t)p.target,
                                 (int32_t)p.reward,
                                 (int32_t)p.unknown,
                                 (int32_t)p.certain};
}

markov_oracle_task markov_oracle_task_of(const tb_arrays *problem, double visits) {
    static const markov_oracle_question questions[] = {
        [MARKOV_LONG_RUN] = MARKOV_ORACLE_LONG_RUN,
        [MARKOV_UNTIL] = MARKOV_ORACLE_UNTIL,
        [MARKOV_NEXT] = MARKOV_ORACLE_NEXT,
        [MARKOV_REWARD_UNTIL] = MARKOV_ORACLE_REWARD_UNTIL,
        [MARKOV_CUMULATIVE] = MARKOV_ORACLE_CUMULATIVE,
        [MARKOV_INSTANT] = MARKOV_ORACLE_INSTANT};
    const markov_problem p = markov_problem_peek(problem, &(int){0});
    const int64_t *counts = tb_arrays_data(problem, "counts");
    return (markov_oracle_task){questions[p.query.question],
                                p.chain.continuous,
                                p.query.from,
                                p.query.to,
                                counts[0],
                                visits};
}

// How many rows the oracle can read in that time, and keep in a quarter of the free memory.
static double affordable_rows(const tb_arrays *problem, int bits, double seconds) {
    const int64_t *counts = tb_arrays_data(problem, "counts");
    const double length = 1 + (double)counts[1] / (double)counts[0];
    const double by_time = seconds * omp_get_max_threads() / (length * (bits + 1) * bit_seconds);
    return isinf(seconds) ? seconds : fmin(by_time, tb_available_bytes() / 4 / (16 * length + 128));
}

tb_status markov_true_step(const tb_values *axes, const tb_arrays *problem, double oracle_seconds,
                           tb_arrays *truth) {
    const markov_oracle_chain chain = markov_oracle_chain_of(problem);
    const markov_step step = markov_step_of(problem);
    const double affordable = affordable_rows(problem, chain.bits, oracle_seconds);
    const int64_t count = (int64_t)fmin((double)step.rows, fmax(FEWEST_SAMPLES, affordable));
    int64_t *sample = NULL, *longest = NULL;
    double *jacobi = NULL;
    TB_TRY(tb_arrays_add(truth, (tb_array){"jacobi", TB_FLOAT64, .shape = {count}}, &jacobi));
    TB_TRY(tb_arrays_add(truth, (tb_array){"longest_row", .type = TB_INT64}, &longest));
    if (count < step.rows)
        TB_TRY(tb_add_sample(truth, "jacobi", (uint64_t)tb_integer(axes, "seed"), step.rows, count,
                             &sample));
    tb_pool pool = {0};
    markov_oracle_rows rows;
    const tb_status status = markov_oracle_read_rows(
        &chain, chain.unknown, step.iteration == MARKOV_BALANCE, sample, count, &pool, &rows);
    for (int64_t i = 0; i < count && status == TB_OK; i++)
        jacobi[i] = markov_oracle_jacobi(&rows, i, step.has_constant, step.x);
    *longest = rows.longest;
    tb_pool_release(&pool);
    return status;
}

// Most of the time goes to the property. Where even its rows would take too long, the oracle knows
// only that the value is not negative.
tb_status markov_true_property(const tb_values *axes, const tb_arrays *problem,
                               double oracle_seconds, tb_arrays *truth) {
    const double max_visits = 1e12; // Some chains would take for ever.
    const markov_oracle_chain chain = markov_oracle_chain_of(problem);
    const markov_problem p = markov_problem_peek(problem, &(int){0});
    const int64_t states = markov_step_of(problem).rows;
    double *ends = NULL;
    TB_TRY(markov_true_step(axes, problem, oracle_seconds / 8, truth));
    TB_TRY(tb_arrays_add(truth, (tb_array){"ends", TB_FLOAT64, .shape = {2, 2}}, &ends));
    ends[1] = ends[3] = INFINITY;
    if ((double)states >
        fmax(FEWEST_SAMPLES, affordable_rows(problem, chain.bits, oracle_seconds / 2)))
        return TB_OK;
    const markov_oracle_task task =
        markov_oracle_task_of(problem, fmin(max_visits, 0.7 * oracle_seconds / visit_seconds));
    TB_TRY(markov_oracle_check(&chain, &task, ends, ends + 2));
    if (p.query.filter != MARKOV_RANGE)
        memcpy(ends + 2 * (p.query.filter == MARKOV_LEAST),
               ends + 2 * (p.query.filter != MARKOV_LEAST), 2 * sizeof *ends);
    return TB_OK;
}
