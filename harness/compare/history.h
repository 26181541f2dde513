// Each case's trend over many runs, and its steps. docs/regressions.md describes them.
#pragma once

#include "harness/compare/archive.h"
#include "harness/compare/findings.h"
#include "harness/compare/steps.h"

typedef struct {
    int run; // Its place in the archive.
    results_status status;
    double error;             // NaN without an answer.
    results_interval seconds; // As tables have it. NaN without a time,
    compare_centre centre;    // and then this keeps no rounds.
} compare_point;

typedef struct {
    int run; // The first after the change.
    compare_finding finding;
    compare_step evidence; // Of a step in time.
    bool is_new;
} compare_change;

typedef struct {
    results_case *subject; // It has only what names the case.
    const char *check;     // Whose errors the points have.
    TB_LIST(compare_point) points;
    TB_LIST(compare_change) steps; // In the order of their runs, with the undecided ones.
    const char *chart;             // The path of its SVG picture or its script, once it is drawn.
} compare_trend;

typedef struct {
    compare_archive archive;
    TB_LIST(compare_trend) trends;
} compare_history;

// Reads the archive's runs one at a time, and finds all steps but those in time. The runs get their
// warnings, and the archive a fault for each that cannot be read.
void compare_read_history(compare_history *history, compare_limits limits);

results_cases compare_subjects_of(const compare_history *history);

// Keeps the trends that meet the conditions, which are as for results_filter.
tb_status compare_filter_history(compare_history *history, tb_texts conditions);

// Finds the steps in time, once the trends are final.
void compare_add_time_steps(compare_history *history, double threshold);

// How many of the latest runs are new, unless the user says since when.
enum { COMPARE_RECENT_RUNS = 3 };

// Marks the steps after a run as new. With -1, those are the steps in the recent runs, and those
// that it took the last run to prove.
void compare_mark_new_steps(compare_history *history, int since, double threshold);

static inline bool compare_is_loss(const compare_change *step) {
    return step->finding.kind < FINDING_FASTER;
}
