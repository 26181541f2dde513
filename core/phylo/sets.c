// The terms are the leaves of a binary tree of partial sums. Differences of running sums would do
// with less, but one steep branch would spoil them all.
#include "core/phylo/sets.h"

static long double sum_of_leaves(const long double *tree, int64_t first, int64_t end) {
    long double sum = 0;
    for (; first < end; first /= 2, end /= 2) {
        if (first % 2)
            sum += tree[first++];
        if (end % 2)
            sum += tree[--end];
    }
    return sum;
}

void phylo_sum_over_sets(const phylo_problem *problem, long double *terms, double *sums) {
    const int64_t leaves = problem->branches;
    for (int64_t i = leaves - 1; i > 0; i--)
        terms[i] = terms[2 * i] + terms[2 * i + 1];
    const phylo_set_run *run = problem->set_runs, *end = run + problem->set_run_count;
    for (int set = 0; set < problem->sets; set++) {
        long double sum = 0;
        for (; run < end && run->set == set; run++)
            sum += sum_of_leaves(terms, leaves + run->first, leaves + run->first + run->count);
        sums[set] = (double)sum;
    }
}
