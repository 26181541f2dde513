#include "datasets/phylo/gamma.h"

#include <math.h>

// The regularised lower incomplete gamma function at z = exp(log_z), by its series
// z^a e^-z / Gamma(a + 1) x sum_n z^n / ((a + 1) ... (a + n)).
static long double lower_gamma(long double a, long double log_z) {
    const long double z = expl(log_z);
    long double sum = 1, term = 1;
    for (int n = 1; term > 1e-20L * sum; n++) {
        term *= z / (a + n);
        sum += term;
    }
    return expl(a * log_z - z - lgammal(a + 1)) * sum;
}

// By bisection of the logarithm, since small shapes have quantiles like 1e-600.
static long double log_quantile(long double a, long double chance) {
    long double low = (logl(chance) + lgammal(a + 1)) / a - 1, high = logl(a + 8 * sqrtl(a) + 8);
    for (int i = 0; i < 90; i++) {
        const long double middle = (low + high) / 2;
        *(lower_gamma(a, middle) < chance ? &low : &high) = middle;
    }
    return high;
}

void phylo_gamma_means(double shape, int count, double *rates) {
    long double below = 0;
    for (int k = 1; k <= count; k++) {
        const long double upto =
            k < count ? lower_gamma(shape + 1.0L, log_quantile(shape, (long double)k / count)) : 1;
        rates[k - 1] = (double)(count * (upto - below));
        below = upto;
    }
}

void phylo_gamma_medians(double shape, int count, double *rates) {
    const long double largest = log_quantile(shape, (count - 0.5L) / count);
    for (int k = 0; k < count; k++)
        rates[k] = (double)expl(log_quantile(shape, (k + 0.5L) / count) - largest);
}
