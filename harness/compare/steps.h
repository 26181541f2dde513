// Where a series of times steps from one level to another.
#pragma once

#include "harness/compare/ratio.h"

typedef struct {
    double ratio;
    int at;            // The first run of the new level.
    int before, after; // The runs on each side.
    bool is_undecided;
} compare_step;

// `runs` are the centres of each run's logarithms of times. A step is a difference between two
// stretches of runs that, turned upward, `test` would call slower. One that looks like that, but
// has too few runs to prove it, is undecided. `steps` has room for `count`. Returns their number.
int compare_find_steps(const compare_centre *runs, int count, compare_test test,
                       compare_step *steps);
