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
    const int gradients = problem->sets > 0 ? 3 : 1;
    for (int i = 0; i < 2 + (gradient ? gradients : 0); i++)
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
    oracle->problem = *p;
    oracle->alignment = (oracle_alignment){.tree = {.branches = p->branches,
                                                    .states = p->states,
                                                    .categories = p->categories,
                                                    .parents = p->parents,
                                                    .node_taxa = p->node_taxa,
                                                    .symbol_states = p->symbol_states,
                                                    .frequencies = p->frequencies,
                                                    .rates = p->rates,
                                                    .weights = p->weights},
                                           .rate_matrices = p->rate_matrices,
                                           .lengths = p->lengths,
                                           .taxa = p->taxa,
                                           .patterns = p->patterns,
                                           .tips = p->tips,
                                           .counts = p->counts};
    return oracle_alignment_open(pool, &oracle->alignment);
}

void phylo_oracle_load(phylo_oracle *oracle, const double *lengths) {
    oracle->problem.lengths = oracle->alignment.lengths = lengths;
}

static void sum_over_sets(const phylo_problem *p, const phylo_output *output) {
    for (int64_t set = 0; set < p->sets && output->set_gradient; set++) {
        const uint8_t *members = p->set_members + set * p->branches;
        output->set_gradient[set] =
            oracle_sum_over_set(p->branches, members, output->gradient, NULL);
        output->set_scale_gradient[set] =
            oracle_sum_over_set(p->branches, members, output->gradient, p->lengths);
    }
}

tb_status phylo_oracle_run(const phylo_oracle *oracle, const phylo_output *output) {
    const oracle_phylo_results results = {output->log_likelihood, output->column_log_likelihoods,
                                          output->gradient, output->column_derivatives};
    TB_TRY(oracle_alignment_run(&oracle->alignment, &results));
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
    const phylo_settings settings = {TB_DOUBLE, .gradient = output->gradient, .long_sums = true};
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
    const double fewest = 16, nanoseconds_a_state = (gradient ? 2.7 : 1) * (3.6 * p->states + 50);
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
