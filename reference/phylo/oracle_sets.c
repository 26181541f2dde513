#include "reference/phylo/oracle_sets.h"

#include "reference/phylo/oracle_sums.h"

// A long run takes the sums of whole stretches of so many branches.
enum { STRETCH = 256 };

// A derivative at a length of zero can be infinite.
static long double term_of(const double *gradient, const double *lengths, int branch) {
    const long double factor = lengths ? lengths[branch] : 1;
    return factor > 0 ? factor * gradient[branch] : 0;
}

tb_status oracle_sum_sets(const oracle_branch_sets *sets, const double *gradient,
                          const double *lengths, double *sums) {
    tb_pool pool = {0};
    oracle_running_sum *stretches = NULL;
    TB_TRY(tb_pool_take(&pool, sets->branches / STRETCH + 1, sizeof *stretches, &stretches));
    for (int i = 0; i < sets->branches; i++)
        oracle_add(&stretches[i / STRETCH], term_of(gradient, lengths, i));
    const int32_t *run = sets->runs;
    for (int set = 0; set < sets->sets; set++) {
        oracle_running_sum sum = {0};
        for (; run < sets->runs + 3 * sets->run_count && run[0] == set; run += 3)
            for (int i = run[1], end = i + run[2]; i < end;) {
                const bool whole = i % STRETCH == 0 && i + STRETCH <= end;
                oracle_add(&sum, whole ? oracle_total(stretches[i / STRETCH])
                                       : term_of(gradient, lengths, i));
                i += whole ? STRETCH : 1;
            }
        sums[set] = (double)oracle_total(sum);
    }
    tb_pool_release(&pool);
    return TB_OK;
}
