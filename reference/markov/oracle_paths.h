// The oracle's operators P, S and R, from their definitions, on an explicit graph.
#pragma once

#include "reference/markov/oracle_solvers.h"

// It lives in its matrix's pool.
typedef struct {
    markov_oracle_matrix matrix;
    markov_oracle_rows backward; // Only its starts and columns.
    int64_t n;
    double *all;
    int32_t *queue, *places;
} markov_oracle_graph;

tb_status markov_oracle_explore(const markov_oracle_chain *chain, int64_t states,
                                markov_oracle_graph *graph);

// Vectors over all states. A set is one of zeros and ones.
typedef struct {
    markov_oracle_query query;
    const double *hold, *target, *reward;
    const double *wanted;  // The states whose intervals matter. The others' may be wrong.
    const double *offered; // The operator's slot of a certificate, or NULL.
} markov_oracle_question;

tb_status markov_oracle_answer(markov_oracle_graph *graph, markov_oracle_question question,
                               double *const ends[2]);
