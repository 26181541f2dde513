// The rounds of `ab`: each open case is run by both builds, back to back and in random order.
#pragma once

#include "harness/ab/build.h"
#include "harness/compare/comparison.h"

typedef struct {
    ab_build builds[2]; // The old and the new.
    compare_rules rules;
    results_options options;
    int least_rounds;
    double budget_seconds; // The first round is finished whatever it takes.
    bool stops_at_regression;
    uint64_t seed;
} ab_alternation;

// `pairs` are matched from the builds' plans. Their cases become those of the rounds that are run.
tb_status ab_alternate(ab_alternation *how, compare_pairs *pairs);
