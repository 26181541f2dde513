#include "core/phylo/evaluation.h"

#include <string.h>

#include "core/phylo/range.h"
#include "core/phylo/subtree_split.h"

// Widens the arithmetic as far as the problem needs. In double, the fast walks drop an overlap
// under 1e-280.
static tb_status widen(const phylo_problem *problem, double shrink, phylo_arithmetic *arithmetic) {
    static const double max_bits[] = {
        [PHYLO_IN_SINGLE] = 120, [PHYLO_IN_DOUBLE] = 900, [PHYLO_IN_WIDE] = INFINITY};
    double bits = 0;
    TB_TRY(phylo_exponent_range(problem, shrink, max_bits[*arithmetic], &bits));
    while (bits > max_bits[*arithmetic])
        ++*arithmetic;
    return TB_OK;
}

static tb_status choose_arithmetic(phylo_evaluator *evaluator) {
    phylo_job *job = &evaluator->job;
    evaluator->arithmetic =
        job->settings.precision == TB_SINGLE ? PHYLO_IN_SINGLE : PHYLO_IN_DOUBLE;
    TB_TRY(widen(&job->problem, 0.5, &evaluator->arithmetic));
    if (evaluator->arithmetic == PHYLO_IN_WIDE)
        evaluator->backend = evaluator->backend->wide;
    if (evaluator->arithmetic != PHYLO_IN_SINGLE)
        job->settings.precision = TB_DOUBLE;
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

tb_status phylo_evaluator_open(const tb_context *context, const phylo_backend *backend,
                               const phylo_problem *problem, phylo_settings settings,
                               phylo_evaluator *evaluator) {
    *evaluator =
        (phylo_evaluator){.backend = backend, .job = {.settings = settings, .problem = *problem}};
    phylo_job *job = &evaluator->job;
    tb_pool *host = context->host;
    double *constants = NULL, longest = 0;
    TB_TRY(choose_arithmetic(evaluator));
    TB_TRY(phylo_plan_make(problem, host, &job->plan));
    backend = evaluator->backend;
    const int walked = backend->walks_every_category ? problem->categories : problem->moving;
    TB_TRY(
        phylo_plan_split(problem, backend->ways ? backend->ways(problem, walked) : 1, &job->plan));
    TB_TRY(tb_pool_take(host, job->plan.edges, sizeof(double), &evaluator->lengths));
    TB_TRY(tb_pool_take(host, job->plan.edges + 1, sizeof(double), &evaluator->sums));
    TB_TRY(tb_pool_take(host, problem->branches, sizeof(double), &evaluator->gradient));
    TB_TRY(tb_pool_take(host, problem->sets, 2 * sizeof(double), &evaluator->set_sums));
    TB_TRY(tb_pool_take(host, problem->patterns, sizeof(double), &constants));
    TB_TRY(tb_pool_take(host, 1, backend->engine_bytes, &evaluator->engine));

    find_constants(problem, walked, constants);
    job->constants = constants;
    phylo_edge_lengths(problem, &job->plan, evaluator->lengths);
    for (int e = 0; e < job->plan.edges; e++)
        longest = fmax(longest, evaluator->lengths[e]);
    TB_TRY(phylo_series_make(problem, walked, longest, host, &job->series));
    return backend->prepare(context, job, evaluator->engine);
}

tb_status phylo_evaluator_load(phylo_evaluator *evaluator, const double *lengths) {
    phylo_problem problem = evaluator->job.problem;
    phylo_arithmetic needed = evaluator->arithmetic;
    problem.lengths = lengths;
    TB_TRY(widen(&problem, 1, &needed));
    if (needed > evaluator->arithmetic)
        return TB_FAIL(TB_UNSUPPORTED, "these lengths need a set-up of their own");
    evaluator->job.problem = problem;
    return TB_OK;
}

tb_status phylo_evaluator_poison(const tb_context *context, phylo_evaluator *evaluator) {
    const phylo_job *job = &evaluator->job;
    memset(evaluator->sums, 0xff, (size_t)(job->plan.edges + 1) * sizeof(double));
    memset(evaluator->gradient, 0xff, (size_t)job->problem.branches * sizeof(double));
    memset(evaluator->set_sums, 0xff, (size_t)job->problem.sets * 2 * sizeof(double));
    return evaluator->backend->poison(context, evaluator->engine);
}

static void sum_over_sets(const phylo_problem *problem, const double *gradient, double *sums) {
    for (int set = 0; set < problem->sets; set++) {
        const uint8_t *members = problem->set_members + (int64_t)set * problem->branches;
        long double plain = 0, scaled = 0;
        for (int i = 0; i < problem->branches; i++) {
            // A derivative at a length of zero can be infinite.
            plain += members[i] ? gradient[i] : 0;
            scaled += members[i] && problem->lengths[i] > 0 ? gradient[i] * problem->lengths[i] : 0;
        }
        sums[set] = (double)plain;
        sums[problem->sets + set] = (double)scaled;
    }
}

static tb_status evaluate(const tb_context *context, phylo_evaluator *evaluator, double *terms) {
    const phylo_job *job = &evaluator->job;
    phylo_edge_lengths(&job->problem, &job->plan, evaluator->lengths);
    TB_TRY(evaluator->backend->evaluate(context, evaluator->engine, evaluator->lengths,
                                        evaluator->sums, terms));
    if (!job->settings.gradient)
        return TB_OK;
    for (int i = 0; i < job->problem.branches; i++) {
        const int edge = job->plan.branch_edges[i];
        evaluator->gradient[i] = edge < 0 ? 0 : evaluator->sums[edge];
    }
    sum_over_sets(&job->problem, evaluator->gradient, evaluator->set_sums);
    return TB_OK;
}

tb_status phylo_evaluator_run(const tb_context *context, phylo_evaluator *evaluator) {
    return evaluate(context, evaluator, NULL);
}

typedef struct {
    const phylo_job *job;
    double *derivatives;
} term_reader;

static void add_terms(const void *packed, const void *subject) {
    const term_reader *reader = subject;
    const phylo_problem *problem = &reader->job->problem;
    const phylo_plan *plan = &reader->job->plan;
    const double *terms = packed;
    for (int i = 0; i < problem->branches; i++)
        for (int64_t c = 0; c < problem->patterns; c++) {
            const int64_t edge = plan->branch_edges[i];
            double total = 0;
            for (int64_t r = 0; r < reader->job->series.categories && edge >= 0; r++)
                total += terms[(r * plan->edges + edge) * problem->patterns + c];
            reader->derivatives[i * problem->patterns + c] = total / problem->counts[c];
        }
}

static tb_status fetch_column_derivatives(const tb_context *context, phylo_evaluator *evaluator,
                                          double *derivatives) {
    const phylo_job *job = &evaluator->job;
    tb_context unobserved = *context;
    unobserved.observer = NULL;
    tb_pool pool = {.memory = context->device->memory};
    double *terms = NULL;
    tb_status status = tb_pool_take(&pool, job->problem.patterns * job->plan.edges,
                                    job->series.categories * sizeof *terms, &terms);
    if (status == TB_OK)
        status = evaluate(&unobserved, evaluator, terms);
    if (status == TB_OK)
        status = tb_download(&unobserved, terms, pool.bytes, add_terms,
                             &(term_reader){job, derivatives});
    tb_pool_release(&pool);
    return status;
}

static void copy_if_wanted(double *to, const double *from, int count) {
    if (to)
        memcpy(to, from, (size_t)count * sizeof *to);
}

tb_status phylo_evaluator_fetch(const tb_context *context, phylo_evaluator *evaluator,
                                const phylo_output *output) {
    const phylo_problem *problem = &evaluator->job.problem;
    copy_if_wanted(output->log_likelihood, evaluator->sums + evaluator->job.plan.edges, 1);
    copy_if_wanted(output->gradient, evaluator->gradient, problem->branches);
    copy_if_wanted(output->set_gradient, evaluator->set_sums, problem->sets);
    copy_if_wanted(output->set_scale_gradient, evaluator->set_sums + problem->sets, problem->sets);
    if (output->column_log_likelihoods)
        TB_TRY(tb_device_memory(context)->copy(output->column_log_likelihoods,
                                               evaluator->backend->columns(evaluator->engine),
                                               (size_t)problem->patterns * sizeof(double)));
    return output->column_derivatives
               ? fetch_column_derivatives(context, evaluator, output->column_derivatives)
               : TB_OK;
}
