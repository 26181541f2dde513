#include "harness/suites/phylo/truth.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "core/phylo/evaluation.h"
#include "reference/phylo/backend.h"
#include "reference/phylo/oracle_sets.h"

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

static oracle_alignment alignment_of(const phylo_problem *p) {
    return (oracle_alignment){.tree = {.branches = p->branches,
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
                              .counts = p->counts,
                              .variable_only = p->variable_only};
}

tb_status phylo_oracle_open(const phylo_problem *p, tb_pool *pool, phylo_oracle *oracle) {
    oracle->problem = *p;
    TB_TRY(tb_pool_take(pool, p->partitions, sizeof *oracle->alignments, &oracle->alignments));
    for (int k = 0; k < p->partitions; k++) {
        const phylo_problem part = phylo_problem_part(p, k);
        oracle->alignments[k] = alignment_of(&part);
        TB_TRY(oracle_alignment_open(pool, &oracle->alignments[k]));
    }
    return tb_pool_take(pool, p->branches + 1, sizeof *oracle->sums, &oracle->sums);
}

void phylo_oracle_load(phylo_oracle *oracle, const double *lengths) {
    oracle->problem.lengths = lengths;
    for (int k = 0; k < oracle->problem.partitions; k++)
        oracle->alignments[k].lengths = lengths;
}

static tb_status sum_over_sets(const phylo_problem *p, const phylo_output *output) {
    if (!output->gradient || !output->set_gradient)
        return TB_OK;
    const oracle_branch_sets sets = {p->branches, p->sets, p->set_run_count,
                                     (const int32_t *)p->set_runs};
    TB_TRY(oracle_sum_sets(&sets, output->gradient, NULL, output->set_gradient));
    return oracle_sum_sets(&sets, output->gradient, p->lengths, output->set_scale_gradient);
}

tb_status phylo_oracle_run(const phylo_oracle *oracle, const phylo_output *output) {
    const phylo_problem *p = &oracle->problem;
    memset(oracle->sums, 0, (size_t)(p->branches + 1) * sizeof *oracle->sums);
    for (int k = 0; k < p->partitions; k++) {
        const int64_t first = phylo_first_pattern(p, k);
        const oracle_phylo_results results = {
            output->gradient, oracle->sums, output->column_log_likelihoods + first,
            output->column_derivatives ? output->column_derivatives + first : NULL, p->patterns};
        TB_TRY(oracle_alignment_run(&oracle->alignments[k], &results));
    }
    *output->log_likelihood = (double)oracle->sums[p->branches];
    for (int i = 0; i < p->branches && output->gradient; i++)
        output->gradient[i] = (double)oracle->sums[i];
    return sum_over_sets(p, output);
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
        *output->log_likelihood += evaluator.sums[evaluator.plan.edges];
    for (int i = 0; i < problem->branches && output->gradient && status == TB_OK; i++)
        output->gradient[i] += evaluator.gradient[i];
    tb_pool_release(&pool);
    return status;
}

// Gives a subset its partitions. Its pattern i is the problem's `rows[i]`, or else `first + i`.
static tb_status narrow_partitions(const phylo_problem *problem, const int64_t *rows, int64_t first,
                                   tb_pool *pool, phylo_problem *subset) {
    if (!problem->partition)
        return TB_OK;
    phylo_partition *kept = NULL;
    TB_TRY(tb_pool_take(pool, problem->partitions, sizeof *kept, &kept));
    subset->partition = kept;
    subset->partitions = 0;
    for (int64_t k = 0, i = 0; k < problem->partitions; k++) {
        phylo_partition own = problem->partition[k];
        const int64_t end = own.first_pattern + own.patterns;
        own.first_pattern = i;
        while (i < subset->patterns && (rows ? rows[i] : first + i) < end)
            i++;
        own.patterns = i - own.first_pattern;
        if (own.patterns > 0)
            kept[subset->partitions++] = own;
    }
    return TB_OK;
}

static tb_status take_slice(const phylo_problem *problem, int64_t first, int64_t count,
                            tb_pool *pool, phylo_problem *slice) {
    *slice = *problem;
    slice->patterns = count;
    slice->tips += first * problem->taxa;
    slice->counts += first;
    return narrow_partitions(problem, NULL, first, pool, slice);
}

// The rows are in order.
static tb_status take_sample(const phylo_problem *problem, const int64_t *rows, int64_t count,
                             tb_pool *pool, phylo_problem *sample) {
    uint8_t *tips = NULL;
    double *counts = NULL;
    TB_TRY(tb_pool_take(pool, count, (size_t)problem->taxa, &tips));
    TB_TRY(tb_pool_take(pool, count, sizeof *counts, &counts));
    for (int64_t i = 0; i < count; i++) {
        memcpy(tips + i * problem->taxa, problem->tips + rows[i] * problem->taxa, problem->taxa);
        counts[i] = problem->counts[rows[i]];
    }
    *sample = *problem;
    sample->patterns = count;
    sample->tips = tips;
    sample->counts = counts;
    return narrow_partitions(problem, rows, 0, pool, sample);
}

static tb_status try_sample(const phylo_problem *sample, const phylo_output *whole,
                            tb_arrays *truth) {
    const int branches = sample->branches;
    double *oracle = NULL;
    TB_TRY(tb_arrays_add(truth, (tb_array){"sample_sums", .shape = {2, branches + 2}}, &oracle));
    double *stand_in = oracle + branches + 2;
    stand_in[branches + 1] = oracle[branches + 1] = phylo_sites(sample);
    TB_TRY(ask_oracle(sample, &(phylo_output){oracle + branches, whole->column_log_likelihoods,
                                              .gradient = whole->gradient ? oracle : NULL}));
    return ask_stand_in(sample, &(phylo_output){stand_in + branches,
                                                .gradient = whole->gradient ? stand_in : NULL});
}

// The stand-in takes the columns in other groups than the cpu implementation does, so that a fault
// in the grouping cannot agree with itself.
static tb_status find_by_sample(const phylo_problem *problem, const int64_t *rows, int64_t count,
                                tb_pool *pool, tb_arrays *truth) {
    const phylo_output output = phylo_output_of(truth);
    const int64_t cut = problem->patterns / 3 | 1;
    phylo_problem sample, head, tail;
    TB_TRY(take_sample(problem, rows, count, pool, &sample));
    TB_TRY(take_slice(problem, 0, cut, pool, &head));
    TB_TRY(take_slice(problem, cut, problem->patterns - cut, pool, &tail));
    TB_TRY(try_sample(&sample, &output, truth));
    TB_TRY(ask_stand_in(&head, &output));
    TB_TRY(ask_stand_in(&tail, &output));
    return sum_over_sets(problem, &output);
}

// Each partition in a sample needs its own matrices.
static double affordable_columns(const phylo_problem *p, bool gradient, double seconds) {
    const double fewest = 16, nanoseconds_a_state = (gradient ? 2.7 : 1) * (3.6 * p->states + 50);
    const double categories = (double)p->categories / p->partitions;
    const double column_seconds =
        1e-9 * p->branches * (nanoseconds_a_state * p->states * categories + 60);
    const double budget = seconds * omp_get_max_threads(),
                 partitions = budget / (3e-9 * p->branches * categories * pow(p->states, 3));
    const bool has_too_many = p->partitions > fmax(fewest, partitions);
    return fmax(fewest, fmin(budget / column_seconds, has_too_many ? partitions : INFINITY));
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
        tb_pool pool = {0};
        const tb_status status = find_by_sample(&view, rows, count, &pool, truth);
        tb_pool_release(&pool);
        return status;
    }
    if (gradient && isinf(oracle_seconds))
        TB_TRY(phylo_shape_column_derivatives(problem, truth));
    const phylo_output output = phylo_output_of(truth);
    return ask_oracle(&view, &output);
}
