// The model checker: the graph settles what it can, and iterations narrow the rest.
#pragma once

#include "core/markov/solver.h"

typedef struct {
    double lower, upper; // With several states and no filter, of all their values.
    markov_truth truth;
    bool converged;
    markov_tally tally;
} markov_result;

tb_status markov_check(const tb_context *context, const markov_settings *settings,
                       const markov_problem *problem, markov_result *result);
