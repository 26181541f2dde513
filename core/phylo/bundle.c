#include "core/phylo/bundle.h"

#include <string.h>

static tb_status gather_columns(const phylo_problem *problem, const int64_t *first_columns,
                                tb_pool *pool, phylo_problem *bundle) {
    uint8_t *tips = NULL;
    double *counts = NULL;
    TB_TRY(tb_pool_take(pool, bundle->patterns, (size_t)problem->taxa, &tips));
    TB_TRY(tb_pool_take(pool, bundle->patterns, sizeof *counts, &counts));
    for (int k = 0; k < problem->partitions; k++) {
        const phylo_problem part = phylo_problem_part(problem, k);
        memcpy(tips + first_columns[k] * part.taxa, part.tips, part.patterns * part.taxa);
        memcpy(counts + first_columns[k], part.counts, part.patterns * sizeof *counts);
    }
    bundle->tips = tips;
    bundle->counts = counts;
    return TB_OK;
}

static tb_status gather_categories(const phylo_problem *problem, int each, tb_pool *pool,
                                   phylo_problem *bundle) {
    const int64_t states = problem->states, size = states * states;
    const int count = bundle->categories = bundle->moving = problem->partitions * each;
    if (count * size > INT32_MAX)
        return TB_FAIL(TB_UNSUPPORTED, "the partitions' rate matrices have over 2^31 entries");
    double *rate_matrices = NULL, *frequencies = NULL, *rates = NULL, *weights = NULL;
    TB_TRY(tb_pool_take(pool, count * size, sizeof(double), &rate_matrices));
    TB_TRY(tb_pool_take(pool, count * states, sizeof(double), &frequencies));
    TB_TRY(tb_pool_take(pool, count, sizeof(double), &rates));
    TB_TRY(tb_pool_take(pool, count, sizeof(double), &weights));
    for (int to = 0; to < count; to++) {
        const phylo_problem part = phylo_problem_part(problem, to / each);
        const bool own = to % each < part.moving;
        const int r = own ? to % each : part.moving - 1;
        memcpy(rate_matrices + to * size, part.rate_matrices + r * size, size * sizeof(double));
        memcpy(frequencies + to * states, part.frequencies + r * states, states * sizeof(double));
        rates[to] = part.rates[r];
        weights[to] = own ? part.weights[r] : 0;
    }
    bundle->rate_matrices = rate_matrices;
    bundle->frequencies = frequencies;
    bundle->rates = rates;
    bundle->weights = weights;
    return TB_OK;
}

tb_status phylo_bundle(const phylo_problem *problem, int block_columns, tb_pool *pool,
                       phylo_job *job, int64_t *first_columns) {
    phylo_problem *bundle = &job->problem;
    *bundle = phylo_problem_part(problem, 0);
    bundle->patterns = job->categories = 0;
    for (int k = 0; k < problem->partitions; k++) {
        const phylo_problem part = phylo_problem_part(problem, k);
        first_columns[k] = bundle->patterns;
        bundle->patterns += tb_round_up(part.patterns, block_columns);
        job->categories = part.moving > job->categories ? part.moving : job->categories;
    }
    int32_t *firsts = NULL;
    TB_TRY(tb_pool_take(pool, bundle->patterns / block_columns, sizeof *firsts, &firsts));
    for (int64_t column = 0, k = 0; column < bundle->patterns; column += block_columns) {
        k += k + 1 < problem->partitions && column == first_columns[k + 1];
        firsts[column / block_columns] = (int32_t)(k * job->categories);
    }
    job->first_categories = firsts;
    TB_TRY(gather_columns(problem, first_columns, pool, bundle));
    return gather_categories(problem, job->categories, pool, bundle);
}
