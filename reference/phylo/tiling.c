// Wide tiles reuse each table more, and small tasks keep every thread busy to the end.
#include "reference/phylo/tiling.h"

// With four states there is little to reuse, and a step's vectors should fit the first-level cache.
// This is the fastest width by measurement, with both AVX2 and AVX-512.
enum { FOUR_STATE_ROW_BYTES = 576 };
_Static_assert(FOUR_STATE_ROW_BYTES / 16 <= PHYLO_MAX_VECTORS, "the narrowest vectors must fit");

// While a category's tables fit a core's own caches, narrow tiles leave room for its messages too.
enum { CORE_CACHE_BYTES = 2 << 20, MAX_VECTORS_IF_CACHED = 4 * PHYLO_STRIP };

// What a walk spends on its tables, in walks of one vector.
enum { CACHED_TABLES_COST = 1, FETCHED_TABLES_COST = 3 };

// For each thread. To be shared by category, every tile needs results of its own.
enum { MAX_TILES_BY_CATEGORY = 2 };

// A taxon has a tip's two tables and a matrix.
static bool tables_stay_cached(const phylo_workload *work) {
    const int64_t entries = 3 * work->taxa * work->states * work->states;
    return work->states == 4 || entries * work->number_bytes <= CORE_CACHE_BYTES;
}

static int max_vectors(const phylo_workload *work) {
    if (work->states == 4)
        return FOUR_STATE_ROW_BYTES / (work->lanes * work->number_bytes);
    return tables_stay_cached(work) ? MAX_VECTORS_IF_CACHED : PHYLO_MAX_VECTORS;
}

// In walks of one vector, with those of the threads that wait for the last.
static int64_t cost_of(const phylo_workload *work, phylo_tiling tiling) {
    const int64_t walks = tiling.by_category
                              ? tb_round_up(tiling.count * work->categories, work->threads)
                              : tb_round_up(tiling.count, work->threads) * work->categories;
    const int tables = tables_stay_cached(work) ? CACHED_TABLES_COST : FETCHED_TABLES_COST;
    return walks * (tiling.vectors + tables);
}

static phylo_tiling tiling_of(const phylo_workload *work, int vectors) {
    const int columns = vectors * work->lanes;
    const int64_t count = tb_round_up(work->patterns, columns) / columns;
    return (phylo_tiling){.vectors = vectors,
                          .columns = columns,
                          .count = count,
                          .by_category = work->states != 4 &&
                                         count <= (int64_t)MAX_TILES_BY_CATEGORY * work->threads};
}

phylo_tiling phylo_choose_tiling(const phylo_workload *work) {
    if (work->tile_columns)
        return tiling_of(work, work->tile_columns / work->lanes);
    phylo_tiling best = tiling_of(work, PHYLO_STRIP);
    for (int vectors = 2 * PHYLO_STRIP; vectors <= max_vectors(work); vectors += PHYLO_STRIP) {
        const phylo_tiling wider = tiling_of(work, vectors);
        if (cost_of(work, wider) <= cost_of(work, best))
            best = wider;
    }
    return best;
}

double phylo_tiles_bytes(const phylo_workload *work) {
    const phylo_tiling tiling = phylo_choose_tiling(work);
    const double row_bytes = (double)work->taxa * tiling.columns * work->number_bytes;
    if (work->states == 4)
        return row_bytes * work->threads * work->categories * 4;
    const double results = (double)(tiling.by_category ? tiling.count : work->threads);
    return row_bytes *
           (work->threads * work->states + results * work->categories * PHYLO_STEP_SUMS);
}
