#include "harness/compare/ratio.h"

#include <math.h>

#include "harness/compare/student.h"
#include "harness/results/statistics.h"

// Of the 95% interval, on either side.
static const double interval_tail = 0.025;

// Looking after each of 5 to 1,000 rounds errs about as often as this many separate looks.
static const double sequential_looks = 20;

static int trimmed(int count) {
    return (count - 1) / 5;
}

static int kept(int count) {
    return count - 2 * trimmed(count);
}

compare_centre compare_centre_of(double *values, int count) {
    results_sort(values, (size_t)count);
    const double least = values[trimmed(count)], most = values[count - 1 - trimmed(count)];
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++)
        sum += fmin(most, fmax(least, values[i]));
    for (int i = 0; i < count; i++)
        squares += pow(fmin(most, fmax(least, values[i])) - sum / count, 2);
    return (compare_centre){(sum - trimmed(count) * (least + most)) / kept(count),
                            count > 1 ? squares / (kept(count) - 1) : NAN, kept(count)};
}

// The degrees of freedom are Satterthwaite's for equal variances, as identical code has them.
compare_estimate compare_apart(double *old, int old_count, double *new, int new_count) {
    const compare_centre a = compare_centre_of(old, old_count),
                         b = compare_centre_of(new, new_count);
    compare_estimate estimate = {.log_ratio = b.mean - a.mean,
                                 .rounds = old_count < new_count ? old_count : new_count};
    if (estimate.rounds < 2)
        return estimate;
    const double m = a.kept, n = b.kept;
    estimate.weight = 1 / m + 1 / n;
    estimate.variance =
        fmax(COMPARE_LEAST_VARIANCE, (a.variance / m + b.variance / n) / estimate.weight);
    estimate.freedom = pow(estimate.weight, 2) / (1 / (m * m * (m - 1)) + 1 / (n * n * (n - 1)));
    return estimate;
}

compare_estimate compare_paired(double *differences, int count) {
    const compare_centre centre = compare_centre_of(differences, count);
    return (compare_estimate){centre.mean, fmax(2 * COMPARE_LEAST_VARIANCE, centre.variance),
                              1.0 / centre.kept, centre.kept - 1, count};
}

// The mean and the variance of log(chi-squared / freedom), by differences of lgamma.
static double log_bias(double freedom) {
    const double x = freedom / 2, h = 1e-3;
    return (lgamma(x + h) - lgamma(x - h)) / (2 * h) - log(x);
}

static double log_scatter(double freedom) {
    const double x = freedom / 2, h = 1e-3;
    return (lgamma(x + h) - 2 * lgamma(x) + lgamma(x - h)) / (h * h);
}

void compare_share_variances(compare_estimate *const *estimates, int count) {
    const int max_shared = count / 4 < 10 ? count / 4 : 10;
    if (max_shared == 0)
        return;
    double sum = 0, squares = 0, by_chance = 0;
    for (int i = 0; i < count; i++) {
        const double value = log(estimates[i]->variance) - log_bias(estimates[i]->freedom);
        sum += value;
        squares += value * value;
        by_chance += log_scatter(estimates[i]->freedom) / count;
    }
    const double scatter = (squares - sum * sum / count) / (count - 1) - by_chance;
    int shared = max_shared;
    while (shared > 0 && log_scatter(shared) < scatter)
        shared--;
    const double typical = shared > 0 ? exp(sum / count + log_bias(shared)) : 0;
    for (int i = 0; i < count; i++) {
        compare_estimate *e = estimates[i];
        e->variance = fmax(e->variance,
                           (shared * typical + e->freedom * e->variance) / (shared + e->freedom));
        e->freedom += shared;
    }
}

compare_verdict compare_decide(compare_estimate estimate, compare_test test) {
    if (estimate.freedom == 0)
        return COMPARE_UNDECIDED;
    const double limit = log1p(test.threshold), change = estimate.log_ratio,
                 error = sqrt(estimate.variance * estimate.weight),
                 risk =
                     COMPARE_FALSE_ALARMS / test.cases / (test.sequential ? sequential_looks : 1);
    if (student_tail((change - limit) / error, estimate.freedom) < risk)
        return COMPARE_SLOWER;
    if (student_tail(-change / error, estimate.freedom) < risk)
        return change < -limit ? COMPARE_FASTER : COMPARE_SAME;
    return student_tail((limit - fabs(change)) / error, estimate.freedom) < interval_tail
               ? COMPARE_SAME
               : COMPARE_UNDECIDED;
}

void compare_interval(compare_estimate estimate, double ends[2]) {
    const double reach = student_quantile(interval_tail, estimate.freedom) *
                         sqrt(estimate.variance * estimate.weight);
    ends[0] = exp(estimate.log_ratio - reach);
    ends[1] = exp(estimate.log_ratio + reach);
}

int compare_rounds_needed(compare_estimate estimate, compare_test test) {
    if (estimate.freedom == 0)
        return 3;
    const double sides = test.sequential ? 1 : 2;
    for (int rounds = estimate.rounds + 1; rounds <= COMPARE_MAX_ROUNDS; rounds += 1 + rounds / 6) {
        compare_estimate later = estimate;
        later.weight *= (double)estimate.rounds / rounds;
        later.freedom += sides * (kept(rounds) - kept(estimate.rounds));
        if (compare_decide(later, test) != COMPARE_UNDECIDED)
            return rounds;
    }
    return 0;
}
