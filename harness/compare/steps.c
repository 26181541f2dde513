#include "harness/compare/steps.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "harness/results/statistics.h"

typedef struct {
    double variance, freedom;
} noise;

// Runs differ by more than their rounds suggest. Differences between neighbours show by how much,
// and their median is blind to a few steps. A median costs about half the degrees of freedom.
static noise typical_noise(const compare_centre *runs, int count) {
    const double median_of_two_freedoms = M_LN2, median_of_difference = 0.91;
    double *values = tb_alloc(count, sizeof *values);
    noise within = {0};
    int known = 0;
    for (int i = 0; i < count; i++)
        if (runs[i].kept > 1) {
            values[known++] = runs[i].variance / runs[i].kept;
            within.freedom += (runs[i].kept - 1) * (count > 2 ? 0.5 : 1);
        }
    if (known > 0)
        within.variance = results_median(values, (size_t)known).median / median_of_two_freedoms;
    for (int i = 1; i < count; i++)
        values[i - 1] = pow(runs[i].mean - runs[i - 1].mean, 2) / median_of_difference;
    const noise between = {count >= 4 ? results_median(values, (size_t)count - 1).median : 0,
                           count >= 4 ? (count - 1) / 2.0 : 0};
    if (between.variance <= within.variance)
        return (noise){within.variance, fmax(within.freedom, between.freedom)};
    const double share = within.variance / between.variance;
    return (noise){between.variance, 1 / (share * share / fmax(1, within.freedom) +
                                          pow(1 - share, 2) / between.freedom)};
}

typedef struct {
    struct {
        double weight, moment;
    } * before;  // Sums over the runs before each. A run's weight is 1 over its variance.
    int *starts; // Of the levels, and after them the count of the runs.
    int levels;
    double freedom;
} series;

static compare_estimate difference(const series *s, int first, int split, int end) {
    const double left = s->before[split].weight - s->before[first].weight,
                 right = s->before[end].weight - s->before[split].weight;
    return (compare_estimate){.log_ratio =
                                  (s->before[end].moment - s->before[split].moment) / right -
                                  (s->before[split].moment - s->before[first].moment) / left,
                              .variance = 1,
                              .weight = 1 / left + 1 / right,
                              .freedom = s->freedom};
}

static compare_estimate step_to(const series *s, int level) {
    return difference(s, s->starts[level - 1], s->starts[level], s->starts[level + 1]);
}

static double strength(compare_estimate step) {
    return step.log_ratio * step.log_ratio / step.weight;
}

// The level that the weakest of the unproven steps leads to, or 0.
static int weakest(const series *s, compare_test test) {
    int found = 0;
    double least = INFINITY;
    for (int level = 1; level < s->levels; level++) {
        compare_estimate step = step_to(s, level);
        step.log_ratio = fabs(step.log_ratio);
        if (strength(step) < least && compare_decide(step, test) != COMPARE_SLOWER) {
            least = strength(step);
            found = level;
        }
    }
    return found;
}

// Early merges may have left a step a run or two off.
static void settle(series *s, int level) {
    const int first = s->starts[level - 1], end = s->starts[level + 1];
    for (int split = first + 1; split < end; split++)
        if (strength(difference(s, first, split, end)) > strength(step_to(s, level)))
            s->starts[level] = split;
}

static void merge_unproven(series *s, compare_test test) {
    for (int level = 0; (level = weakest(s, test)); s->levels--)
        memmove(&s->starts[level], &s->starts[level + 1],
                (size_t)(s->levels - level) * sizeof *s->starts);
}

// Each run starts as a level of its own, so that a step is found though another undoes it.
int compare_find_steps(const compare_centre *runs, int count, compare_test test,
                       compare_step *steps) {
    if (count < 2)
        return 0;
    const noise typical = typical_noise(runs, count);
    series s = {tb_alloc(count + 1, sizeof *s.before), tb_alloc(count + 1, sizeof *s.starts), count,
                typical.freedom};
    for (int i = 0; i < count; i++) {
        const double weight = 1 / fmax(COMPARE_LEAST_VARIANCE,
                                       fmax(typical.variance, runs[i].variance / runs[i].kept));
        s.before[i + 1].weight = s.before[i].weight + weight;
        s.before[i + 1].moment = s.before[i].moment + weight * runs[i].mean;
        s.starts[i + 1] = i + 1;
    }
    merge_unproven(&s, test);
    for (int level = 1; level < s.levels; level++)
        settle(&s, level);
    merge_unproven(&s, test);
    for (int level = 1; level < s.levels; level++)
        steps[level - 1] = (compare_step){s.starts[level], exp(step_to(&s, level).log_ratio)};
    return s.levels - 1;
}
