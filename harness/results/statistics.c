#include "harness/results/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/list.h"

static int ascending(const void *a, const void *b) {
    return tb_order(*(const double *)a, *(const double *)b);
}

void results_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
}

// The most values that can be dropped from each end: the largest k with
// P(Binomial(n, 1/2) <= k) <= 2.5%.
static size_t droppable(size_t count) {
    const double n = (double)count;
    double log_term = -n * M_LN2, tail = exp(log_term);
    for (size_t k = 0;; k++) {
        log_term += log((n - (double)k) / (double)(k + 1));
        tail += exp(log_term);
        if (tail > 0.025)
            return k;
    }
}

results_interval results_median(const double *values, size_t count) {
    double *sorted = tb_resize(NULL, count, sizeof *sorted);
    memcpy(sorted, values, count * sizeof *sorted);
    results_sort(sorted, count);
    const size_t dropped = droppable(count);
    const results_interval interval = {(sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                                       sorted[dropped], sorted[count - 1 - dropped]};
    free(sorted);
    return interval;
}
