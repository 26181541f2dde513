// How a case can change, in time or in other ways.
#pragma once

#include "harness/results/record.h"

typedef enum {
    // The losses, which fail a gate.
    FINDING_SLOWER,
    FINDING_FAILS,
    FINDING_UNCONFIRMED,
    FINDING_LESS_ACCURATE,
    FINDING_MORE_ITERATIONS,
    FINDING_MORE_MEMORY,
    FINDING_VANISHED,
    FINDING_SKIPPED,
    // The gains, which a history shows too.
    FINDING_FASTER,
    FINDING_FIXED,
    FINDING_MORE_ACCURATE,
    FINDING_FEWER_ITERATIONS,
    FINDING_LESS_MEMORY,
} compare_kind;

const char *compare_kind_name(compare_kind kind);

typedef struct {
    compare_kind kind;
    const char *text;
    bool is_allowed;
} compare_finding;

typedef TB_LIST(compare_finding) compare_findings;

typedef struct {
    double error_factor; // By which an error must grow to count.
    double growth;       // The same for iterations and memory: 0.05 for 5%.
} compare_limits;

// A case that is absent is NULL, and has the status of one that is yet to run.
static inline results_status compare_status_of(const results_case *c) {
    return c ? c->status : RESULTS_PLANNED;
}

// Adds what got worse between two pooled cases, but for their times. A number counts only if its
// best new round is worse than its worst old one.
void compare_find_losses(const results_case *old, const results_case *new, compare_limits limits,
                         compare_findings *findings);
void compare_find_gains(const results_case *old, const results_case *new, compare_limits limits,
                        compare_findings *findings);

// A sentence on the first check that is gone or much looser, or NULL.
const char *compare_weakened_check(const results_case *old, const results_case *new);
