#include <stdbool.h>

#include "reference/markov/passes.h"
#include "reference/vector.h"

// Each lane keeps totals of its own.
INLINE markov_totals combine_with(const markov_combination *how, bool has_partner, int64_t first,
                                  int64_t end) {
    double dot = 0, squares = 0, sum = 0, least = INFINITY, greatest = -INFINITY;
#pragma omp simd reduction(+ : dot, squares, sum) reduction(min : least) reduction(max : greatest)
    for (int32_t i = (int32_t)first; i < (int32_t)end; i++) {
        const double entry = markov_combined(how, i);
        dot += entry * (has_partner ? how->partner[i] : markov_shadow(i));
        how->out[i] = entry;
        squares += entry * entry;
        sum += entry;
        least = markov_lesser(entry, least);
        greatest = markov_greater(entry, greatest);
    }
    return (markov_totals){dot, squares, sum, least, greatest, 0};
}

static markov_totals combine(const markov_combination *shared, int64_t first, int64_t end) {
    const markov_combination how = *shared; // No store can alias this copy.
    return how.partner ? combine_with(&how, true, first, end)
                       : combine_with(&how, false, first, end);
}

static markov_totals bound_residuals(const markov_residuals *how, int64_t first, int64_t end) {
    markov_totals totals = markov_no_totals();
    for (int64_t i = first; i < end; i++)
        totals = markov_merge_totals(totals, markov_residual_at(how, i));
    return totals;
}

const markov_passes INSTANCE(markov_passes) = {combine, bound_residuals};
