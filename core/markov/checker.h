// The model checker: from a problem to an interval, and the certificate that proves it.
#pragma once

#include "core/markov/solver.h"

typedef struct {
    double lower, upper; // With several states and no filter, of all their values.
    markov_truth truth;
    bool converged;
    markov_tally tally;
} markov_result;

// The certificate must be empty. Release it after use, and after a failure too.
tb_status markov_check(const tb_context *context, const markov_settings *settings,
                       const markov_problem *problem, markov_certificate *certificate,
                       markov_result *result);
