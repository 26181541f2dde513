// The cases of two results files, matched, with what their rounds say of the ratio of their times.
#pragma once

#include "harness/compare/ratio.h"
#include "harness/results/file.h"

enum { COMPARE_OLD, COMPARE_NEW };

typedef struct {
    const results_case *cases[2]; // NULL on a side that lacks the case.
    bool input_changed;           // The old case is gone, and one with the same paths has come.
    double seconds[2];            // NaN on a side without times.
    compare_estimate estimate;    // If both have times.
} compare_pair;

typedef struct {
    const results_file *sides; // The old and the new.
    bool alternated;           // Whether `ab` ran their rounds in pairs.
    TB_LIST(compare_pair) all;
    int timed;
    tb_options loose_axes;     // For some benchmarks, the axes that only one side has.
    tb_options automatic_axes; // Those that the old side names, and the new one leaves to `auto`.
} compare_pairs;

// In the old side's order, and then the new cases. A case that each side ran with one thread count
// is matched though the counts differ, and so is one that has gained or lost an axis or now leaves
// one to `auto`. Refuses sides with nothing in common.
tb_status compare_match(const results_file sides[2], compare_pairs *pairs);

// Brings `seconds`, `estimate` and `timed` up to date with the rounds.
void compare_estimate_all(compare_pairs *pairs);

bool compare_is_timed(const compare_pair *pair);

// The logarithms of a case's times. One that failed has none, and nor has NULL.
tb_reals compare_log_seconds(const results_case *c);
