#include "reference/markov/oracle_intervals.h"

#include <float.h>
#include <math.h>

static double modulo(double x, double y) {
    const bool are_whole = x == floor(x) && y == floor(y) && fmax(fabs(x), fabs(y)) <= 0x1p53;
    return are_whole ? (double)fmodl(fmodl(x, y) + fabs(y), y) : NAN;
}

static double logarithm(double x, double base) {
    return base > 0 && base != 1 ? (double)(logl(x) / logl(base)) : NAN;
}

static double compute(markov_oracle_operation op, double x, double y) {
    switch (op) {
    case MARKOV_ORACLE_PLUS:
        return x + y;
    case MARKOV_ORACLE_MINUS:
        return x - y;
    case MARKOV_ORACLE_TIMES:
        return x * y;
    case MARKOV_ORACLE_DIVIDE:
        return x / y;
    case MARKOV_ORACLE_POWER:
        return pow(x, y);
    case MARKOV_ORACLE_LOGARITHM:
        return logarithm(x, y);
    case MARKOV_ORACLE_MODULO:
        return modulo(x, y);
    case MARKOV_ORACLE_AND:
    case MARKOV_ORACLE_MINIMUM:
        return fmin(x, y);
    case MARKOV_ORACLE_OR:
    case MARKOV_ORACLE_MAXIMUM:
        return fmax(x, y);
    case MARKOV_ORACLE_EQUAL:
        return x == y;
    case MARKOV_ORACLE_UNEQUAL:
        return x != y;
    case MARKOV_ORACLE_LESS:
        return x < y;
    case MARKOV_ORACLE_NO_MORE:
        return x <= y;
    case MARKOV_ORACLE_FLOOR:
        return floor(x + y);
    default:
        return ceil(x);
    }
}

// Over intervals, an operation's extremes lie at their ends or at 0, except across the pole or the
// jump that this finds.
static bool is_erratic(markov_oracle_operation op, const double a[2], const double b[2]) {
    const bool b_is_whole = b[0] == b[1] && b[0] == floor(b[0]);
    return op == MARKOV_ORACLE_MODULO || (op == MARKOV_ORACLE_DIVIDE && b[0] < 0 && b[1] >= 0) ||
           (op == MARKOV_ORACLE_LOGARITHM && b[0] <= 1 && b[1] >= 1) ||
           (op == MARKOV_ORACLE_POWER && a[0] < 0 && (!b_is_whole || (b[0] < 0 && a[1] >= 0)));
}

// On exact operands, arithmetic in double is what a property means. Logarithms differ by library.
static void include(markov_oracle_operation op, double x, double y, bool is_exact, double ends[2]) {
    const double value = compute(op, x, y);
    const bool is_logarithm = op == MARKOV_ORACLE_LOGARITHM;
    const bool rounds = (is_exact ? is_logarithm && value != floor(value)
                                  : op >= MARKOV_ORACLE_PLUS && op <= MARKOV_ORACLE_LOGARITHM) &&
                        (value != 0 || (x != 0 && y != 0)) && !isinf(x) && !isinf(y);
    const double slack = is_logarithm && isfinite(value) ? 2 * DBL_EPSILON * fabs(value) : 0;
    ends[0] = fmin(ends[0], rounds ? nextafter(value - slack, -INFINITY) : value);
    ends[1] = fmax(ends[1], rounds ? nextafter(value + slack, INFINITY) : value);
    if (isnan(value))
        ends[0] = -INFINITY, ends[1] = INFINITY;
}

static void operate(markov_oracle_operation op, const double a[2], const double b[2],
                    double ends[2]) {
    const bool is_exact = a[0] == a[1] && b[0] == b[1];
    const double shared = fmax(a[0], b[0]);
    ends[0] = INFINITY;
    ends[1] = -INFINITY;
    for (int corner = 0; corner < 4; corner++)
        include(op, a[corner / 2], b[corner % 2], is_exact, ends);
    if (op == MARKOV_ORACLE_POWER && a[0] < 0 && a[1] > 0)
        include(op, 0, b[0], false, ends);
    if ((op == MARKOV_ORACLE_EQUAL || op == MARKOV_ORACLE_UNEQUAL) && shared <= fmin(a[1], b[1]))
        include(op, shared, shared, true, ends);
    if (!is_exact && is_erratic(op, a, b))
        ends[0] = -INFINITY, ends[1] = INFINITY;
}

void markov_oracle_operate(markov_oracle_operation op, int64_t n, markov_oracle_column a,
                           markov_oracle_column b) {
    for (int64_t i = 0; i < n; i++) {
        double ends[2];
        operate(op, (double[]){a.ends[0][i], a.ends[1][i]}, (double[]){b.ends[0][i], b.ends[1][i]},
                ends);
        a.ends[0][i] = ends[0];
        a.ends[1][i] = ends[1];
    }
}

typedef struct {
    int64_t n;
    markov_oracle_column values;
    const double *sure, *possible;
} filter;

// One end of the least or the greatest value. The outer one is that of all possible states. The
// inner one is that of the sure states, or without any the furthest of a possible state.
static double extreme(const filter *f, bool greatest, int end, int64_t but) {
    const double sign = greatest ? -1 : 1;
    const bool is_outer = end == greatest;
    double best = INFINITY, worst = -INFINITY;
    for (int64_t i = 0; i < f->n; i++) {
        if (f->possible[i] == 0 || i == but)
            continue;
        worst = fmax(worst, sign * f->values.ends[end][i]);
        if (is_outer || f->sure[i] != 0)
            best = fmin(best, sign * f->values.ends[end][i]);
    }
    return sign * (is_outer ? best : fmin(best, worst));
}

static double total(const filter *f, int end) {
    long double sum = 0, size = 0;
    bool is_whole = true;
    for (int64_t i = 0; i < f->n; i++) {
        const double value = f->values.ends[end][i];
        if (f->sure[i] != 0 || (f->possible[i] != 0 && (value > 0) == end)) {
            sum += value;
            size += fabs(value);
            is_whole &= value == floor(value);
        }
    }
    const long double error = size * (DBL_EPSILON + (long double)f->n * LDBL_EPSILON);
    if (isnan(sum))
        return end ? INFINITY : -INFINITY;
    return (double)(isinf(sum) || (is_whole && size < 0x1p53) ? sum : sum + (2 * end - 1) * error);
}

static void find_mean(const filter *f, double ends[2]) {
    double counts[2] = {0};
    for (int64_t i = 0; i < f->n; i++) {
        counts[0] += f->sure[i];
        counts[1] += f->possible[i];
    }
    counts[0] = fmax(1, counts[0]);
    operate(MARKOV_ORACLE_DIVIDE, (double[]){total(f, 0), total(f, 1)}, counts, ends);
}

static void find_first(const filter *f, double ends[2]) {
    ends[0] = INFINITY;
    ends[1] = -INFINITY;
    for (int64_t i = 0; i < f->n && (i == 0 || f->sure[i - 1] == 0); i++)
        if (f->possible[i] != 0) {
            ends[0] = fmin(ends[0], f->values.ends[0][i]);
            ends[1] = fmax(ends[1], f->values.ends[1][i]);
        }
}

static void quantify(const filter *f, bool all, double ends[2]) {
    ends[0] = ends[1] = all;
    for (int64_t i = 0; i < f->n; i++)
        for (int end = 0; end < 2; end++) {
            const bool passes = (end == all ? f->sure : f->possible)[i] != 0;
            if (passes && f->values.ends[end][i] != all)
                ends[end] = !all;
        }
}

// Only the first state that reaches furthest has another to beat than that one.
static void mark_extremes(const filter *f, bool greatest) {
    const int outer = greatest, inner = !greatest;
    const double sign = greatest ? -1 : 1;
    const double furthest = extreme(f, greatest, outer, -1), bar = extreme(f, greatest, inner, -1);
    int64_t first = 0;
    while (first < f->n && (f->possible[first] == 0 || f->values.ends[outer][first] != furthest))
        first++;
    const double second = extreme(f, greatest, outer, first);
    for (int64_t i = 0; i < f->n; i++) {
        const double rival = i == first ? second : furthest;
        const bool is = f->sure[i] != 0 && sign * f->values.ends[inner][i] <= sign * rival;
        const bool may_be = f->possible[i] != 0 && sign * f->values.ends[outer][i] <= sign * bar;
        f->values.ends[0][i] = is;
        f->values.ends[1][i] = may_be;
    }
}

void markov_oracle_filter(markov_oracle_reduction reduction, int64_t n, markov_oracle_column values,
                          markov_oracle_column passing) {
    const filter f = {n, values, passing.ends[0], passing.ends[1]};
    double ends[2] = {0};
    if (reduction == MARKOV_ORACLE_ARGMIN || reduction == MARKOV_ORACLE_ARGMAX) {
        mark_extremes(&f, reduction == MARKOV_ORACLE_ARGMAX);
        return;
    }
    for (int end = 0; end < 2 && (reduction == MARKOV_ORACLE_MIN || reduction == MARKOV_ORACLE_MAX);
         end++)
        ends[end] = extreme(&f, reduction == MARKOV_ORACLE_MAX, end, -1);
    for (int end = 0;
         end < 2 && (reduction == MARKOV_ORACLE_COUNT || reduction == MARKOV_ORACLE_SUM); end++)
        ends[end] = total(&f, end);
    if (reduction == MARKOV_ORACLE_AVG)
        find_mean(&f, ends);
    if (reduction == MARKOV_ORACLE_FIRST || reduction == MARKOV_ORACLE_STATE)
        find_first(&f, ends);
    if (reduction == MARKOV_ORACLE_FORALL || reduction == MARKOV_ORACLE_EXISTS)
        quantify(&f, reduction == MARKOV_ORACLE_FORALL, ends);
    for (int64_t i = 0; i < 2 * n; i++)
        values.ends[i % 2][i / 2] = ends[i % 2];
}
