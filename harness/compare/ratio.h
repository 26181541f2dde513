// The ratio of two times, from the logarithms of their rounds' medians, and the verdict on it.
// docs/regressions.md gives the rules and their error rates.
#pragma once

#include <stdbool.h>

// The chance, in all, that a comparison calls a case slower that is not.
#define COMPARE_FALSE_ALARMS 0.025

// No round is taken to repeat to better than 0.05%, whatever a few of them happened to do.
#define COMPARE_LEAST_VARIANCE (5e-4 * 5e-4)

enum { COMPARE_MAX_ROUNDS = 1000 };

// A mean of values without the fifth at either end, so that a disturbed round does little harm.
typedef struct {
    double mean;
    double variance; // Of one value that is kept, by Yuen's formula. NaN for a single value.
    int kept;
} compare_centre;

// Sorts the values. `count` is at least 1.
compare_centre compare_centre_of(double *values, int count);

typedef struct {
    double log_ratio;
    double variance; // Of one round.
    double weight;   // What that is multiplied by in the variance of `log_ratio`.
    double freedom;  // 0 if nothing is known of the variance.
    int rounds;      // Of the side that has fewer.
} compare_estimate;

// From rounds that were run apart, and from the differences of rounds that were run in pairs.
// Both sort their values.
compare_estimate compare_apart(double *old, int old_count, double *new, int new_count);
compare_estimate compare_paired(double *differences, int count);

// Three rounds say little of a case's variance, but many cases show how variances are spread. This
// adds that knowledge to each one's degrees of freedom, and raises variances that are too good to
// be true (Smyth's empirical Bayes, except that none is lowered).
void compare_share_variances(compare_estimate *const *estimates, int count);

typedef struct {
    double threshold; // 0.05 for 5%.
    int cases;        // How many verdicts are given at once.
    bool sequential;  // Whether rounds were added until there was a verdict.
} compare_test;

typedef enum {
    COMPARE_SLOWER,
    COMPARE_FASTER,
    COMPARE_SAME,
    COMPARE_UNDECIDED,
    // These are for cases that have no ratio.
    COMPARE_UNTIMED,
    COMPARE_FAILING,
    COMPARE_FIXED,
    COMPARE_ADDED,
    COMPARE_VANISHED,
    COMPARE_SKIPPED,
    COMPARE_VERDICT_COUNT,
} compare_verdict;

compare_verdict compare_decide(compare_estimate estimate, compare_test test);

// The ends of the ratio's 95% interval. The estimate must have degrees of freedom.
void compare_interval(compare_estimate estimate, double ends[2]);

// The rounds on each side that would give a verdict, were ratio and variance to stay as they are.
// 0 if COMPARE_MAX_ROUNDS would not.
int compare_rounds_needed(compare_estimate estimate, compare_test test);
