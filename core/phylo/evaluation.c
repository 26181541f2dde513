#include "core/phylo/evaluation.h"

#include <string.h>

#include "core/phylo/bundle.h"
#include "core/phylo/range.h"
#include "core/phylo/sets.h"

// In single, the fast walks drop what is under 2^-126, which must be within the rounding of an
// overlap, and they may divide the weight of all the sites by one. In double, they drop an overlap
// under 1e-280.
static double max_bits(const phylo_problem *part, phylo_arithmetic arithmetic) {
    if (arithmetic != PHYLO_IN_SINGLE)
        return arithmetic == PHYLO_IN_DOUBLE ? 900 : INFINITY;
    return fmin(102, 126 - log2(phylo_sites(part) * phylo_longest(part->rates, part->moving)));
}

// Widens the arithmetic as far as any partition needs.
static tb_status widen(const phylo_problem *problem, double shrink, phylo_arithmetic *arithmetic) {
    for (int k = 0; k < problem->partitions && *arithmetic != PHYLO_IN_WIDE; k++) {
        const phylo_problem part = phylo_problem_part(problem, k);
        double bits = 0;
        TB_TRY(phylo_exponent_range(&part, shrink, max_bits(&part, *arithmetic), &bits));
        while (bits > max_bits(&part, *arithmetic))
            ++*arithmetic;
    }
    return TB_OK;
}

static tb_status choose_arithmetic(phylo_evaluator *e) {
    e->arithmetic = e->settings.precision == TB_SINGLE ? PHYLO_IN_SINGLE : PHYLO_IN_DOUBLE;
    TB_TRY(widen(&e->problem, 0.5, &e->arithmetic));
    if (e->arithmetic == PHYLO_IN_WIDE)
        e->backend = e->backend->wide;
    if (e->arithmetic != PHYLO_IN_SINGLE)
        e->settings.precision = TB_DOUBLE;
    return TB_OK;
}

static bool every_tip_allows(const phylo_problem *problem, int64_t pattern, int state) {
    const uint8_t *tips = problem->tips + pattern * problem->taxa;
    for (int t = 0; t < problem->taxa; t++)
        if (!problem->symbol_states[tips[t] * problem->states + state])
            return false;
    return true;
}

// In a category of rate zero, all the taxa have the root's state, whatever the lengths.
static void find_constants(const phylo_problem *problem, int first_category, double *constants) {
#pragma omp parallel for
    for (int64_t c = 0; c < problem->patterns; c++)
        for (int r = first_category; r < problem->categories; r++)
            for (int s = 0; s < problem->states; s++)
                if (every_tip_allows(problem, c, s))
                    constants[c] +=
                        problem->weights[r] * problem->frequencies[r * problem->states + s];
}

static int walked_categories(const phylo_evaluator *e, const phylo_problem *problem) {
    return e->backend->walks_every_category ? problem->categories : problem->moving;
}

// All of its job but the plan and the series.
static tb_status describe_task(phylo_evaluator *e, tb_pool *pool, phylo_task *task) {
    phylo_job *job = &task->job;
    double *constants = NULL;
    job->settings = e->settings;
    job->problem = phylo_problem_part(&e->problem, task->first_partition);
    job->categories = walked_categories(e, &job->problem);
    if (task->partitions > 1)
        TB_TRY(phylo_bundle(&e->problem, e->backend->bundle_columns, pool, job, e->first_columns));
    TB_TRY(tb_pool_take(pool, job->problem.patterns, sizeof *constants, &constants));
    for (int k = task->first_partition; k < task->first_partition + task->partitions; k++) {
        const phylo_problem part = phylo_problem_part(&e->problem, k);
        find_constants(&part, walked_categories(e, &part), constants + e->first_columns[k]);
    }
    job->constants = constants;
    return TB_OK;
}

static tb_status describe_tasks(phylo_evaluator *e, tb_pool *pool) {
    const int partitions = e->problem.partitions;
    e->task_count = e->backend->bundle_columns ? 1 : partitions;
    TB_TRY(tb_pool_take(pool, e->task_count, sizeof *e->tasks, &e->tasks));
    TB_TRY(tb_pool_take(pool, partitions, sizeof *e->first_columns, &e->first_columns));
    for (int i = 0; i < e->task_count; i++) {
        e->tasks[i] = (phylo_task){.first_partition = i, .partitions = partitions / e->task_count};
        TB_TRY(describe_task(e, pool, &e->tasks[i]));
    }
    return TB_OK;
}

static tb_status take_results(phylo_evaluator *e, tb_pool *pool) {
    const int edges = e->plan.edges, branches = e->problem.branches, sets = e->problem.sets;
    TB_TRY(tb_pool_take(pool, edges, sizeof(double), &e->lengths));
    TB_TRY(tb_pool_take(pool, edges + 1, sizeof(double), &e->sums));
    TB_TRY(tb_pool_take(pool, edges + 1, sizeof(double), &e->task_sums));
    TB_TRY(tb_pool_take(pool, edges + 1, sizeof(long double), &e->long_sums));
    TB_TRY(tb_pool_take(pool, branches, sizeof(double), &e->gradient));
    TB_TRY(tb_pool_take(pool, sets, 2 * sizeof(double), &e->set_sums));
    return tb_pool_take(pool, sets ? 2 * branches : 0, sizeof(long double), &e->set_terms);
}

static tb_status open_corrections(phylo_evaluator *e, tb_pool *pool) {
    TB_TRY(tb_pool_take(pool, e->problem.partitions, sizeof(void *), &e->corrections));
    TB_TRY(tb_pool_take(pool, e->problem.partitions, sizeof(double), &e->sites));
    for (int k = 0; k < e->problem.partitions; k++) {
        const phylo_problem part = phylo_problem_part(&e->problem, k);
        if (!part.variable_only)
            continue;
        e->sites[k] = phylo_sites(&part);
        TB_TRY(tb_pool_take(pool, 1, sizeof(phylo_ascertainment), &e->corrections[k]));
        TB_TRY(phylo_ascertainment_open(&part, &e->plan, e->lengths, pool, e->corrections[k]));
    }
    return TB_OK;
}

static tb_status prepare_task(const tb_context *context, const phylo_evaluator *e,
                              phylo_task *task) {
    phylo_job *job = &task->job;
    job->plan = e->plan;
    TB_TRY(phylo_series_make(&job->problem, task->partitions * job->categories,
                             phylo_longest(e->lengths, e->plan.edges), context->host,
                             &job->series));
    TB_TRY(tb_pool_take(context->host, 1, e->backend->engine_bytes, &task->engine));
    return e->backend->prepare(context, job, task->engine);
}

tb_status phylo_evaluator_open(const tb_context *context, const phylo_backend *backend,
                               const phylo_problem *problem, phylo_settings settings,
                               phylo_evaluator *evaluator) {
    phylo_evaluator *e = evaluator;
    *e = (phylo_evaluator){*problem, settings, .backend = backend};
    TB_TRY(choose_arithmetic(e));
    TB_TRY(describe_tasks(e, context->host));
    TB_TRY(phylo_plan_make(problem, context->host, &e->plan));
    TB_TRY(take_results(e, context->host));
    phylo_edge_lengths(problem, &e->plan, e->lengths);
    for (int i = 0; i < e->task_count; i++)
        TB_TRY(prepare_task(context, e, &e->tasks[i]));
    return open_corrections(e, context->host);
}

tb_status phylo_evaluator_load(phylo_evaluator *evaluator, const double *lengths) {
    phylo_problem problem = evaluator->problem;
    phylo_arithmetic needed = evaluator->arithmetic;
    problem.lengths = lengths;
    TB_TRY(widen(&problem, 1, &needed));
    if (needed > evaluator->arithmetic)
        return TB_FAIL(TB_UNSUPPORTED, "these lengths need a set-up of their own");
    evaluator->problem = problem;
    return TB_OK;
}

tb_status phylo_evaluator_poison(const tb_context *context, phylo_evaluator *evaluator) {
    memset(evaluator->sums, 0xff, (size_t)(evaluator->plan.edges + 1) * sizeof(double));
    memset(evaluator->gradient, 0xff, (size_t)evaluator->problem.branches * sizeof(double));
    memset(evaluator->set_sums, 0xff, (size_t)evaluator->problem.sets * 2 * sizeof(double));
    for (int i = 0; i < evaluator->task_count; i++)
        TB_TRY(evaluator->backend->poison(context, evaluator->tasks[i].engine));
    return TB_OK;
}

static tb_status run_tasks(const tb_context *context, const phylo_evaluator *e) {
    const int edges = e->plan.edges;
    if (e->task_count == 1)
        return e->backend->evaluate(context, e->tasks->engine, e->lengths, e->sums, NULL);
    memset(e->long_sums, 0, (size_t)(edges + 1) * sizeof *e->long_sums);
    for (int i = 0; i < e->task_count; i++) {
        TB_TRY(e->backend->evaluate(context, e->tasks[i].engine, e->lengths, e->task_sums, NULL));
        for (int edge = e->settings.gradient ? 0 : edges; edge <= edges; edge++) {
            e->long_sums[edge] += e->task_sums[edge];
            e->sums[edge] = (double)e->long_sums[edge];
        }
    }
    return TB_OK;
}

// Where no column can vary, every one is impossible already.
static double log_chance_of(const phylo_ascertainment *correction) {
    return correction && correction->chance > 0 ? log(correction->chance) : 0;
}

static tb_status fetch_columns(const tb_context *context, const phylo_evaluator *e, int partition,
                               double *columns) {
    const int64_t count = phylo_problem_part(&e->problem, partition).patterns;
    const double *found = e->backend->columns(e->tasks[partition % e->task_count].engine);
    const double log_chance = log_chance_of(e->corrections[partition]);
    TB_TRY(tb_device_memory(context)->copy(columns, found + e->first_columns[partition],
                                           (size_t)count * sizeof *columns));
    for (int64_t c = 0; c < count; c++)
        columns[c] -= log_chance;
    return TB_OK;
}

// An impossible column is left out of the gradient, and so is its share of the correction.
static tb_status count_possible_sites(const tb_context *context, const phylo_evaluator *e,
                                      int partition, double *sites) {
    const phylo_problem part = phylo_problem_part(&e->problem, partition);
    tb_pool scratch = {0};
    double *columns = NULL;
    tb_status status = tb_pool_take(&scratch, part.patterns, sizeof *columns, &columns);
    if (status == TB_OK)
        status = fetch_columns(context, e, partition, columns);
    *sites = 0;
    for (int64_t c = 0; c < part.patterns && status == TB_OK; c++)
        *sites += isinf(columns[c]) ? 0 : part.counts[c];
    tb_pool_release(&scratch);
    return status;
}

static tb_status correct(const tb_context *context, const phylo_evaluator *e, int partition) {
    phylo_ascertainment *correction = e->corrections[partition];
    const int edges = e->plan.edges;
    double sites = e->sites[partition];
    tb_mark(context, "ascertainment");
    phylo_ascertainment_run(correction, e->lengths, e->settings.gradient);
    tb_mark(context, NULL);
    if (isinf(e->sums[edges]))
        TB_TRY(count_possible_sites(context, e, partition, &sites));
    e->sums[edges] -= sites * log_chance_of(correction);
    for (int edge = 0; edge < edges && e->settings.gradient; edge++)
        e->sums[edge] -= sites * correction->slopes[edge];
    return TB_OK;
}

// A derivative at a length of zero can be infinite.
static void sum_over_sets(const phylo_evaluator *e) {
    const phylo_problem *problem = &e->problem;
    long double *terms = e->set_terms + problem->branches;
    for (int i = 0; i < problem->branches; i++)
        terms[i] = e->gradient[i];
    phylo_sum_over_sets(problem, e->set_terms, e->set_sums);
    for (int i = 0; i < problem->branches; i++)
        terms[i] = problem->lengths[i] > 0 ? terms[i] * problem->lengths[i] : 0;
    phylo_sum_over_sets(problem, e->set_terms, e->set_sums + problem->sets);
}

tb_status phylo_evaluator_run(const tb_context *context, phylo_evaluator *evaluator) {
    const phylo_evaluator *e = evaluator;
    phylo_edge_lengths(&e->problem, &e->plan, e->lengths);
    TB_TRY(run_tasks(context, e));
    for (int k = 0; k < e->problem.partitions; k++)
        if (e->corrections[k])
            TB_TRY(correct(context, e, k));
    if (!e->settings.gradient)
        return TB_OK;
    for (int i = 0; i < e->problem.branches; i++) {
        const int edge = e->plan.branch_edges[i];
        e->gradient[i] = edge < 0 ? 0 : e->sums[edge];
    }
    if (e->problem.sets > 0)
        sum_over_sets(e);
    return TB_OK;
}

typedef struct {
    const phylo_evaluator *evaluator;
    const phylo_task *task;
    const phylo_output *output;
} term_reader;

static void add_partition_terms(const term_reader *reader, int partition, const double *terms) {
    const phylo_evaluator *e = reader->evaluator;
    const phylo_job *job = &reader->task->job;
    const phylo_ascertainment *correction = e->corrections[partition];
    const phylo_problem part = phylo_problem_part(&e->problem, partition);
    const int64_t first = phylo_first_pattern(&e->problem, partition);
    for (int64_t i = 0; i < part.branches; i++) {
        const int64_t edge = e->plan.branch_edges[i];
        double *derivatives = reader->output->column_derivatives + i * e->problem.patterns + first;
        for (int64_t c = 0; c < part.patterns; c++) {
            double total = 0;
            for (int64_t r = 0; r < job->categories && edge >= 0; r++)
                total += terms[(r * e->plan.edges + edge) * job->problem.patterns + c];
            derivatives[c] = total / part.counts[c];
            if (correction && edge >= 0 &&
                !isinf(reader->output->column_log_likelihoods[first + c]))
                derivatives[c] -= correction->slopes[edge];
        }
    }
}

static void add_terms(const void *packed, const void *subject) {
    const term_reader *reader = subject;
    const phylo_task *task = reader->task;
    for (int k = task->first_partition; k < task->first_partition + task->partitions; k++)
        add_partition_terms(reader, k,
                            (const double *)packed + reader->evaluator->first_columns[k]);
}

static tb_status fetch_column_derivatives(const tb_context *context, const term_reader *reader) {
    const phylo_evaluator *e = reader->evaluator;
    const phylo_job *job = &reader->task->job;
    tb_context unobserved = *context;
    unobserved.observer = NULL;
    tb_pool pool = {.memory = context->device->memory};
    double *terms = NULL;
    tb_status status = tb_pool_take(&pool, job->problem.patterns * job->plan.edges,
                                    job->categories * sizeof *terms, &terms);
    if (status == TB_OK)
        status = e->backend->evaluate(&unobserved, reader->task->engine, e->lengths, e->task_sums,
                                      terms);
    if (status == TB_OK)
        status = tb_download(&unobserved, terms, pool.bytes, add_terms, reader);
    tb_pool_release(&pool);
    return status;
}

static void copy_if_wanted(double *to, const double *from, int count) {
    if (to)
        memcpy(to, from, (size_t)count * sizeof *to);
}

tb_status phylo_evaluator_fetch(const tb_context *context, phylo_evaluator *evaluator,
                                const phylo_output *output) {
    const phylo_evaluator *e = evaluator;
    const phylo_problem *problem = &e->problem;
    copy_if_wanted(output->log_likelihood, e->sums + e->plan.edges, 1);
    copy_if_wanted(output->gradient, e->gradient, problem->branches);
    copy_if_wanted(output->set_gradient, e->set_sums, problem->sets);
    copy_if_wanted(output->set_scale_gradient, e->set_sums + problem->sets, problem->sets);
    for (int k = 0; k < problem->partitions && output->column_log_likelihoods; k++)
        TB_TRY(fetch_columns(context, e, k,
                             output->column_log_likelihoods + phylo_first_pattern(problem, k)));
    for (int i = 0; i < e->task_count && output->column_derivatives; i++)
        TB_TRY(fetch_column_derivatives(context, &(term_reader){e, &e->tasks[i], output}));
    return TB_OK;
}
