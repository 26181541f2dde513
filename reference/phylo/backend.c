// Threads take tiles of columns through both passes, so a tile's messages stay near the core.
#include "reference/phylo/backend.h"

#include <omp.h>
#include <string.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "core/base/processor.h"
#include "core/phylo/mixture.h"
#include "reference/blas.h"
#include "reference/phylo/tables.h"
#include "reference/phylo/tiling.h"

// Below so many states, BLAS loses more by packing its operands than it gains by its blocking.
enum { MIN_STATES_FOR_BLAS = 120 };

// Whole strips, with vectors of any width.
enum { BUNDLE_COLUMNS = 16 * PHYLO_STRIP };

typedef struct {
    phylo_cpu_walk walk;
    const phylo_cpu_kernels *kernels;
    phylo_mixture mixture;
    int threads;
    phylo_tiling tiling;
    phylo_tile *tiles;           // [thread]
    phylo_tile_results *results; // [tile] if threads go by category, and otherwise [thread].
    double *rooms;               // [thread][phylo_cpu_tables_room]

    // A chunk is a run of tiles with sums of its own, so the bits do not depend on who takes it.
    int64_t chunks;
    long double *chunk_sums; // [chunk][edge + 1]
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

static tb_status take_results(tb_pool *pool, const engine *e, phylo_tile_results *found) {
    const phylo_job *job = e->walk.job;
    const int64_t roots = (int64_t)job->categories * e->tiling.columns;
    if (job->settings.gradient && job->problem.states != 4)
        TB_TRY(tb_pool_take(pool, roots * job->plan.steps * PHYLO_STEP_SUMS,
                            tb_precision_bytes(job->settings.precision), &found->waiting));
    TB_TRY(tb_pool_take(pool, roots, sizeof(double), &found->roots));
    return tb_pool_take(pool, roots, sizeof(int32_t), &found->exponents);
}

static tb_status take_tile(tb_pool *pool, const engine *e, phylo_tile *tile) {
    const phylo_job *job = e->walk.job;
    const size_t block_bytes =
        (size_t)e->walk.rows * e->tiling.columns * tb_precision_bytes(job->settings.precision);
    const int64_t messages = (job->categories - 1) * e->walk.category_blocks + job->plan.steps;
    if (job->settings.gradient)
        TB_TRY(tb_pool_take(pool, messages, block_bytes, &tile->messages));
    TB_TRY(tb_pool_take(pool, job->plan.slots + PHYLO_SPARE_BLOCKS, block_bytes, &tile->stack));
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
    const int64_t results = e->tiling.by_category ? e->tiling.count : e->threads;
    TB_TRY(tb_pool_take(pool, results, sizeof *e->results, &e->results));
    for (int i = 0; i < results; i++)
        TB_TRY(take_results(pool, e, &e->results[i]));
    TB_TRY(tb_pool_take(pool, e->threads * phylo_cpu_tables_room(&e->walk), sizeof(double),
                        &e->rooms));
    TB_TRY(tb_pool_take(pool, e->chunks * (job->plan.edges + 1), sizeof *e->chunk_sums,
                        &e->chunk_sums));
    return tb_pool_take(pool, job->problem.patterns, sizeof(double), &e->columns);
}

static tb_status prepare(const tb_context *context, const phylo_job *job, void *state) {
    const phylo_problem *problem = &job->problem;
    engine *e = state;
    e->kernels = kernels_for(job->settings.precision);
    e->threads = omp_get_max_threads();
    e->mixture = (phylo_mixture){job->categories, problem->rates, problem->weights, problem->counts,
                                 job->constants};
    e->tiling = phylo_choose_tiling(
        &(phylo_workload){.states = problem->states,
                          .categories = job->categories,
                          .taxa = problem->taxa,
                          .patterns = problem->patterns,
                          .number_bytes = (int)tb_precision_bytes(job->settings.precision),
                          .lanes = e->kernels->lanes,
                          .threads = e->threads,
                          .tile_columns = job->first_categories ? BUNDLE_COLUMNS : 0});
    e->walk = (phylo_cpu_walk){
        .job = job,
        .rows = problem->states == 4 ? 4 : (int)tb_round_up(problem->states, e->kernels->lanes),
        .vectors = e->tiling.vectors,
        .padded_patterns = e->tiling.count * e->tiling.columns,
        .category_blocks = problem->states == 4 ? job->plan.steps : 0,
        .uses_blas = problem->states >= MIN_STATES_FOR_BLAS};
    e->chunks = e->tiling.count < 16 * e->threads ? e->tiling.count : 16 * e->threads;
    TB_TRY(phylo_cpu_tables_prepare(context, e->kernels->lanes, &e->walk));
    return take_memory(context->host, e);
}

static tb_status poison(const tb_context *context, void *state) {
    const engine *e = state;
    const phylo_job *job = e->walk.job;
    TB_TRY(tb_poison(context, e->chunk_sums,
                     e->chunks * (job->plan.edges + 1) * sizeof *e->chunk_sums));
    return tb_poison(context, e->columns, (size_t)job->problem.patterns * sizeof(double));
}

// The tile gets the calling thread's memory.
static phylo_tile tile_at(const engine *e, int64_t index, double *terms) {
    const phylo_job *job = e->walk.job;
    phylo_tile tile = e->tiles[omp_get_thread_num()];
    tile.first = index * e->tiling.columns;
    tile.columns = (int)fmin(e->tiling.columns, (double)(job->problem.patterns - tile.first));
    while (tile.columns > 1 && job->problem.counts[tile.first + tile.columns - 1] == 0)
        tile.columns--;
    tile.found = e->results[e->tiling.by_category ? index : omp_get_thread_num()];
    tile.terms = terms;
    tile.first_category = job->first_categories ? job->first_categories[index] : 0;
    tile.categories = job->categories;
    while (job->problem.weights[tile.first_category + tile.categories - 1] == 0 &&
           tile.categories > 1)
        tile.categories--;
    return tile;
}

// Turns the tile's roots into the categories' weights, and returns its part of lnL.
static double mix_categories(const engine *e, const phylo_tile *tile) {
    const phylo_job *job = e->walk.job;
    const int64_t width = e->tiling.columns;
    phylo_mixture mixture = phylo_mixture_from(e->mixture, tile->first_category);
    mixture.categories = tile->categories;
    double log_likelihood = 0;
    for (int64_t c = 0, pattern = tile->first; c < width; c++, pattern++) {
        const bool counts = pattern < job->problem.patterns && job->problem.counts[pattern] > 0;
        if (counts) {
            e->columns[pattern] = phylo_mix(&mixture, pattern, tile->found.roots + c,
                                            tile->found.exponents + c, width);
            log_likelihood += job->problem.counts[pattern] * e->columns[pattern];
        }
        for (int r = 0; r < tile->categories && !counts; r++)
            tile->found.roots[r * width + c] = 0;
    }
    return log_likelihood;
}

// Returns the tile's part of lnL.
static double finish_tile(const engine *e, phylo_tile tile) {
    const phylo_job *job = e->walk.job;
    for (int r = 0; r < tile.categories && !e->tiling.by_category; r++)
        e->kernels->before_mixing(&e->walk, &tile, r);
    const double log_likelihood = mix_categories(e, &tile);
    for (int r = tile.categories - 1; r >= 0 && job->settings.gradient; r--)
        e->kernels->after_mixing(&e->walk, &tile, r);
    return log_likelihood;
}

// Moves the calling thread's derivatives out of its lanes.
static void empty_lanes(const engine *e, long double *sums) {
    double *lane = e->tiles[omp_get_thread_num()].sums;
    for (int edge = 0; edge < e->walk.job->plan.edges; edge++) {
        double sum = 0;
        for (const double *end = lane + e->kernels->lanes; lane < end; lane++) {
            sum += *lane;
            *lane = 0;
        }
        sums[edge] += sum;
    }
}

static void finish_chunk(const engine *e, int64_t chunk, double *terms) {
    const phylo_settings *settings = &e->walk.job->settings;
    const int edges = e->walk.job->plan.edges;
    const int64_t end = (chunk + 1) * e->tiling.count / e->chunks;
    long double *sums = e->chunk_sums + chunk * (edges + 1);
    for (int edge = settings->gradient ? 0 : edges; edge <= edges; edge++)
        sums[edge] = 0;
    for (int64_t i = chunk * e->tiling.count / e->chunks; i < end; i++) {
        sums[edges] += finish_tile(e, tile_at(e, i, terms));
        if (settings->gradient && (settings->long_sums || i == end - 1))
            empty_lanes(e, sums);
    }
}

// A subnormal number costs a hundred cycles or more. Returns the setting to restore.
static unsigned flush_subnormals(void) {
#ifdef __x86_64__
    const unsigned before = _mm_getcsr();
    _mm_setcsr(before | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return before;
#else
    return 0;
#endif
}

static void restore_subnormals(unsigned setting) {
#ifdef __x86_64__
    _mm_setcsr(setting);
#endif
}

static void make_tables(const engine *e, const double *lengths) {
    const phylo_job *job = e->walk.job;
    const bool has_long_edges = phylo_has_long_edges(&job->series, lengths, job->plan.edges);
#pragma omp parallel num_threads(e->threads)
    {
        const unsigned subnormals = flush_subnormals();
        double *room = e->rooms + omp_get_thread_num() * phylo_cpu_tables_room(&e->walk);
        phylo_cpu_table_fill(job, &e->walk.tip_tables, lengths, room);
        phylo_cpu_table_fill(job, &e->walk.matrices, lengths, room);
        if (has_long_edges) {
#pragma omp barrier
            phylo_cpu_table_fill_long(job, &e->walk.tip_tables, lengths, room);
            phylo_cpu_table_fill_long(job, &e->walk.matrices, lengths, room);
        }
        restore_subnormals(subnormals);
    }
}

static void walk_tiles(const engine *e, double *sums, double *terms) {
    const int edges = e->walk.job->plan.edges;
#pragma omp parallel num_threads(e->threads)
    {
        const unsigned subnormals = flush_subnormals();
        if (e->tiling.by_category) {
#pragma omp for collapse(2) schedule(dynamic)
            for (int r = 0; r < e->walk.job->categories; r++)
                for (int64_t i = 0; i < e->tiling.count; i++) {
                    const phylo_tile tile = tile_at(e, i, terms);
                    if (r < tile.categories)
                        e->kernels->before_mixing(&e->walk, &tile, r);
                }
        }
#pragma omp for schedule(dynamic) nowait
        for (int64_t chunk = 0; chunk < e->chunks; chunk++)
            finish_chunk(e, chunk, terms);
        restore_subnormals(subnormals);
    }
    memset(sums, 0, (size_t)(edges + 1) * sizeof *sums);
    for (int edge = e->walk.job->settings.gradient ? 0 : edges; edge <= edges; edge++) {
        long double sum = 0;
        for (int64_t chunk = 0; chunk < e->chunks; chunk++)
            sum += e->chunk_sums[chunk * (edges + 1) + edge];
        sums[edge] = (double)sum;
    }
}

static tb_status evaluate(const tb_context *context, void *state, const double *lengths,
                          double *sums, double *terms) {
    const int blas_threads = reference_blas_step_aside();
    tb_mark(context, "matrices");
    make_tables(state, lengths);
    tb_mark(context, "walks");
    walk_tiles(state, sums, terms);
    tb_mark(context, NULL);
    reference_blas_resume(blas_threads);
    return TB_OK;
}

static const double *columns(const void *state) {
    return ((const engine *)state)->columns;
}

const phylo_backend phylo_cpu_backend = {
    .engine_bytes = sizeof(engine),
    .wide = &phylo_cpu_wide_backend,
    .bundle_columns = BUNDLE_COLUMNS,
    .prepare = prepare,
    .poison = poison,
    .evaluate = evaluate,
    .columns = columns,
};
