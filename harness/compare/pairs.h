// The cases of two sides, matched, with what their rounds say of the ratio of their times.
#pragma once

#include "harness/compare/ratio.h"
#include "harness/compare/side.h"

enum { COMPARE_OLD, COMPARE_NEW };

typedef struct {
    compare_case *cases[2];    // They belong to the sides. NULL on a side that lacks the case.
    bool input_changed;        // The old case is gone, and one with the same paths has come.
    double seconds[2];         // NaN on a side without times.
    compare_estimate estimate; // If both have times.
} compare_pair;

typedef struct {
    const compare_side *sides[2];
    bool alternated; // Whether `ab` ran their rounds in pairs.
    compare_pair *items;
    int count, timed;
    json_t *loose_axes; // From each benchmark to the axes that only one side has, comma-separated.
} compare_pairs;

// In the old side's order, and then the new cases. A case that each side ran with one thread count
// is matched though the counts differ, and so is one that has gained or lost an axis. Refuses sides
// with nothing in common. Release the pairs whatever this returns.
tb_status compare_match(const compare_side *old, const compare_side *new, compare_pairs *pairs);

// Brings `seconds`, `estimate` and `timed` up to date with the rounds.
void compare_estimate_all(compare_pairs *pairs);

bool compare_is_timed(const compare_pair *pair);

void compare_pairs_release(compare_pairs *pairs);
