#include "core/markov/poisson.h"

// Weights are relative to the mode's, since exp(-mean) underflows. Away from the mode they fall
// faster than a geometric series with the latest ratio, which bounds what is left out.
static int64_t find_end(double mean, double tail, int step) {
    int64_t count = (int64_t)mean;
    for (double weight = 1; step > 0 || count > 0; count += step) {
        const double ratio = step > 0 ? mean / (double)(count + 1) : (double)count / mean;
        weight *= ratio;
        if (weight <= tail * (1 - ratio))
            break;
    }
    return count;
}

tb_status markov_poisson_weights(double mean, double tail, tb_pool *pool, markov_poisson *poisson) {
    *poisson = (markov_poisson){.first = find_end(mean, tail, -1), .last = find_end(mean, tail, 1)};
    const int64_t count = poisson->last - poisson->first + 1, mode = (int64_t)mean - poisson->first;
    TB_TRY(tb_pool_take(pool, count, sizeof(double), &poisson->exactly));
    TB_TRY(tb_pool_take(pool, count, sizeof(double), &poisson->beyond));
    double *weights = poisson->exactly;
    weights[mode] = 1;
    for (int64_t i = mode; i > 0; i--)
        weights[i - 1] = weights[i] * (double)(poisson->first + i) / mean;
    for (int64_t i = mode + 1; i < count; i++)
        weights[i] = weights[i - 1] * mean / (double)(poisson->first + i);
    for (int64_t i = count - 1; i > 0; i--)
        poisson->beyond[i - 1] = poisson->beyond[i] + weights[i];
    const double total = poisson->beyond[0] + weights[0];
    for (int64_t i = 0; i < count; i++) {
        weights[i] /= total;
        poisson->beyond[i] /= total;
    }
    return TB_OK;
}
