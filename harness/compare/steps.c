#include "harness/compare/steps.h"

#include <math.h>
#include <string.h>

#include "core/base/list.h"
#include "harness/results/statistics.h"

typedef struct {
    double variance, freedom;
} noise;

// With less, the noise is hardly known. With fewer runs, a stretch at either end proves little.
enum { LEAST_FREEDOM = 3, LEAST_RUNS = 3 };

// That of a run's centre, as its rounds show it. A median costs about half the degrees of freedom.
static noise noise_of_rounds(const compare_centre *runs, int count) {
    const double median_of_two_freedoms = M_LN2;
    tb_reals variances = {0};
    noise within = {0};
    for (int i = 0; i < count; i++)
        if (runs[i].kept > 1) {
            TB_PUSH(&variances, runs[i].variance / runs[i].kept);
            within.freedom += (runs[i].kept - 1) * (count > 2 ? 0.5 : 1);
        }
    if (variances.count > 0)
        within.variance = results_median(variances.items, (size_t)variances.count).median /
                          median_of_two_freedoms;
    return within;
}

// Runs differ by more than their rounds suggest. Differences between neighbours show by how much,
// and their median is blind to a few steps.
static noise noise_of_neighbours(const compare_centre *runs, int count) {
    const double median_of_difference = 0.91;
    const noise within = noise_of_rounds(runs, count);
    double *values = tb_alloc(count, sizeof *values);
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
    const compare_centre *runs;
    int count;
} series;

static void weigh(series *s, noise typical) {
    s->before = tb_alloc(s->count + 1, sizeof *s->before);
    s->freedom = typical.freedom;
    for (int i = 0; i < s->count; i++) {
        const compare_centre run = s->runs[i];
        const double weight =
            1 / fmax(COMPARE_LEAST_VARIANCE, fmax(typical.variance, run.variance / run.kept));
        s->before[i + 1].weight = s->before[i].weight + weight;
        s->before[i + 1].moment = s->before[i].moment + weight * run.mean;
    }
}

// Each run starts as a level of its own, so that a step is found though another undoes it.
static series series_of(const compare_centre *runs, int count, noise typical) {
    series s = {.starts = tb_alloc(count + 1, sizeof *s.starts), count, .runs = runs, count};
    for (int i = 0; i <= count; i++)
        s.starts[i] = i;
    weigh(&s, typical);
    return s;
}

// How far the runs lie from their own levels. It is the sharper measure, once the levels are right.
static noise noise_about_levels(const series *s, noise of_rounds) {
    double squares = 0;
    for (int level = 0; level < s->levels; level++) {
        const int first = s->starts[level], end = s->starts[level + 1];
        double mean = 0;
        for (int i = first; i < end; i++)
            mean += s->runs[i].mean / (end - first);
        for (int i = first; i < end; i++)
            squares += (s->runs[i].mean - mean) * (s->runs[i].mean - mean);
    }
    const int freedom = s->count - s->levels;
    return freedom > 0 ? (noise){fmax(squares / freedom, of_rounds.variance), freedom} : of_rounds;
}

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

static bool is_proven(compare_estimate step, compare_test test) {
    step.log_ratio = fabs(step.log_ratio);
    return step.log_ratio > log1p(test.threshold) && compare_decide(step, test) == COMPARE_SLOWER;
}

// The level that the weakest of the unproven steps leads to, or 0. Without a test, none is proven.
static int weakest(const series *s, const compare_test *test) {
    int found = 0;
    double least = INFINITY;
    for (int level = 1; level < s->levels; level++) {
        const compare_estimate step = step_to(s, level);
        if (strength(step) < least && !(test && is_proven(step, *test))) {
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

static void merge(series *s, int level) {
    memmove(&s->starts[level], &s->starts[level + 1],
            (size_t)(s->levels-- - level) * sizeof *s->starts);
}

static void merge_unproven(series *s, compare_test test) {
    for (int level = 0; (level = weakest(s, &test));)
        merge(s, level);
}

static series search_by_neighbours(const compare_centre *runs, int count, compare_test test) {
    series s = series_of(runs, count, noise_of_neighbours(runs, count));
    merge_unproven(&s, test);
    for (int level = 1; level < s.levels; level++)
        settle(&s, level);
    merge_unproven(&s, test);
    return s;
}

// The most levels whose steps are all proven by the runs on their sides. Levels that were chosen to
// fit make the noise look small, so they are few, and each further one raises the bar.
static series search_by_levels(const compare_centre *runs, int count, compare_test test) {
    enum { MAX_LEVELS = 6 };
    const noise of_rounds = noise_of_rounds(runs, count);
    series s = series_of(runs, count, noise_of_neighbours(runs, count));
    for (; s.levels > 1; merge(&s, weakest(&s, NULL))) {
        if (s.levels > MAX_LEVELS || 2 * s.levels > count)
            continue;
        compare_test bar = test;
        bar.cases = (int)fmin(INT32_MAX, (double)test.cases * (s.levels - 1) * (s.levels - 1));
        for (int level = 1; level < s.levels; level++)
            settle(&s, level);
        series judged = s;
        weigh(&judged, noise_about_levels(&s, of_rounds));
        if (weakest(&judged, &bar) == 0)
            return judged;
    }
    return s;
}

static series search(const compare_centre *runs, int count, compare_test test) {
    const series robust = search_by_neighbours(runs, count, test),
                 sharp = search_by_levels(runs, count, test);
    return sharp.levels > robust.levels ? sharp : robust;
}

static compare_step step_of(const series *s, int level, bool is_undecided) {
    const int *starts = &s->starts[level];
    return (compare_step){exp(step_to(s, level).log_ratio), starts[0], starts[0] - starts[-1],
                          starts[1] - starts[0], is_undecided};
}

// One round of one run may have been disturbed.
static bool is_lone(const series *s, int level) {
    return s->starts[level + 1] == s->starts[level] + 1 && s->runs[s->starts[level]].kept < 2;
}

// The steps so far, each in the place of its run. `places` has the run of each that is searched.
typedef struct {
    compare_step *steps;
    int *places;
} findings;

static void add(const findings *f, compare_step step) {
    step.at = f->places[step.at];
    if (f->steps[step.at].at == 0 || !step.is_undecided)
        f->steps[step.at] = step;
}

// Lone runs are undecided, and the others are searched again without them.
static series search_without_lone_runs(compare_centre *runs, int count, compare_test test,
                                       const findings *f) {
    const series s = search(runs, count, test);
    int kept = 0;
    for (int level = 0; level < s.levels && s.levels > 1; level++)
        if (is_lone(&s, level))
            add(f, step_of(&s, level > 0 ? level : 1, true));
    for (int level = 0; level < s.levels; level++) {
        const bool is_kept = !is_lone(&s, level);
        for (int i = s.starts[level]; i < s.starts[level + 1] && is_kept; i++) {
            runs[kept] = runs[i];
            f->places[kept++] = f->places[i];
        }
    }
    if (kept == count)
        return s;
    return kept > 1 ? search(runs, kept, test) : series_of(runs, kept, (noise){0});
}

// The strongest split of a level is undecided if it is beyond the threshold while the noise is
// hardly known, or if a few runs at either end of the history would pass a test of their own.
static void doubt_level(const series *s, int level, compare_test test, const findings *f) {
    const noise of_rounds = noise_of_rounds(s->runs, s->count);
    series split = *s;
    if (s->starts[level + 1] - s->starts[level] < 2)
        return;
    split.starts = tb_alloc(++split.levels + 1, sizeof *split.starts);
    for (int i = 0; i <= split.levels; i++)
        split.starts[i] = i == level + 1 ? s->starts[level] + 1 : s->starts[i - (i > level)];
    settle(&split, level + 1);
    const noise about = noise_about_levels(&split, of_rounds);
    weigh(&split, (noise){about.variance, fmax(about.freedom, of_rounds.freedom)});
    const compare_step step = step_of(&split, level + 1, true);
    const bool is_short = step.at < LEAST_RUNS || step.at > s->count - LEAST_RUNS;
    test.cases = 1;
    if (split.freedom < LEAST_FREEDOM ? fabs(log(step.ratio)) > log1p(test.threshold)
                                      : is_short && is_proven(step_to(&split, level + 1), test))
        add(f, step);
}

// What would be a step if this case were the only one. One beside a proven step is that step.
static void doubt_among_many(const series *s, compare_test test, const findings *f) {
    if (test.cases < s->count)
        return;
    test.cases = s->count - 1;
    const series alone = search(s->runs, s->count, test);
    for (int level = 1; level < alone.levels; level++) {
        bool is_new = !is_lone(&alone, level - 1) && !is_lone(&alone, level);
        for (int proven = 1; proven < s->levels; proven++)
            is_new &= abs(s->starts[proven] - alone.starts[level]) > 1;
        if (is_new)
            add(f, step_of(&alone, level, true));
    }
}

int compare_find_steps(const compare_centre *runs, int count, compare_test test,
                       compare_step *steps) {
    int found = 0;
    if (count < 2)
        return 0;
    tb_arena arena = {0}, *outer = tb_use_arena(&arena);
    const findings f = {tb_alloc(count, sizeof *f.steps), tb_alloc(count, sizeof *f.places)};
    for (int i = 0; i < count; i++)
        f.places[i] = i;
    const series s =
        search_without_lone_runs(tb_clone(runs, (size_t)count * sizeof *runs), count, test, &f);
    for (int level = 1; level < s.levels; level++)
        add(&f, step_of(&s, level, is_lone(&s, level - 1) || is_lone(&s, level)));
    if (s.count > 1) {
        doubt_among_many(&s, test, &f);
        doubt_level(&s, 0, test, &f);
        doubt_level(&s, s.levels - 1, test, &f);
    }
    for (int i = 1; i < count; i++)
        if (f.steps[i].at > 0)
            steps[found++] = f.steps[i];
    tb_use_arena(outer);
    tb_arena_release(&arena);
    return found;
}
