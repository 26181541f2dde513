// What the rounds of one case add up to.
#pragma once

#include "harness/results/cases.h"

// From the best to the worst. A case of a plan has no status yet.
typedef enum {
    COMPARE_ABSENT,
    COMPARE_SKIPPED,
    COMPARE_PASSED,
    COMPARE_UNCONFIRMED,
    COMPARE_ERRED,
    COMPARE_FAILED
} compare_status;

// NaN until a round has a value.
typedef struct {
    double least, most;
} compare_range;

typedef struct {
    double number;
    double log_seconds; // NaN if it has no time.
} compare_round;

typedef struct {
    char *identity;
    json_t *row; // The first of its worst rounds.
    compare_status status;
    compare_round *rounds; // Those that passed or failed.
    int round_count;
    compare_range error, iterations, bytes; // Over the rounds that passed.
    compare_range *check_errors;            // The same for each of the first one's "checks".
    int check_count;
} compare_case;

// What makes two records the same case, wherever their input files lie: benchmark, implementation,
// axes, and the hashes of those files in place of their paths. `left_out` lists axes, or is NULL.
// The caller frees it.
char *compare_identity(const json_t *row, const char *left_out);

// A case without rounds, which takes over the identity.
compare_case compare_case_start(char *identity);

tb_status compare_case_add(compare_case *c, json_t *row);

void compare_case_release(compare_case *c);

// This and the next take NULL for a case that is absent.
static inline compare_status compare_status_of(const compare_case *c) {
    return c ? c->status : COMPARE_ABSENT;
}

static inline bool compare_has_answer(const compare_case *c) {
    return c && (c->status == COMPARE_PASSED || c->status == COMPARE_UNCONFIRMED);
}

// A new array of the logarithms of a case's times, and their count. One that failed has none.
double *compare_log_seconds(const compare_case *c, int *count);

// The start of a case's entry in a document: a new object that names it.
json_t *compare_entry_of(const compare_case *c);
