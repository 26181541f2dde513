// The error rates that docs/regressions.md states, on seeded synthetic rounds.
#include <math.h>

#include "core/base/random.h"
#include "harness/compare/ratio.h"
#include "harness/compare/steps.h"
#include "harness/compare/student.h"
#include "tests/support/scratch.h"

static tb_random stream;

static void start(void) {
    scratch_enter();
    stream = tb_random_stream(7, 0, 0);
}

TestSuite(ratios, .init = start, .fini = scratch_leave);

static double gaussian(void) {
    double pair[2];
    tb_random_gaussians(&stream, pair, 2);
    return pair[0];
}

// A round's logarithm of time. Some rounds are disturbed, and take up to twice as long.
static double draw(double noise, double disturbed) {
    const double delay =
        tb_random_uniform(&stream) < disturbed ? tb_random_uniform(&stream) * M_LN2 : 0;
    return noise * gaussian() + delay;
}

static compare_estimate apart(int old_count, int new_count, double ratio, double noise,
                              double disturbed) {
    double old[200], new[200];
    for (int i = 0; i < old_count; i++)
        old[i] = draw(noise, disturbed);
    for (int i = 0; i < new_count; i++)
        new[i] = log(ratio) + draw(noise, disturbed);
    return compare_apart(old, old_count, new, new_count);
}

Test(ratios, quantiles_are_those_of_the_tables) {
    static const double table[][3] = {{0.025, 1, 12.7062}, {0.025, 2, 4.30265},
                                      {0.025, 5, 2.57058}, {0.0005, 4, 8.61030},
                                      {0.05, 30, 1.69726}, {0.001, 120, 3.15954}};
    for (int i = 0; i < TB_COUNT(table); i++) {
        cr_assert_float_eq(student_quantile(table[i][0], table[i][1]), table[i][2], 1e-4);
        cr_assert_float_eq(student_tail(-table[i][2], table[i][1]), 1 - table[i][0], 1e-5);
    }
}

Test(ratios, the_interval_holds_the_ratio_95_times_in_100) {
    static const int counts[][2] = {{2, 2}, {3, 3}, {3, 12}, {10, 10}, {40, 40}};
    for (int k = 0; k < TB_COUNT(counts); k++) {
        int held = 0;
        for (int trial = 0; trial < 2000; trial++) {
            double ends[2];
            compare_interval(apart(counts[k][0], counts[k][1], 1.1, 0.03, 0), ends);
            held += ends[0] <= 1.1 && 1.1 <= ends[1];
        }
        cr_assert(held >= 1860 && held <= 1970, "%d and %d rounds: %d", counts[k][0], counts[k][1],
                  held);
    }
}

typedef struct {
    int cases;
    double ratio, first_ratio;
    double noise, variety; // Each case's noise is the first, times exp(the second x a Gaussian).
    double disturbed;
} scene;

// Of three rounds a side. Counts the comparisons that call the first case slower, and any other.
static void count_alarms(scene s, int trials, int *first, int *others) {
    compare_estimate *estimates = scratch_take(s.cases, sizeof *estimates),
                     **all = scratch_take(s.cases, sizeof(compare_estimate *));
    *first = *others = 0;
    for (int trial = 0; trial < trials; trial++) {
        for (int i = 0; i < s.cases; i++) {
            estimates[i] = apart(3, 3, i ? s.ratio : s.first_ratio,
                                 s.noise * exp(s.variety * gaussian()), s.disturbed);
            all[i] = &estimates[i];
        }
        compare_share_variances(all, s.cases);
        int slower = 0;
        for (int i = 0; i < s.cases; i++) {
            const bool is_slower =
                compare_decide(estimates[i], (compare_test){0.05, s.cases, false}) ==
                COMPARE_SLOWER;
            *(i ? &slower : first) += is_slower;
        }
        *others += slower > 0;
    }
}

Test(ratios, false_alarms_stay_under_1_in_20_however_many_cases_and_however_noisy) {
    static const scene scenes[] = {
        {2, 1, 1, 0.5, 0, 0},      {20, 1, 1, 0.5, 0, 0},     {20, 1, 1, 0.05, 1, 0.1},
        {300, 1, 1, 0.5, 0, 0},    {300, 1, 1, 0.02, 1.5, 0}, {300, 1, 1, 0.01, 0.5, 0.05},
        {300, 1.05, 1, 0.02, 0, 0}}; // At the threshold, which is not beyond it.
    for (int k = 0; k < TB_COUNT(scenes); k++) {
        int first = 0, others = 0;
        count_alarms(scenes[k], 400, &first, &others);
        cr_expect_leq(first + others, 20, "scene %d: %d of 400", k, first + others);
    }
}

Test(ratios, three_quiet_rounds_show_15_percent_in_one_of_300_cases) {
    int first = 0, others = 0;
    count_alarms((scene){300, 1, 1.15, 0.01, 0.3, 0}, 200, &first, &others);
    cr_assert_geq(first, 180);
}

// As `ab` does it, for one of 20 cases.
static compare_verdict alternate(double ratio, double noise, double disturbed, double threshold,
                                 int most) {
    double differences[COMPARE_MAX_ROUNDS];
    compare_verdict verdict = COMPARE_UNDECIDED;
    for (int count = 0; count < most && verdict == COMPARE_UNDECIDED;) {
        const double old = draw(noise, disturbed);
        differences[count++] = log(ratio) + draw(noise, disturbed) - old;
        if (count >= 5)
            verdict = compare_decide(compare_paired(differences, count),
                                     (compare_test){threshold, 20, true});
    }
    return verdict;
}

Test(ratios, looking_after_every_round_keeps_the_rate) {
    int alarms = 0;
    for (int trial = 0; trial < 100 * 20; trial++)
        alarms += alternate(1, 1, 0, 0.05, 60) == COMPARE_SLOWER;
    cr_assert_leq(alarms, 5, "%d in 100 runs", alarms);
}

Test(ratios, alternation_settles_disturbed_cases) {
    int same = 0, slower = 0, faster = 0, slightly_slower = 0;
    for (int trial = 0; trial < 400; trial++) {
        same += alternate(1, 0.03, 0.1, 0.05, 100) == COMPARE_SAME;
        slower += alternate(1.15, 0.03, 0.1, 0.05, 100) == COMPARE_SLOWER;
        faster += alternate(0.85, 0.03, 0.1, 0.05, 100) == COMPARE_FASTER;
        slightly_slower += alternate(1.03, 0.003, 0.02, 0.01, 100) == COMPARE_SLOWER;
    }
    cr_assert(same >= 390 && slower >= 390 && faster >= 390 && slightly_slower >= 390,
              "%d %d %d %d", same, slower, faster, slightly_slower);
}

Test(ratios, the_rounds_that_are_asked_for_settle_a_case_about_half_the_time) {
    const compare_test test = {0.05, 20, false};
    const compare_estimate first = {log(1.12), 0.05 * 0.05, 2.0 / 3, 4, 3};
    cr_assert_eq(compare_decide(first, test), COMPARE_UNDECIDED);
    const int rounds = compare_rounds_needed(first, test);
    cr_assert(rounds > 3 && rounds < 50);
    int settled = 0;
    for (int trial = 0; trial < 400; trial++)
        settled += compare_decide(apart(rounds, rounds, 1.12, 0.05, 0), test) == COMPARE_SLOWER;
    cr_assert(settled > 150 && settled < 320, "%d rounds: %d of 400", rounds, settled);
    cr_assert_eq(compare_rounds_needed((compare_estimate){log(1.05), 0.01, 2.0 / 3, 4, 3}, test),
                 0);
}

Test(ratios, one_round_is_no_evidence) {
    cr_assert_eq(compare_decide(apart(1, 9, 10, 0, 0), (compare_test){0.05, 1, false}),
                 COMPARE_UNDECIDED);
}

enum { RUNS = 30 };

// As one of 20 cases.
static int find_proven_steps(const compare_centre *runs, int count, compare_step *steps) {
    const int all =
        compare_find_steps(runs, count, (compare_test){0.05, 20 * (count - 1), false}, steps);
    int proven = 0;
    for (int i = 0; i < all; i++)
        if (!steps[i].is_undecided)
            steps[proven++] = steps[i];
    return proven;
}

// Runs of three rounds, which drift by more than their rounds show. Those from `from` to `to` are
// slower.
static int find_steps(int from, int to, double drift, compare_step *steps) {
    compare_centre runs[RUNS];
    for (int run = 0; run < RUNS; run++) {
        const double level = (run >= from && run < to ? log(1.2) : 0) + drift * gaussian();
        double rounds[3];
        for (int i = 0; i < 3; i++)
            rounds[i] = level + draw(0.01, 0.02);
        runs[run] = compare_centre_of(rounds, 3);
    }
    return find_proven_steps(runs, RUNS, steps);
}

Test(ratios, steps_are_found_at_their_runs_and_drift_is_none) {
    int false_steps = 0, exact = 0;
    compare_step steps[RUNS];
    for (int trial = 0; trial < 100 * 20; trial++)
        false_steps += find_steps(0, 0, 0.1, steps) > 0;
    for (int trial = 0; trial < 200; trial++)
        exact += find_steps(10, 18, 0.015, steps) == 2 && steps[0].at == 10 && steps[1].at == 18 &&
                 fabs(steps[0].ratio - 1.2) < 0.05 && fabs(1 / steps[1].ratio - 1.2) < 0.05;
    cr_expect_leq(false_steps, 5, "%d in 100 histories of 20 cases", false_steps);
    cr_expect_geq(exact, 180, "%d", exact);
}

// Noisy runs of one round each, of which the last third take `factor` times as long.
static int find_steps_in_lone_rounds(int count, double factor, compare_step *steps) {
    compare_centre runs[RUNS];
    for (int run = 0; run < count; run++)
        runs[run] = compare_centre_of(
            &(double){0.15 * gaussian() + (run >= count - count / 3 ? log(factor) : 0)}, 1);
    return find_proven_steps(runs, count, steps);
}

Test(ratios, the_runs_on_each_side_prove_a_step_without_rounds) {
    compare_step steps[RUNS];
    int found = 0;
    for (int count = 4; count <= 16; count += 4) {
        int false_steps = 0;
        for (int trial = 0; trial < 200 * 20; trial++)
            false_steps += find_steps_in_lone_rounds(count, 1, steps) > 0;
        cr_expect_leq(false_steps, 10, "%d in 200 histories of 20 cases in %d runs", false_steps,
                      count);
    }
    for (int trial = 0; trial < 200; trial++)
        found += find_steps_in_lone_rounds(9, 3, steps) == 1 && steps[0].at == 6;
    cr_expect_geq(found, 170, "%d", found);
}
