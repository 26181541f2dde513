// The rounds of `ab`: each open case is run by both builds, back to back and in random order.
#pragma once

#include "harness/compare/comparison.h"
#include "harness/run/rival.h"

typedef struct {
    run_rival *rivals; // The old and the new.
    const compare_rules *rules;
    run_options options;
    int least_rounds;
    double budget_seconds; // The first round is finished whatever it takes.
    bool stops_at_regression;
    uint64_t seed;
} cli_alternation;

// `pairs` are matched from the rivals' plans. The rounds that are run are added to them.
tb_status cli_alternate(const cli_alternation *how, compare_pairs *pairs);
