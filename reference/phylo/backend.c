// Threads take tiles of columns through both passes, so a tile's messages never leave the cache.
#include "reference/phylo/backend.h"

#include <omp.h>

#include <string.h>

#include "core/base/processor.h"
#include "core/phylo/codes.h"
#include "core/phylo/mixture.h"
#include "reference/blas.h"
#include "reference/phylo/tables.h"

// Below so many states, BLAS loses more by packing its operands than it gains by its blocking.
enum { FEWEST_STATES_FOR_BLAS = 120 };

// The fastest width by measurement, with both AVX2 and AVX-512.
enum { FOUR_STATE_ROW_BYTES = 576 };

typedef struct {
    phylo_cpu_walk walk;
    const phylo_cpu_kernels *kernels;
    phylo_mixture mixture;
    int threads, tile_columns;
    phylo_tile *tiles; // [thread]
    double *rooms;     // [thread][phylo_cpu_tables_room]

    // A chunk is a run of tiles with sums of its own, so the bits do not depend on who takes it.
    int64_t tile_count, chunks;
    double *chunk_sums; // [chunk][edge + 1]
    double *columns;
} engine;

static const phylo_cpu_kernels *kernels_for(tb_precision precision) {
    static const phylo_cpu_kernels *const instances[TB_SIMD_LEVELS][2] = {
        {&phylo_kernels_plain_64, &phylo_kernels_plain_32},
#ifdef __x86_64__
        {&phylo_kernels_avx2_64, &phylo_kernels_avx2_32},
        {&phylo_kernels_avx512_64, &phylo_kernels_avx512_32},
#endif
    };
    return instances[tb_simd_allowed()][precision];
}

// With four states there is little to reuse, and a step's vectors should fit the first-level cache.
static int most_vectors(const engine *e) {
    const size_t vector_bytes =
        e->kernels->lanes * tb_precision_bytes(e->walk.job->settings.precision);
    return e->walk.rows != 4 || vector_bytes < 32 ? PHYLO_MOST_VECTORS
                                                  : (int)(FOUR_STATE_ROW_BYTES / vector_bytes);
}

// Wide tiles reuse each matrix more, and narrow ones keep every thread busy to the end.
static int choose_vectors(const engine *e) {
    const phylo_problem *problem = &e->walk.job->problem;
    int best = PHYLO_STRIP;
    double least_cost = INFINITY;
    for (int vectors = PHYLO_STRIP; vectors <= most_vectors(e); vectors += PHYLO_STRIP) {
        const int64_t at_once = (int64_t)vectors * e->kernels->lanes * e->threads;
        const double cost = (double)tb_round_up(problem->patterns, at_once) * (1 + 1.0 / vectors);
        best = cost < least_cost ? vectors : best;
        least_cost = fmin(cost, least_cost);
    }
    return best;
}

static tb_status take_tile(tb_pool *pool, const engine *e, phylo_tile *tile) {
    const phylo_job *job = e->walk.job;
    const int64_t categories = job->series.categories;
    const size_t block_bytes =
        (size_t)e->walk.rows * e->tile_columns * tb_precision_bytes(job->settings.precision);
    if (job->settings.gradient)
        TB_TRY(tb_pool_take(pool, categories * job->plan.steps, block_bytes, &tile->messages));
    TB_TRY(tb_pool_take(pool, job->plan.slots + PHYLO_SPARE_BLOCKS, block_bytes, &tile->stack));
    TB_TRY(tb_pool_take(pool, categories * e->tile_columns, sizeof(double), &tile->roots));
    TB_TRY(tb_pool_take(pool, categories * e->tile_columns, sizeof(int32_t), &tile->exponents));
    return tb_pool_take(pool, job->plan.edges, e->kernels->lanes * sizeof(double), &tile->sums);
}

static tb_status take_memory(tb_pool *pool, engine *e) {
    const phylo_job *job = e->walk.job;
    uint8_t *tips = NULL;
    TB_TRY(tb_pool_take(pool, e->walk.padded_patterns, job->plan.taxa, &tips));
    phylo_tips_by_taxon(&job->problem, e->walk.padded_patterns, tips);
    e->walk.tips = tips;
    TB_TRY(tb_pool_take(pool, e->threads, sizeof *e->tiles, &e->tiles));
    for (int i = 0; i < e->threads; i++)
        TB_TRY(take_tile(pool, e, &e->tiles[i]));
    TB_TRY(tb_pool_take(pool, e->threads * phylo_cpu_tables_room(&e->walk), sizeof(double),
                        &e->rooms));
    TB_TRY(tb_pool_take(pool, e->chunks * (job->plan.edges + 1), sizeof(double), &e->chunk_sums));
    return tb_pool_take(pool, job->problem.patterns, sizeof(double), &e->columns);
}

static tb_status prepare(const tb_context *context, const phylo_job *job, void *state) {
    const phylo_problem *problem = &job->problem;
    engine *e = state;
    e->kernels = kernels_for(job->settings.precision);
    e->threads = omp_get_max_threads();
    e->mixture = (phylo_mixture){job->series.categories, problem->rates, problem->weights,
                                 problem->counts, job->constants};
    e->walk = (phylo_cpu_walk){
        .job = job,
        .rows = problem->states == 4 ? 4 : (int)tb_round_up(problem->states, e->kernels->lanes),
        .uses_blas = problem->states >= FEWEST_STATES_FOR_BLAS};
    e->walk.vectors = choose_vectors(e);
    e->tile_columns = e->walk.vectors * e->kernels->lanes;
    e->walk.padded_patterns = tb_round_up(problem->patterns, e->tile_columns);
    e->tile_count = e->walk.padded_patterns / e->tile_columns;
    e->chunks = e->tile_count < 16 * e->threads ? e->tile_count : 16 * e->threads;
    TB_TRY(phylo_cpu_tables_prepare(context, e->kernels->lanes, &e->walk));
    return take_memory(context->host, e);
}

static tb_status poison(const tb_context *context, void *state) {
    const engine *e = state;
    const phylo_job *job = e->walk.job;
    TB_TRY(tb_poison(context, e->chunk_sums, e->chunks * (job->plan.edges + 1) * sizeof(double)));
    return tb_poison(context, e->columns, (size_t)job->problem.patterns * sizeof(double));
}

// Returns the tile's part of lnL.
static double walk_tile(const engine *e, const phylo_tile *tile) {
    const phylo_job *job = e->walk.job;
    double log_likelihood = 0;
    for (int r = 0; r < job->series.categories; r++)
        e->kernels->up(&e->walk, tile, r);
    for (int64_t c = 0, pattern = tile->first; c < e->tile_columns; c++, pattern++) {
        if (pattern < job->problem.patterns) {
            e->columns[pattern] = phylo_mix(&e->mixture, pattern, tile->roots + c,
                                            tile->exponents + c, e->tile_columns);
            log_likelihood += job->problem.counts[pattern] * e->columns[pattern];
        }
        for (int r = 0; r < job->series.categories && pattern >= job->problem.patterns; r++)
            tile->roots[r * e->tile_columns + c] = 0;
    }
    for (int r = job->series.categories - 1; r >= 0 && job->settings.gradient; r--)
        e->kernels->down(&e->walk, tile, r);
    return log_likelihood;
}

static void walk_chunk(const engine *e, int64_t chunk, phylo_tile tile) {
    const int edges = e->walk.job->plan.edges, lanes = e->kernels->lanes;
    double *sums = e->chunk_sums + chunk * (edges + 1), log_likelihood = 0;
    for (int64_t i = chunk * e->tile_count / e->chunks; i < (chunk + 1) * e->tile_count / e->chunks;
         i++) {
        tile.first = i * e->tile_columns;
        log_likelihood += walk_tile(e, &tile);
    }
    sums[edges] = log_likelihood;
    for (int edge = 0; edge < edges && e->walk.job->settings.gradient; edge++) {
        sums[edge] = 0;
        for (double *lane = tile.sums + edge * lanes; lane < tile.sums + (edge + 1) * lanes;
             lane++) {
            sums[edge] += *lane;
            *lane = 0;
        }
    }
}

static tb_status make_tables(const tb_context *context, const engine *e, const double *lengths) {
    const phylo_job *job = e->walk.job;
#pragma omp parallel num_threads(e->threads)
    {
        double *room = e->rooms + omp_get_thread_num() * phylo_cpu_tables_room(&e->walk);
        phylo_cpu_table_fill(job, &e->walk.tip_tables, lengths, room);
        phylo_cpu_table_fill(job, &e->walk.matrices, lengths, room);
    }
    TB_TRY(phylo_table_patch(context, job, &e->walk.tip_tables, lengths));
    return phylo_table_patch(context, job, &e->walk.matrices, lengths);
}

static void walk_chunks(const engine *e, double *sums, double *terms) {
    const int edges = e->walk.job->plan.edges;
#pragma omp parallel for schedule(dynamic) num_threads(e->threads)
    for (int64_t chunk = 0; chunk < e->chunks; chunk++) {
        phylo_tile tile = e->tiles[omp_get_thread_num()];
        tile.terms = terms;
        walk_chunk(e, chunk, tile);
    }
    memset(sums, 0, (size_t)(edges + 1) * sizeof *sums);
    for (int64_t chunk = 0; chunk < e->chunks; chunk++)
        for (int edge = e->walk.job->settings.gradient ? 0 : edges; edge <= edges; edge++)
            sums[edge] += e->chunk_sums[chunk * (edges + 1) + edge];
}

static tb_status evaluate(const tb_context *context, void *state, const double *lengths,
                          double *sums, double *terms) {
    const int blas_threads = reference_blas_step_aside();
    tb_mark(context, "matrices");
    const tb_status status = make_tables(context, state, lengths);
    tb_mark(context, "walks");
    if (status == TB_OK)
        walk_chunks(state, sums, terms);
    tb_mark(context, NULL);
    reference_blas_resume(blas_threads);
    return status;
}

static const double *columns(const void *state) {
    return ((const engine *)state)->columns;
}

const phylo_backend phylo_cpu_backend = {
    .engine_bytes = sizeof(engine),
    .prepare = prepare,
    .poison = poison,
    .evaluate = evaluate,
    .columns = columns,
};
