#include "harness/suites/markov/truth.h"

#include <math.h>
#include <omp.h>

#include "harness/api/verdict.h"
#include "harness/suites/markov/printing.h"
#include "harness/suites/markov/problem.h"
#include "harness/suites/markov/proofs.h"

// One thread's time for each bit of an entry's state.
static const double bit_seconds = 20e-9;

enum { FEWEST_SAMPLES = 256 };

// A chain is modest if a tenth of the oracle's time pays for so many sweeps. Its truth is then made
// far narrower than an answer needs, which shows the answer's true error.
static const double modest_sweeps = 2000, modest_epsilon = 4e-11;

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
// only that an operator's value is not negative.
tb_status markov_true_property(const tb_values *axes, const tb_arrays *problem,
                               double oracle_seconds, tb_arrays *truth) {
    int bits = 0;
    const markov_problem p = markov_problem_peek(problem, &bits);
    const int64_t *counts = tb_arrays_data(problem, "counts");
    double *ends = NULL;
    TB_TRY(markov_true_step(axes, problem, oracle_seconds / 8, truth));
    TB_TRY(tb_arrays_add_copy(truth,
                              (tb_array){"oracle_seconds", TB_FLOAT64, .data = &oracle_seconds}));
    const int64_t intervals = MARKOV_FOCUS_ENDS / 2 + markov_printed_count(problem);
    TB_TRY(tb_arrays_add(truth, (tb_array){"ends", TB_FLOAT64, .shape = {intervals, 2}}, &ends));
    for (int64_t i = 0; i < intervals; i++) {
        ends[2 * i] = p.formula.count > 0 ? -INFINITY : 0;
        ends[2 * i + 1] = INFINITY;
    }
    if ((double)counts[0] >
        fmax(FEWEST_SAMPLES, affordable_rows(problem, bits, oracle_seconds / 2)))
        return TB_OK;
    markov_oracle_task task = {.visits = markov_visits_within(0.7 * oracle_seconds)};
    if (markov_slot_count(&p) == 0 || counts[0] <= MARKOV_ORACLE_MAX_ELIMINATED)
        return markov_narrow_ends(problem, task, ends);
    const double sweeps =
        markov_visits_within(oracle_seconds / 10) / (double)(counts[0] + counts[1]);
    task.epsilon = modest_epsilon;
    return sweeps < modest_sweeps ? TB_OK
                                  : markov_narrow_ends_with_help(problem, task, sweeps, ends);
}
