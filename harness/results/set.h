// One or more results files, read and pooled.
#pragma once

#include "harness/results/cases.h"

typedef struct {
    json_t *runs;       // From each file's name to its first run record.
    json_t *benchmarks; // From each benchmark's name to its description in a run record.
    json_t *gaps;       // From the name of each file that is cut short to a sentence that says so.
    json_t *cases;
    const char *baseline; // What speed-ups are over.
} results_set;

results_set results_set_create(const char *baseline);

// Cases of different files are never pooled: they may come from different builds or machines.
tb_status results_set_add(results_set *set, const char *name, const json_t *records);

// A member of a benchmark's description, or "".
const char *results_describe(const results_set *set, const char *benchmark, const char *key);

int results_count(const json_t *cases, const char *status);

// The unconfirmed cases, but for those that a figure's recipe expects to be so.
int results_count_doubts(const json_t *cases);

void results_set_release(results_set *set);
