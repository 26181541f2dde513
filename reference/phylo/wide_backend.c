// Each thread takes its share of the columns through the wide walks, one at a time.
#include <omp.h>

#include "core/phylo/wide_walk.h"
#include "reference/phylo/backend.h"

typedef struct {
    phylo_wide *vectors; // [category][phylo_wide_vectors][state]
    phylo_wide *roots;   // [category]
    double *spare;       // A matrix, or a walker's scaled vector.
    double *terms;       // [edge]
    long double *sums;   // [edge + 1]
} workspace;

typedef struct {
    const phylo_job *job;
    phylo_wide_walk walk;
    double *matrices, *columns;
    int threads;
    workspace *workspaces; // [thread]
} engine;

static tb_status take_workspace(tb_pool *pool, const engine *e, workspace *own) {
    const int64_t vectors = e->job->series.categories * phylo_wide_vectors(&e->walk);
    TB_TRY(tb_pool_take(pool, vectors, e->walk.states * sizeof *own->vectors, &own->vectors));
    TB_TRY(tb_pool_take(pool, e->job->series.categories, sizeof *own->roots, &own->roots));
    TB_TRY(tb_pool_take(pool, e->walk.matrix_entries, sizeof *own->spare, &own->spare));
    TB_TRY(tb_pool_take(pool, e->job->plan.edges, sizeof *own->terms, &own->terms));
    return tb_pool_take(pool, e->job->plan.edges + 1, sizeof *own->sums, &own->sums);
}

static tb_status prepare(const tb_context *context, const phylo_job *job, void *state) {
    engine *e = state;
    *e = (engine){job, phylo_wide_walk_of(job), .threads = omp_get_max_threads()};
    if (e->threads > job->problem.patterns)
        e->threads = (int)job->problem.patterns;
    TB_TRY(tb_pool_take(context->host, (int64_t)job->series.categories * job->plan.edges,
                        e->walk.matrix_entries * sizeof(double), &e->matrices));
    e->walk.matrices = e->matrices;
    TB_TRY(tb_pool_take(context->host, e->threads, sizeof *e->workspaces, &e->workspaces));
    for (int i = 0; i < e->threads; i++)
        TB_TRY(take_workspace(context->host, e, &e->workspaces[i]));
    return tb_pool_take(context->host, job->problem.patterns, sizeof(double), &e->columns);
}

static tb_status poison(const tb_context *context, void *state) {
    const engine *e = state;
    return tb_poison(context, e->columns, (size_t)e->job->problem.patterns * sizeof(double));
}

static void make_matrices(const engine *e) {
    const int64_t edges = e->job->plan.edges;
#pragma omp parallel for schedule(dynamic, 16) num_threads(e->threads)
    for (int64_t i = 0; i < e->job->series.categories * edges; i++)
        phylo_series_sum(&e->job->series, (int)(i / edges), e->walk.lengths[i % edges],
                         e->matrices + i * e->walk.matrix_entries,
                         e->workspaces[omp_get_thread_num()].spare);
}

static phylo_wide_walker walker_of(const phylo_wide_walk *walk, const workspace *own,
                                   const uint8_t *symbols, int category) {
    phylo_wide *vectors = own->vectors + category * phylo_wide_vectors(walk) * walk->states;
    return (phylo_wide_walker){walk, category, symbols, vectors, own->spare, .stride = 1};
}

static void walk_column(const engine *e, const phylo_wide_walk *walk, const workspace *own,
                        int64_t pattern, double *terms) {
    const phylo_problem *problem = &e->job->problem;
    const uint8_t *symbols = problem->tips + pattern * problem->taxa;
    const int64_t edges = e->job->plan.edges;
    const double count = problem->counts[pattern];
    phylo_wide *roots = own->roots;
    for (int r = 0; r < walk->mixture.categories; r++) {
        const phylo_wide_walker walker = walker_of(walk, own, symbols, r);
        roots[r] = phylo_wide_up(&walker);
    }
    const phylo_wide likelihood = phylo_wide_mix(walk, pattern, roots, 1);
    e->columns[pattern] = phylo_wide_log(likelihood);
    own->sums[edges] += count * e->columns[pattern];
    for (int r = 0; r < walk->mixture.categories && walk->gradient; r++) {
        const phylo_wide_walker walker = walker_of(walk, own, symbols, r);
        phylo_wide_down(&walker, roots[r], likelihood, own->terms);
        for (int64_t edge = 0; edge < edges; edge++) {
            own->sums[edge] += count * own->terms[edge];
            if (terms)
                terms[(r * edges + edge) * problem->patterns + pattern] = count * own->terms[edge];
        }
    }
}

// Four states are compiled apart, which unrolls their loops.
__attribute__((flatten)) static void walk_share(const engine *e, int share, double *terms) {
    const workspace *own = &e->workspaces[share];
    const phylo_wide_walk walk = e->walk;
    memset(own->sums, 0, (size_t)(e->job->plan.edges + 1) * sizeof *own->sums);
    for (int64_t pattern = share; pattern < e->job->problem.patterns; pattern += e->threads)
        if (walk.states == 4) {
            phylo_wide_walk four = walk;
            four.states = 4;
            walk_column(e, &four, own, pattern, terms);
        } else {
            walk_column(e, &walk, own, pattern, terms);
        }
}

static tb_status evaluate(const tb_context *context, void *state, const double *lengths,
                          double *sums, double *terms) {
    engine *e = state;
    e->walk.lengths = lengths;
    tb_mark(context, "matrices");
    make_matrices(e);
    tb_mark(context, "walks");
#pragma omp parallel for num_threads(e->threads)
    for (int share = 0; share < e->threads; share++)
        walk_share(e, share, terms);
    for (int edge = 0; edge <= e->job->plan.edges; edge++) {
        long double sum = 0;
        for (int share = 0; share < e->threads; share++)
            sum += e->workspaces[share].sums[edge];
        sums[edge] = (double)sum;
    }
    tb_mark(context, NULL);
    return TB_OK;
}

static const double *columns(const void *state) {
    return ((const engine *)state)->columns;
}

const phylo_backend phylo_cpu_wide_backend = {
    .engine_bytes = sizeof(engine),
    .prepare = prepare,
    .poison = poison,
    .evaluate = evaluate,
    .columns = columns,
};
