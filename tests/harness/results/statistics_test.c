#include <math.h>

#include "core/base/random.h"
#include "harness/results/statistics.h"
#include "tests/support/scratch.h"

// The tables of the sign test give the ranks 2 and 9 of 10, and 40 and 61 of 100.
Test(statistics, the_interval_has_the_textbook_ranks) {
    static const int expected[][3] = {{1, 1, 1}, {3, 1, 3}, {8, 1, 8}, {10, 2, 9}, {100, 40, 61}};
    double values[100];
    for (int k = 0; k < TB_COUNT(expected); k++) {
        const int count = expected[k][0];
        for (int i = 0; i < count; i++)
            values[i] = count - i;
        const results_interval interval = results_median(values, (size_t)count);
        cr_assert_eq(interval.median, (count + 1) / 2.0);
        cr_assert_eq(interval.low, expected[k][1]);
        cr_assert_eq(interval.high, expected[k][2]);
    }
}

Test(statistics, the_interval_covers_a_skewed_median_95_times_in_100) {
    int covered = 0;
    for (int trial = 0; trial < 2000; trial++) {
        tb_random random = tb_random_stream(1, 0, (uint64_t)trial);
        double values[30];
        for (int i = 0; i < 30; i++)
            values[i] = -log(tb_random_uniform(&random));
        const results_interval interval = results_median(values, 30);
        covered += interval.low <= M_LN2 && M_LN2 <= interval.high;
    }
    cr_assert(covered >= 1890 && covered <= 1950, "%d", covered);
}
