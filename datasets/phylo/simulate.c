#include "datasets/phylo/simulate.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/random.h"

enum { PURPOSE = 0x7369 };

// After so many expected changes, a state has long forgotten where it began.
static const double longest_branch = 100;

// An index drawn in proportion to the positive entries, which add up to `total`.
static int draw(tb_random *random, const double *chances, int count, double total) {
    double left = total * tb_random_uniform(random);
    int chosen = 0;
    for (int i = 0; i < count && left > 0; i++)
        if (chances[i] > 0) {
            left -= chances[i];
            chosen = i;
        }
    return chosen;
}

// The wait for a jump has no memory, so what is left of it carries over to the next branch.
static void simulate_column(const phylo_tree *tree, const phylo_categories *categories,
                            tb_random random, uint8_t *states, uint8_t *column) {
    const int n = categories->states, r = draw(&random, categories->weights, categories->count, 1);
    const double *q = categories->rate_matrices + r * n * n;
    states[tree->nodes - 1] = (uint8_t)draw(&random, categories->frequencies + r * n, n, 1);
    double wait = -log(tb_random_uniform(&random));
    for (int i = tree->nodes - 2; i >= 0; i--) {
        const phylo_node *node = &tree->node[i];
        const double scaled = node->length * categories->rates[r];
        double time = scaled < longest_branch ? scaled : longest_branch;
        int s = states[node->parent];
        while (wait < -q[s * n + s] * time) {
            time -= wait / -q[s * n + s];
            s = draw(&random, q + s * n, n, -q[s * n + s]);
            wait = -log(tb_random_uniform(&random));
        }
        wait -= -q[s * n + s] * time;
        states[i] = (uint8_t)s;
        if (node->taxon >= 0)
            column[node->taxon] = (uint8_t)s;
    }
}

tb_status phylo_simulate(const phylo_tree *tree, const phylo_categories *categories, int64_t count,
                         bool variable_only, uint64_t seed, tb_pool *pool,
                         phylo_patterns *patterns) {
    const int64_t batch = (int64_t)fmax(64, 1e6 / tree->nodes);
    const int64_t max_sites = 100 * count + 1000000000 / (tree->nodes + 100);
    uint8_t *columns = NULL, *states = NULL;
    TB_TRY(phylo_patterns_open(tree->taxa, categories->states, count, pool, patterns));
    TB_TRY(tb_pool_take(pool, batch, (size_t)tree->taxa, &columns));
    TB_TRY(tb_pool_take(pool, batch, (size_t)tree->nodes, &states));
    int64_t drawn = 0;
    while (patterns->count < count && drawn < max_sites) {
        const int64_t first = drawn, wanted = 2 * count + first;
        const int64_t sites = wanted < batch ? wanted : batch;
#pragma omp parallel for
        for (int64_t i = 0; i < sites; i++)
            simulate_column(tree, categories,
                            tb_random_stream(seed, PURPOSE, (uint64_t)(first + i)),
                            states + i * tree->nodes, columns + i * tree->taxa);
        for (int64_t i = 0; i < sites && patterns->count < count; i++, drawn++) {
            const uint8_t *column = columns + i * tree->taxa;
            if (!variable_only || !phylo_may_be_constant(patterns, categories->states, column))
                phylo_patterns_add(patterns, column);
        }
    }
    if (patterns->count == count)
        return TB_OK;
    return TB_FAIL(TB_BAD_INPUT,
                   "--patterns %" PRId64 ": this tree and model gave only %" PRId64
                   " distinct columns in %" PRId64 "; ask for fewer, or for more taxa",
                   count, patterns->count, drawn);
}
