// One results file, as a side of a comparison.
#pragma once

#include "core/base/text.h"
#include "harness/results/cases.h"

typedef struct {
    const char *name;
    json_t *run;    // Its first run record.
    json_t *cases;  // From each case's identity to its rounds; see results_group_rounds.
    tb_words gap;   // What it lacks of its own plan, or "".
    bool cut_short; // Whether it breaks off in the middle of a round.
} compare_side;

// `conditions` are for results_filter, or NULL. Release the side whatever these return.
tb_status compare_side_read(compare_side *side, const char *path, const json_t *conditions);
tb_status compare_side_of(compare_side *side, const char *name, const json_t *records);

void compare_side_release(compare_side *side);

// What makes two records the same case, wherever their input files lie: benchmark, implementation,
// axes, and the hashes of those files in place of their paths. The axis `left_out` may be NULL.
// The caller frees it.
char *compare_identity(const json_t *row, const char *left_out);

// Any one of a case's rounds, for what they all share.
json_t *compare_any_round(json_t *rounds);

// The logarithms of a passed case's times, for which `values` has room. Returns their count.
int compare_log_seconds(json_t *rounds, double *values);

// The start of a case's entry in a document: a new object that names it.
json_t *compare_entry_of(const json_t *row);
