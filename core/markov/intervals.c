#include "core/markov/intervals.h"

#include <float.h>
#include <math.h>

static const markov_interval whole_line = {-INFINITY, INFINITY}, nothing = {INFINITY, -INFINITY};

static markov_interval hull(markov_interval a, markov_interval b) {
    return (markov_interval){fmin(a.lower, b.lower), fmax(a.upper, b.upper)};
}

static bool is_exact(markov_interval a) {
    return a.lower == a.upper;
}

static bool holds(markov_interval a, double number) {
    return a.lower <= number && number <= a.upper;
}

// An interval around one rounded result.
static markov_interval result_of(dd_operator op, double a, double b) {
    const double value = dd_compute(op, a, b);
    if (isnan(value))
        return whole_line;
    if (op < DD_PLUS || op > DD_LOGARITHM)
        return (markov_interval){value, value};
    if (isinf(value))
        return isinf(a) || isinf(b) || b == 0
                   ? (markov_interval){value, value}
                   : hull((markov_interval){value, value},
                          (markov_interval){copysign(DBL_MAX, value), copysign(DBL_MAX, value)});
    const bool may_underflow = op >= DD_TIMES && a != 0 && b != 0 && fabs(value) < DBL_MIN;
    const double slack = may_underflow ? DBL_MIN : 2 * DBL_EPSILON * fabs(value);
    return (markov_interval){value - slack, value + slack};
}

// For an operation that only rises or only falls with each operand.
static markov_interval over_corners(dd_operator op, markov_interval a, markov_interval b) {
    return hull(hull(result_of(op, a.lower, b.lower), result_of(op, a.lower, b.upper)),
                hull(result_of(op, a.upper, b.lower), result_of(op, a.upper, b.upper)));
}

static markov_interval power(markov_interval a, markov_interval b) {
    if (a.lower >= 0)
        return over_corners(DD_POWER, a, b);
    if (!is_exact(b) || (b.lower < 0 && a.upper >= 0))
        return whole_line;
    const markov_interval ends = over_corners(DD_POWER, a, b);
    return a.upper > 0 ? hull(ends, result_of(DD_POWER, 0, b.lower)) : ends;
}

markov_interval markov_operate(dd_operator op, markov_interval a, markov_interval b) {
    if (is_exact(a) && is_exact(b)) {
        const double value = dd_compute(op, a.lower, b.lower);
        return isnan(value) ? whole_line : (markov_interval){value, value};
    }
    const bool are_apart = a.upper < b.lower || b.upper < a.lower;
    switch (op) {
    case DD_EQUAL:
        return (markov_interval){0, !are_apart};
    case DD_UNEQUAL:
        return (markov_interval){are_apart, 1};
    case DD_DIVIDE:
        return b.lower < 0 && b.upper >= 0 ? whole_line : over_corners(op, a, b);
    case DD_POWER:
        return power(a, b);
    case DD_LOGARITHM:
        return holds(b, 1) ? whole_line : over_corners(op, a, b);
    case DD_MODULO:
        return holds(b, 0) ? whole_line : (markov_interval){0, fmax(-b.lower, b.upper) - 1};
    default:
        return over_corners(op, a, b);
    }
}

markov_interval markov_choose(markov_interval condition, markov_interval yes, markov_interval no) {
    return hull(condition.upper != 0 ? yes : nothing, condition.lower == 0 ? no : nothing);
}

static markov_interval signed_by(bool negated, markov_interval a) {
    return negated ? (markov_interval){0 - a.upper, 0 - a.lower} : a;
}

// The greatest is the negative of the least of the negatives.
static markov_interval least_of(markov_candidates c, bool negated) {
    markov_interval all = nothing;
    double sure = INFINITY;
    for (int64_t i = 0; i < c.count; i++) {
        const markov_interval value = signed_by(negated, c.values[i]);
        all = hull(all, value);
        sure = c.is_sure[i] != 0 ? fmin(sure, value.upper) : sure;
    }
    return (markov_interval){all.lower, fmin(sure, all.upper)};
}

// In extended precision. Whole numbers add up exactly.
static markov_interval sum_of(markov_candidates c) {
    long double sums[2] = {0}, size = 0;
    bool are_whole = true;
    for (int64_t i = 0; i < c.count; i++) {
        const markov_interval term =
            c.is_sure[i] != 0 ? c.values[i] : hull(c.values[i], (markov_interval){0, 0});
        sums[0] += term.lower;
        sums[1] += term.upper;
        size +=
            (isinf(term.lower) ? 0 : fabs(term.lower)) + (isinf(term.upper) ? 0 : fabs(term.upper));
        are_whole &= term.lower == floor(term.lower) && term.upper == floor(term.upper);
    }
    const long double slack =
        are_whole && size < 0x1p53 ? 0 : size * ((long double)c.count * LDBL_EPSILON + DBL_EPSILON);
    const markov_interval sum = {(double)(sums[0] - slack), (double)(sums[1] + slack)};
    return isnan(sum.lower) || isnan(sum.upper) ? whole_line : sum;
}

static markov_interval mean_of(markov_candidates c) {
    double sure = 0;
    for (int64_t i = 0; i < c.count; i++)
        sure += c.is_sure[i] != 0;
    return markov_operate(DD_DIVIDE, sum_of(c), (markov_interval){fmax(1, sure), (double)c.count});
}

static markov_interval first_of(markov_candidates c) {
    markov_interval first = nothing;
    for (int64_t i = 0; i < c.count && (i == 0 || c.is_sure[i - 1] == 0); i++)
        first = hull(first, c.values[i]);
    return first;
}

// Whether a state passes that has this truth.
static markov_interval has_one(markov_candidates c, double truth) {
    markov_interval found = {0, 0};
    for (int64_t i = 0; i < c.count; i++)
        if (holds(c.values[i], truth)) {
            found.upper = 1;
            found.lower = fmax(found.lower, c.is_sure[i] != 0 && is_exact(c.values[i]));
        }
    return found;
}

markov_interval markov_reduce(markov_reduction reduction, markov_candidates candidates) {
    switch (reduction) {
    case MARKOV_MIN:
    case MARKOV_MAX:
        return signed_by(reduction == MARKOV_MAX, least_of(candidates, reduction == MARKOV_MAX));
    case MARKOV_COUNT:
    case MARKOV_SUM:
        return sum_of(candidates);
    case MARKOV_AVG:
        return mean_of(candidates);
    case MARKOV_EXISTS:
        return has_one(candidates, 1);
    case MARKOV_FORALL:
        return (markov_interval){1 - has_one(candidates, 0).upper,
                                 1 - has_one(candidates, 0).lower};
    default:
        return first_of(candidates);
    }
}

// A state is certainly the least if no other can be less.
void markov_find_extremes(bool greatest, markov_candidates c, markov_interval *truths) {
    const markov_interval least = least_of(c, greatest);
    double second = INFINITY; // The least lower end, after one that is least.
    int64_t best = -1;
    for (int64_t i = 0; i < c.count; i++) {
        const double lower = signed_by(greatest, c.values[i]).lower;
        if (best < 0 && lower == least.lower)
            best = i;
        else
            second = fmin(second, lower);
    }
    for (int64_t i = 0; i < c.count; i++) {
        const markov_interval value = signed_by(greatest, c.values[i]);
        truths[i] = (markov_interval){c.is_sure[i] != 0 &&
                                          value.upper <= (i == best ? second : least.lower),
                                      value.lower <= least.upper};
    }
}
