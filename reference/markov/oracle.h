// The Markov suite's truth: plain compressed rows, read off the diagrams one state at a time.
#pragma once

#include <stdbool.h>

#include "core/base/memory.h"
#include "reference/markov/oracle_property.h"

// The arrays of core/markov/problem.h, and the numbers of nodes in them.
typedef struct {
    int bits;
    int64_t node_count;
    const int32_t (*nodes)[3];
    const double *values;
    int32_t matrix, states, reward, unknown, certain;
} markov_oracle_chain;

// Some rows of the matrix, or of its transpose, within a set of states.
typedef struct {
    int64_t count, longest;
    int64_t *starts;
    int32_t *columns;
    double *weights;   // Off the diagonal.
    double *loops;     // On it.
    double *exits;     // The weight of leaving the state, for any other.
    double *constants; // The reward, plus the weight of going to a certain state.
} markov_oracle_rows;

// `sample` lists `count` rows, or is NULL for all of them.
tb_status markov_oracle_read_rows(const markov_oracle_chain *chain, int32_t set, bool transposed,
                                  const int64_t *sample, int64_t count, tb_pool *pool,
                                  markov_oracle_rows *rows);

// A diagram's value in each of the chain's `count` states.
tb_status markov_oracle_read_vector(const markov_oracle_chain *chain, int32_t vector, int64_t count,
                                    tb_pool *pool, double **entries);

// A row of one Jacobi iteration without relaxation. An exit weight of 0 counts as 1.
double markov_oracle_jacobi(const markov_oracle_rows *rows, int64_t row, bool has_constant,
                            const double *x);

// Systems of up to so many states are solved outright, and need no certificate.
enum { MARKOV_ORACLE_MAX_ELIMINATED = 1500 };

typedef struct {
    const markov_oracle_term *terms;
    int term_count;
    int32_t focus;
    bool continuous;
    int64_t states;
    double visits; // To entries of the matrix that it may spend. The intervals hold regardless.
    // Optional: the entries of core/markov/certificate.h. Nothing about them is taken on trust.
    const double *certificate;
    // What it tries on a large system, in this order, where no certificate gives the relative
    // width.
    bool eliminates, iterates;
    double epsilon;
    double answer_visits; // That the answer took. An elimination may always take as many.
    // A set, and an interval for each of its states, which the check narrows.
    int32_t printed;
    double *printed_ends;
} markov_oracle_task;

// Intervals for the least and the greatest value in the focus.
tb_status markov_oracle_check(const markov_oracle_chain *chain, const markov_oracle_task *task,
                              double least[2], double greatest[2]);
