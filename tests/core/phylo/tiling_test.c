#include "reference/phylo/tiling.h"

#include <omp.h>

#include <stdlib.h>

#include "core/phylo/evaluation.h"
#include "reference/phylo/backend.h"
#include "tests/support/phylo.h"

static phylo_tiling tiling_for(int states, int categories, int64_t patterns, int threads) {
    return phylo_choose_tiling(&(phylo_workload){.states = states,
                                                 .categories = categories,
                                                 .taxa = 64,
                                                 .patterns = patterns,
                                                 .number_bytes = 8,
                                                 .lanes = 8,
                                                 .threads = threads});
}

Test(tiling, covers_the_columns_with_whole_strips) {
    const int states[] = {2, 4, 20, 61};
    for (int i = 0; i < TB_COUNT(states); i++)
        for (int64_t patterns = 1; patterns < 1000000; patterns = 3 * patterns + 1) {
            const phylo_tiling tiling = tiling_for(states[i], 4, patterns, 7);
            cr_assert_eq(tiling.vectors % PHYLO_STRIP, 0);
            cr_assert_leq(tiling.vectors, PHYLO_MAX_VECTORS);
            cr_assert_geq(tiling.count * tiling.columns, patterns);
            cr_assert_lt((tiling.count - 1) * tiling.columns, patterns);
        }
}

Test(tiling, gives_every_thread_a_part_of_a_short_alignment) {
    const phylo_tiling tiling = tiling_for(61, 4, 250, 16);
    cr_assert(tiling.by_category);
    cr_assert_eq(4 * tiling.count, 16);
}

// The four-state walks keep every category's messages with the thread that made them.
Test(tiling, never_parts_the_categories_of_four_states) {
    cr_assert_not(tiling_for(4, 4, 250, 16).by_category);
}

Test(tiling, foresees_the_memory_that_the_cpu_takes, .init = scratch_enter, .fini = scratch_leave) {
    const char *const models[] = {"JC+G4", "LG+G8"};
    setenv("TWINBENCH_SIMD", "plain", 1);
    omp_set_num_threads(16);
    for (int i = 0; i < TB_COUNT(models); i++) {
        const phylo_problem problem = test_simulated(models[i], 100, 400);
        const double foreseen =
            phylo_tiles_bytes(&(phylo_workload){.states = problem.states,
                                                .categories = problem.categories,
                                                .taxa = 100,
                                                .patterns = 400,
                                                .number_bytes = 8,
                                                .lanes = 2,
                                                .threads = 16});
        tb_pool pool = {0};
        phylo_evaluator evaluator;
        assert_ok(phylo_evaluator_open(&(tb_context){.host = &pool, .device = &pool},
                                       &phylo_cpu_backend, &problem,
                                       (phylo_settings){TB_DOUBLE, .gradient = true}, &evaluator));
        cr_assert_leq(foreseen, (double)pool.bytes, "%s", models[i]);
        cr_assert_geq(2 * foreseen, (double)pool.bytes, "%s", models[i]);
        tb_pool_release(&pool);
    }
}
