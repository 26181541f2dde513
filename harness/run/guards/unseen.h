// Problems that an implementation has never seen, drawn from a seed that it cannot know.
#pragma once

#include "harness/run/problem.h"

// Starts zeroed. Arrays that were not drawn anew are the original's own.
typedef struct {
    run_case subject; // Its axes have the new seed, unless the benchmark can vary a problem.
    run_problem problem;
    bool differs, same_shapes; // From the original.
} run_unseen;

// Draws the arrays, and leaves the truth for later. Every rank gets the same seed.
tb_status run_unseen_draw(run_unseen *unseen, const run_case *subject, const run_problem *original);

tb_status run_unseen_find_truth(run_unseen *unseen, double oracle_seconds);

void run_unseen_release(run_unseen *unseen);
