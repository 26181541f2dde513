// The passes over whole vectors of doubles that lie between sweeps. What they do to one entry is
// written here, for both devices.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/base/status.h"

// A number for each row, on the device: table[classes[i]], or table[i] if there are no classes.
typedef struct {
    int class_bytes; // 0, 1 or 2.
    const void *classes, *table;
} markov_diagonal;

TB_SHARED double markov_diagonal_at(const markov_diagonal *diagonal, int64_t row) {
    if (diagonal->class_bytes == 1)
        row = ((const uint8_t *)diagonal->classes)[row];
    if (diagonal->class_bytes == 2)
        row = ((const uint16_t *)diagonal->classes)[row];
    return ((const double *)diagonal->table)[row];
}

// out = the product of two such numbers, where one without a table is 1. Or its reciprocal, where 0
// counts as 1.
typedef struct {
    int64_t rows;
    markov_diagonal factors[2];
    bool inverts;
    double *out;
} markov_expansion;

TB_SHARED double markov_expanded(const markov_expansion *how, int64_t row) {
    double product = 1;
    for (int k = 0; k < 2; k++)
        product *= how->factors[k].table ? markov_diagonal_at(&how->factors[k], row) : 1;
    if (!how->inverts)
        return product;
    return product > 0 ? 1 / product : 1;
}

// What a pass has found in some of the rows.
typedef struct {
    double dot, squares, sum, least, greatest, noise;
} markov_totals;

TB_SHARED markov_totals markov_no_totals(void) {
    const markov_totals none = {0, 0, 0, INFINITY, -INFINITY, 0};
    return none;
}

TB_SHARED double markov_lesser(double a, double b) {
    return a < b ? a : b;
}

TB_SHARED double markov_greater(double a, double b) {
    return a > b ? a : b;
}

TB_SHARED markov_totals markov_merge_totals(markov_totals a, markov_totals b) {
    const markov_totals both = {a.dot + b.dot,
                                a.squares + b.squares,
                                a.sum + b.sum,
                                markov_lesser(a.least, b.least),
                                markov_greater(a.greatest, b.greatest),
                                markov_greater(a.noise, b.noise)};
    return both;
}

// A pass divides its rows among a number of blocks that follows from the rows alone, and writes the
// totals of each. The host merges them in order, so results repeat bit for bit.
enum { MARKOV_MAX_BLOCKS = 512, MARKOV_BLOCK_ROWS = 2048 };

static inline int markov_block_count(int64_t rows) {
    const int64_t count = (rows + MARKOV_BLOCK_ROWS - 1) / MARKOV_BLOCK_ROWS;
    return count < MARKOV_MAX_BLOCKS ? (int)count : MARKOV_MAX_BLOCKS;
}

// out = shift + the sum of factors[k] * in[k]. It may be one of the inputs. The totals are those of
// its entries, and `dot` is its product with `partner`, or without one with the shadow vector.
typedef struct {
    int64_t rows;
    double *out;
    const double *in[3], *partner;
    double factors[3], shift;
    markov_totals *blocks;
} markov_combination;

TB_SHARED double markov_combined(const markov_combination *how, int64_t row) {
    return how->shift + how->factors[0] * how->in[0][row] + how->factors[1] * how->in[1][row] +
           how->factors[2] * how->in[2][row];
}

// A fixed vector of noise in [0, 2), which takes no memory.
TB_SHARED double markov_shadow(int64_t row) {
    uint32_t bits = ((uint32_t)row + 1) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return 1 + (int32_t)(bits ^ bits >> 13) / 2147483648.0;
}

// The least and the greatest of (y - x) / (t - z), where y and z came from sweeps over x and t.
// They allow for the sweeps' rounding, and `noise` is the most that this adds to either. Without t
// it is 1, and without z it is 0. They are infinite unless t >= 0 and t > z everywhere.
typedef struct {
    int64_t rows;
    const double *x, *y, *t, *z;
    double rounding, underflow; // A sweep's relative and absolute error.
    double depth;               // No entry of x is under -depth.
    markov_totals *blocks;
} markov_residuals;

TB_SHARED markov_totals markov_residual_at(const markov_residuals *how, int64_t row) {
    const double x = how->x[row], y = how->y[row];
    const double t = how->t ? how->t[row] : 1, z = how->z ? how->z[row] : 0;
    const double slack = how->rounding * (fabs(x) + fabs(y) + 2 * how->depth) + how->underflow;
    const double margin = how->rounding * (t + fabs(z)) + how->underflow;
    const double low = y - x - slack, high = y - x + slack;
    const double small = t - z - margin, large = t - z + margin;
    markov_totals found = {0, 0, 0, -INFINITY, INFINITY, 0};
    if (t >= 0 && small > 0 && slack + large < INFINITY) {
        found.least = low / (low < 0 ? small : large);
        found.greatest = high / (high > 0 ? small : large);
        found.noise = slack / small;
    }
    return found;
}
