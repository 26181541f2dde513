// What can be done with decision diagrams. A set is a diagram whose leaves are 0 and 1.
#pragma once

#include "core/markov/forest.h"

typedef enum {
    DD_AND,    // A product in which 0 beats NaN and infinity: it meets sets, and masks by them.
    DD_OR,     // Of sets.
    DD_UNLESS, // a where b is 0, and 0 elsewhere.
    DD_PLUS,
    DD_MINUS,
    DD_TIMES,
    DD_DIVIDE,
    DD_POWER,
    DD_LOGARITHM, // Of a, to the base b.
    DD_MODULO,    // Never negative. NaN unless both are exact integers, and b is not 0.
    DD_MINIMUM,   // A NaN wins, here and in the maximum.
    DD_MAXIMUM,
    DD_EQUAL,
    DD_UNEQUAL,
    DD_LESS,
    DD_AT_MOST,
    DD_FLOOR,   // Of a + b.
    DD_CEILING, // Of a.
    DD_BIT,     // Bit number b of a, or 0 unless 0 <= a < 2^32.
} dd_operator;

double dd_compute(dd_operator op, double a, double b);

// Entry by entry.
dd dd_apply(dd_forest *forest, dd_operator op, dd a, dd b);

// `yes` where the condition is not 0, and `no` elsewhere.
dd dd_choose(dd_forest *forest, dd condition, dd yes, dd no);

static inline dd dd_and(dd_forest *forest, dd a, dd b) {
    return dd_apply(forest, DD_AND, a, b);
}

static inline dd dd_or(dd_forest *forest, dd a, dd b) {
    return dd_apply(forest, DD_OR, a, b);
}

static inline dd dd_unless(dd_forest *forest, dd a, dd b) {
    return dd_apply(forest, DD_UNLESS, a, b);
}

// The set where f is not 0.
dd dd_support(dd_forest *forest, dd f);

// The matrix that keeps `count` bits from `first` on as they are, and ignores the others.
dd dd_identity(dd_forest *forest, int first, int count);

// A vector, moved to the column variables.
dd dd_as_columns(dd_forest *forest, dd vector);

// The entries of a matrix whose row and column are both in `set`.
static inline dd dd_within(dd_forest *forest, dd matrix, dd set) {
    return dd_and(forest, dd_and(forest, set, matrix), dd_as_columns(forest, set));
}

dd dd_row_sums(dd_forest *forest, dd matrix);

// The product of a matrix and a vector.
dd dd_multiply(dd_forest *forest, dd matrix, dd vector);

typedef enum { DD_FORWARD, DD_BACKWARD } dd_direction;

// The states that are one step from a set, along the entries of a matrix that are not 0.
dd dd_image(dd_forest *forest, dd set, dd matrix, dd_direction direction);

// Those that are any number of steps from it, the set included.
dd dd_closure(dd_forest *forest, dd set, dd matrix, dd_direction direction);

// The entries that are not 0. Exact up to 2^53.
double dd_count_states(const dd_forest *forest, dd vector);
double dd_count_entries(const dd_forest *forest, dd matrix);

// The set of just the first state of a set that is not empty.
dd dd_first(dd_forest *forest, dd set);

// The least and greatest of a vector over a set that is not empty.
void dd_range(dd_forest *forest, dd vector, dd set, double range[2]);
