#include "reference/phylo/oracle_sums.h"

#include <math.h>
#include <omp.h>
#include <string.h>

// Knuth's two-sum finds what each addition rounds away.
void oracle_add(oracle_running_sum *sum, long double term) {
    const long double total = sum->total + term, taken = total - sum->total;
    if (isfinite(total))
        sum->lost += (sum->total - (total - taken)) + (term - taken);
    sum->total = total;
}

tb_status oracle_alignment_open(tb_pool *pool, oracle_alignment *a) {
    oracle_phylogeny *tree = &a->tree;
    const int entries = tree->categories * tree->states * tree->states;
    long double *rate_matrices = NULL;
    TB_TRY(tb_pool_take(pool, entries, sizeof *rate_matrices, &rate_matrices));
    for (int i = 0; i < entries; i++)
        rate_matrices[i] = a->rate_matrices[i];
    tree->rate_matrices = rate_matrices;
    a->threads = (int)fmin(omp_get_max_threads(), (double)a->patterns);
    TB_TRY(tb_pool_take(pool, tree->branches, entries * sizeof(long double), &tree->transitions));
    TB_TRY(tb_pool_take(pool, a->threads, oracle_column_room(tree) * sizeof *a->rooms, &a->rooms));
    TB_TRY(tb_pool_take(pool, a->threads, tree->branches * sizeof(long double), &a->derivatives));
    TB_TRY(tb_pool_take(pool, a->taxa, 1, &a->constant_column));
    TB_TRY(tb_pool_take(pool, tree->branches + 1, sizeof(long double), &a->correction));
    return tb_pool_take(pool, a->threads, (tree->branches + 1) * sizeof *a->sums, &a->sums);
}

// V falls by what the constant columns gain. If it is zero, every column is impossible already.
static bool find_correction(const oracle_alignment *a, bool gradient) {
    const int branches = a->tree.branches;
    const long double varying = oracle_chance_of_varying(&a->tree);
    memset(a->correction, 0, (branches + 1) * sizeof *a->correction);
    a->correction[branches] = varying > 0 ? logl(varying) : 0;
    for (int state = 0; state < a->tree.states && gradient && varying > 0; state++) {
        memset(a->constant_column, state, (size_t)a->taxa);
        const long double likelihood =
            expl(oracle_column(&a->tree, a->constant_column, a->rooms, a->derivatives));
        for (int i = 0; i < branches; i++)
            a->correction[i] -= likelihood * a->derivatives[i] / varying;
    }
    return varying >= 0;
}

// Eq. 7, over one thread's share of the columns.
static void run_share(const oracle_alignment *a, int64_t share,
                      const oracle_phylo_results *results) {
    const int branches = a->tree.branches;
    long double *derivatives = results->gradient ? a->derivatives + share * branches : NULL;
    oracle_chance *room = a->rooms + share * oracle_column_room(&a->tree);
    oracle_running_sum *sums = a->sums + share * (branches + 1);
    memset(sums, 0, (branches + 1) * sizeof *sums);
    for (int64_t c = share; c < a->patterns; c += a->threads) {
        const long double column =
            oracle_column(&a->tree, a->tips + c * a->taxa, room, derivatives) -
            a->correction[branches];
        results->columns[c] = (double)column;
        oracle_add(&sums[branches], a->counts[c] * column);
        for (int64_t i = 0; i < branches && derivatives; i++) {
            derivatives[i] -= isinf(column) ? 0 : a->correction[i];
            oracle_add(&sums[i], a->counts[c] * derivatives[i]);
            if (results->column_derivatives)
                results->column_derivatives[i * results->branch_stride + c] =
                    (double)derivatives[i];
        }
    }
}

static long double sum_of_shares(const oracle_alignment *a, int index) {
    oracle_running_sum sum = {0};
    for (int64_t share = 0; share < a->threads; share++) {
        const oracle_running_sum *part = &a->sums[share * (a->tree.branches + 1) + index];
        oracle_add(&sum, part->total);
        oracle_add(&sum, part->lost);
    }
    return oracle_total(sum);
}

tb_status oracle_alignment_run(const oracle_alignment *a, const oracle_phylo_results *results) {
    if (!oracle_find_transitions(&a->tree, a->lengths) ||
        (a->variable_only && !find_correction(a, results->gradient)))
        return TB_FAIL(TB_NO_MEMORY, "out of memory for the oracle's matrices");
#pragma omp parallel for
    for (int share = 0; share < a->threads; share++)
        run_share(a, share, results);
    for (int i = 0; i <= a->tree.branches; i++)
        results->sums[i] += sum_of_shares(a, i);
    return TB_OK;
}
