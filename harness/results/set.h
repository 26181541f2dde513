// The results files that a table or a chart shows side by side.
#pragma once

#include "harness/results/file.h"

typedef struct {
    const char *baseline; // The implementation that speed-ups are over.
    TB_LIST(results_file) files;
    results_cases cases;
    results_cases unfiltered; // Those, and any that a filter has left out, in the same order.
    tb_texts gaps;            // A sentence for each part that is cut short or missing.
} results_set;

// Adds a file that is summed up. Cases of different files are never pooled: they may come from
// different builds or machines. Among counts of threads and ranks, the fastest is the baseline.
void results_set_add(results_set *set, const results_file *file);

// Its texts are empty if no run describes it.
results_benchmark results_describe(const results_set *set, const char *benchmark);

// What one run says of a benchmark, or NULL.
const results_benchmark *results_benchmark_of(const results_run *run, const char *name);

// The worst that became of the cases: RESULTS_PLANNED or RESULTS_SKIPPED if none ran. A case that a
// figure's recipe expects to be unconfirmed counts as passed.
results_status results_overall(results_cases cases);
