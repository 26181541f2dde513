#include "harness/suites/phylo/truth.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "core/phylo/evaluation.h"
#include "reference/phylo/backend.h"

static tb_status add_outputs(const phylo_problem *problem, bool gradient, int64_t columns,
                             tb_arrays *output) {
    const tb_array arrays[] = {
        {"log_likelihood", .shape = {1}},
        {"column_log_likelihoods", .shape = {columns}, .indices = "pattern"},
        {"gradient", .shape = {problem->branches}, .indices = "branch"},
        {"set_gradient", .shape = {problem->sets}, .indices = "set"},
        {"set_scale_gradient", .shape = {problem->sets}, .indices = "set"},
    };
    for (int i = 0; i < (!gradient ? 2 : problem->sets == 0 ? 3 : 5); i++)
        TB_TRY(tb_arrays_add(output, arrays[i], NULL));
    return TB_OK;
}

tb_status phylo_shape_output(const tb_arrays *problem, bool gradient, tb_arrays *output) {
    const phylo_problem view = phylo_problem_of(problem);
    return add_outputs(&view, gradient, view.patterns, output);
}

tb_status phylo_shape_column_derivatives(const tb_arrays *problem, tb_arrays *output) {
    const phylo_problem view = phylo_problem_of(problem);
    return tb_arrays_add(output,
                         (tb_array){"column_derivatives", .shape = {view.branches, view.patterns},
                                    .indices = "branch,pattern"},
                         NULL);
}

tb_status phylo_oracle_open(const phylo_problem *p, tb_pool *pool, phylo_oracle *oracle) {
    *oracle = (phylo_oracle){*p,
                             {p->branches, p->states, p->categories, p->parents, p->node_taxa,
                              p->symbol_states, p->rate_matrices, p->frequencies, p->rates,
                              p->weights, NULL},
                             .threads = omp_get_max_threads()};
    TB_TRY(tb_pool_take(pool, (int64_t)p->branches * p->categories,
                        (size_t)p->states * p->states * sizeof(double), &oracle->tree.transitions));
    TB_TRY(tb_pool_take(pool, oracle->threads,
                        oracle_column_room(&oracle->tree) * sizeof(long double), &oracle->rooms));
    TB_TRY(tb_pool_take(pool, oracle->threads, p->branches * sizeof(double), &oracle->derivatives));
    return tb_pool_take(pool, oracle->threads, (p->branches + 1) * sizeof(long double),
                        &oracle->sums);
}

// Eq. 7, over one thread's share of the columns.
static void run_part(const phylo_oracle *oracle, int64_t part, const phylo_output *output) {
    const phylo_problem *p = &oracle->problem;
    double *derivatives = oracle->derivatives + part * p->branches;
    long double *room = oracle->rooms + part * oracle_column_room(&oracle->tree);
    long double *sums = oracle->sums + part * (p->branches + 1);
    memset(sums, 0, (p->branches + 1) * sizeof *sums);
    for (int64_t c = part; c < p->patterns; c += oracle->threads) {
        const double column = oracle_column(&oracle->tree, p->tips + c * p->taxa, room,
                                            output->gradient ? derivatives : NULL);
        output->column_log_likelihoods[c] = column;
        sums[p->branches] += (long double)p->counts[c] * column;
        for (int64_t i = 0; i < p->branches && output->gradient; i++) {
            sums[i] += (long double)p->counts[c] * derivatives[i];
            if (output->column_derivatives)
                output->column_derivatives[i * p->patterns + c] = derivatives[i];
        }
    }
}

static void sum_over_sets(const phylo_problem *p, const phylo_output *output) {
    for (int64_t set = 0; set < p->sets && output->set_gradient; set++) {
        long double plain = 0, scaled = 0;
        for (int i = 0; i < p->branches; i++)
            if (p->set_members[set * p->branches + i]) {
                plain += output->gradient[i];
                scaled += (long double)output->gradient[i] * p->lengths[i];
            }
        output->set_gradient[set] = (double)plain;
        output->set_scale_gradient[set] = (double)scaled;
    }
}

tb_status phylo_oracle_run(const phylo_oracle *oracle, const phylo_output *output) {
    const int branches = oracle->problem.branches;
    if (!oracle_find_transitions(&oracle->tree, oracle->problem.lengths))
        return TB_FAIL(TB_NO_MEMORY, "out of memory for the oracle's matrices");
#pragma omp parallel for
    for (int part = 0; part < oracle->threads; part++)
        run_part(oracle, part, output);
    for (int i = output->gradient ? 0 : branches; i <= branches; i++) {
        long double sum = 0;
        for (int64_t part = 0; part < oracle->threads; part++)
            sum += oracle->sums[part * (branches + 1) + i];
        *(i < branches ? &output->gradient[i] : output->log_likelihood) = (double)sum;
    }
    sum_over_sets(&oracle->problem, output);
    return TB_OK;
}

static tb_status ask_oracle(const phylo_problem *problem, const phylo_output *output) {
    tb_pool pool = {0};
    phylo_oracle oracle;
    tb_status status = phylo_oracle_open(problem, &pool, &oracle);
    if (status == TB_OK)
        status = phylo_oracle_run(&oracle, output);
    tb_pool_release(&pool);
    return status;
}

// Adds to the output's lnL and gradient.
static tb_status ask_stand_in(const phylo_problem *problem, const phylo_output *output) {
    tb_pool pool = {0};
    const tb_context context = {.host = &pool, .device = &pool};
    const phylo_settings settings = {TB_DOUBLE, .gradient = output->gradient};
    phylo_evaluator evaluator;
    tb_status status =
        phylo_evaluator_open(&context, &phylo_cpu_backend, problem, settings, &evaluator);
    if (status == TB_OK)
        status = phylo_evaluator_run(&context, &evaluator);
    if (status == TB_OK)
        *output->log_likelihood += evaluator.sums[evaluator.job.plan.edges];
    for (int i = 0; i < problem->branches && output->gradient && status == TB_OK; i++)
        output->gradient[i] += evaluator.gradient[i];
    tb_pool_release(&pool);
    return status;
}

static tb_status gather_sample(const phylo_problem *problem, const int64_t *rows, tb_pool *pool,
                               phylo_problem *sample) {
    uint8_t *tips = NULL;
    double *counts = NULL;
    TB_TRY(tb_pool_take(pool, sample->patterns, (size_t)problem->taxa, &tips));
    TB_TRY(tb_pool_take(pool, sample->patterns, sizeof *counts, &counts));
    for (int64_t i = 0; i < sample->patterns; i++) {
        memcpy(tips + i * problem->taxa, problem->tips + rows[i] * problem->taxa, problem->taxa);
        counts[i] = problem->counts[rows[i]];
    }
    sample->tips = tips;
    sample->counts = counts;
    return TB_OK;
}

static tb_status try_sample(const phylo_problem *sample, const phylo_output *whole,
                            tb_arrays *truth) {
    const int branches = sample->branches;
    double *oracle = NULL;
    TB_TRY(tb_arrays_add(truth, (tb_array){"sample_sums", .shape = {2, branches + 2}}, &oracle));
    double *stand_in = oracle + branches + 2;
    for (int64_t c = 0; c < sample->patterns; c++)
        stand_in[branches + 1] = oracle[branches + 1] += sample->counts[c];
    TB_TRY(ask_oracle(sample, &(phylo_output){oracle + branches, whole->column_log_likelihoods,
                                              .gradient = whole->gradient ? oracle : NULL}));
    return ask_stand_in(sample, &(phylo_output){stand_in + branches,
                                                .gradient = whole->gradient ? stand_in : NULL});
}

// The stand-in takes the columns in other groups than the cpu implementation does, so that a fault
// in the grouping cannot agree with itself.
static tb_status find_by_sample(const phylo_problem *problem, const int64_t *rows, int64_t count,
                                tb_arrays *truth) {
    const phylo_output output = phylo_output_of(truth);
    phylo_problem sample = phylo_problem_slice(problem, 0, count);
    tb_pool pool = {0};
    tb_status status = gather_sample(problem, rows, &pool, &sample);
    if (status == TB_OK)
        status = try_sample(&sample, &output, truth);
    tb_pool_release(&pool);
    TB_TRY(status);
    const int64_t cut = problem->patterns / 3 | 1;
    const phylo_problem head = phylo_problem_slice(problem, 0, cut),
                        tail = phylo_problem_slice(problem, cut, problem->patterns - cut);
    TB_TRY(ask_stand_in(&head, &output));
    TB_TRY(ask_stand_in(&tail, &output));
    sum_over_sets(problem, &output);
    return TB_OK;
}

static double affordable_columns(const phylo_problem *p, bool gradient, double seconds) {
    const double fewest = 16, nanoseconds_a_state = (gradient ? 2.7 : 1) * (2.2 * p->states + 30);
    const double column_seconds =
        1e-9 * p->branches * (nanoseconds_a_state * p->states * p->categories + 60);
    return fmax(fewest, seconds * omp_get_max_threads() / column_seconds);
}

tb_status phylo_find_truth(const tb_values *axes, const tb_arrays *problem, bool gradient,
                           double oracle_seconds, tb_arrays *truth) {
    const phylo_problem view = phylo_problem_of(problem);
    const int64_t count =
        (int64_t)fmin((double)view.patterns, affordable_columns(&view, gradient, oracle_seconds));
    TB_TRY(add_outputs(&view, gradient, count, truth));
    if (count < view.patterns) {
        int64_t *rows = NULL;
        TB_TRY(tb_add_sample(truth, "column_log_likelihoods", (uint64_t)tb_integer(axes, "seed"),
                             view.patterns, count, &rows));
        return find_by_sample(&view, rows, count, truth);
    }
    if (gradient && isinf(oracle_seconds))
        TB_TRY(phylo_shape_column_derivatives(problem, truth));
    const phylo_output output = phylo_output_of(truth);
    return ask_oracle(&view, &output);
}
