// Transition matrices as a series: exp(Q t) = sum_k Poisson(k; mu t) M^k, with M = I + Q / mu and
// mu the fastest rate of leaving a state.
//
// The powers depend on the model alone, as an eigensystem would. Unlike one, they need no inverse
// frequencies and involve no subtraction, so the entries of order t^3 that codon models have on
// short branches keep all their digits.
#pragma once

#include <math.h>

#include "core/phylo/problem.h"

TB_BEGIN_C

enum { PHYLO_MAX_TERMS = 128 };

typedef struct {
    double speed; // Its rate times mu: the mean of the Poisson weights, for a length of 1.
    int matrix;   // Which of the distinct rate matrices it has.
} phylo_category;

typedef struct {
    int states, categories, matrices;
    int terms;
    int diameter;   // The most jumps that it takes to get from one state to another.
    double reach;   // The largest mean for which the terms are enough.
    double fastest; // Of the categories' speeds.
    phylo_category *category;
    double *powers; // [matrix][term][from][to]
} phylo_series;

// For the first `categories` of the problem, with terms for lengths up to twice `longest`.
tb_status phylo_series_make(const phylo_problem *problem, int categories, double longest,
                            tb_pool *pool, phylo_series *series);

double phylo_longest(const double *lengths, int count);

// Whether any of these lengths is beyond the reach.
static inline bool phylo_has_long_edges(const phylo_series *series, const double *lengths,
                                        int count) {
    return phylo_longest(lengths, count) * series->fastest > series->reach;
}

// Halves a mean until it is within the reach, and returns how often its matrix must be squared.
TB_SHARED int phylo_halve(double *mean, double reach) {
    int squarings = 0;
    for (; *mean > reach; squarings++)
        *mean /= 2;
    return squarings;
}

// Makes a squared matrix's row add up to 1 again, or its error would double with every squaring.
TB_SHARED void phylo_normalise_row(int states, const double *squared, double *row) {
    double total = 0;
    for (int t = 0; t < states; t++)
        total += squared[t];
    const double inverse = 1 / total;
    for (int t = 0; t < states; t++)
        row[t] = squared[t] * inverse;
}

// The matrix of any length, by squaring where that is beyond the reach. `spare` is another matrix.
void phylo_series_sum(const phylo_series *series, int category, double length, double *matrix,
                      double *spare);

// Writes the Poisson weights that matter, at most `most`, and returns their number. They matter
// until they are negligible beside the first weight that reaches every state, and all later ones.
TB_SHARED int phylo_poisson(double mean, int diameter, int most, double *weights, int stride) {
    double weight = exp(-mean), largest = 0;
    int k = 0;
    for (; k < most && weight > 0x1p-64 * largest; k++) {
        weights[k * stride] = weight;
        largest = k >= diameter && weight > largest ? weight : largest;
        weight *= mean / (k + 1);
    }
    return k;
}

TB_END_C
