// Operations and filters on seeded intervals must hold their results on numbers within them. So
// must the oracle's.
#include "core/markov/intervals.h"

#include <criterion/criterion.h>
#include <math.h>

#include "core/base/random.h"
#include "reference/markov/oracle_intervals.h"

enum { TRIALS = 4000, STATES = 4 };

static double draw_number(tb_random *random) {
    static const double usual[] = {0, 1, -1, 2, -2, 3, 0.5, 1e-200, 1e200, INFINITY};
    const uint64_t pick = tb_random_bits(random) % 16;
    return pick < TB_COUNT(usual) ? usual[pick] : 6 * tb_random_uniform(random) - 3;
}

static double draw_truth(tb_random *random) {
    return (double)(tb_random_bits(random) % 2);
}

// An interval around the number, of which each end may be the number itself.
static markov_interval around(double number, double (*draw)(tb_random *), tb_random *random) {
    const double first = draw_truth(random) != 0 ? draw(random) : number;
    const double second = draw_truth(random) != 0 ? draw(random) : number;
    return (markov_interval){fmin(number, fmin(first, second)), fmax(number, fmax(first, second))};
}

static bool holds(markov_interval a, double number) {
    return a.lower <= number && number <= a.upper;
}

Test(intervals, operations_hold_their_results) {
    tb_random random = tb_random_stream(1, 0, 0);
    for (int i = 0; i < 10 * TRIALS; i++) {
        const dd_operator op = (dd_operator)(DD_PLUS + i % (DD_BIT - DD_PLUS));
        const double x = draw_number(&random), y = draw_number(&random), z = dd_compute(op, x, y);
        markov_interval a = around(x, draw_number, &random), b = around(y, draw_number, &random);
        const markov_interval own = markov_operate(op, a, b);
        markov_oracle_operate((markov_oracle_operation)op, 1,
                              (markov_oracle_column){{&a.lower, &a.upper}},
                              (markov_oracle_column){{&b.lower, &b.upper}});
        if (!isnan(z) && !(holds(own, z) && holds(a, z)))
            cr_assert_fail("%d of %g, %g: [%g, %g] and [%g, %g]", op, x, y, own.lower, own.upper,
                           a.lower, a.upper);
    }
}

// In one state, from the definitions.
static double filtered(markov_reduction r, const double *values, const double *passes, int state) {
    double least = INFINITY, greatest = -INFINITY, count = 0, first = NAN;
    long double sum = 0;
    for (int i = STATES - 1; i >= 0; i--)
        if (passes[i] != 0) {
            least = fmin(least, first = values[i]);
            greatest = fmax(greatest, first);
            sum += first;
            count++;
        }
    const double results[] = {least,
                              greatest,
                              (double)sum,
                              (double)sum,
                              (double)(sum / count),
                              first,
                              first,
                              least,
                              greatest,
                              passes[state] != 0 && values[state] == least,
                              passes[state] != 0 && values[state] == greatest};
    return count > 0 ? results[r] : NAN;
}

static double draw_small(tb_random *random) {
    return draw_truth(random) != 0 ? draw_truth(random) : 2 * tb_random_uniform(random) - 1;
}

static void try_filter(markov_reduction r, tb_random *random) {
    const bool of_truths = r == MARKOV_COUNT || r == MARKOV_FORALL || r == MARKOV_EXISTS;
    double (*const draw)(tb_random *) = of_truths ? draw_truth : draw_small;
    double values[STATES], passes[STATES], ends[4][STATES], is_sure[STATES];
    markov_interval kept[STATES], truths[STATES];
    int count = 0;
    for (int i = 0; i < STATES; i++) {
        const markov_interval value = around(values[i] = draw(random), draw, random);
        const markov_interval passing = around(passes[i] = draw_truth(random), draw_truth, random);
        ends[0][i] = value.lower, ends[1][i] = value.upper;
        ends[2][i] = is_sure[count] = passing.lower, ends[3][i] = passing.upper;
        kept[count] = value;
        count += passing.upper != 0;
    }
    const markov_candidates candidates = {count, kept, is_sure};
    markov_find_extremes(r == MARKOV_ARGMAX, candidates, truths);
    markov_oracle_filter((markov_oracle_reduction)r, STATES,
                         (markov_oracle_column){{ends[0], ends[1]}},
                         (markov_oracle_column){{ends[2], ends[3]}});
    for (int i = 0, k = 0; i < STATES; k += ends[3][i++] != 0) {
        const double value = filtered(r, values, passes, i);
        if (isnan(value) || ends[3][i] == 0)
            continue;
        const markov_interval own = r >= MARKOV_ARGMIN ? truths[k] : markov_reduce(r, candidates);
        if (!holds(own, value) || !holds((markov_interval){ends[0][i], ends[1][i]}, value))
            cr_assert_fail("filter %d: %.17g, [%.17g, %.17g] and [%.17g, %.17g]", r, value,
                           own.lower, own.upper, ends[0][i], ends[1][i]);
    }
}

Test(intervals, filters_hold_their_results) {
    tb_random random = tb_random_stream(2, 0, 0);
    for (int i = 0; i < TRIALS; i++)
        try_filter((markov_reduction)(i % (MARKOV_ARGMAX + 1)), &random);
}
