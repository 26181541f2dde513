// How a case can get worse in other ways than time.
#pragma once

#include "harness/compare/case.h"

#define COMPARE_FINDINGS                                                                           \
    "slower,fails,unconfirmed,less-accurate,more-iterations,more-memory,vanished,skipped"

typedef struct {
    double error_factor; // By which an error must grow to count.
    double growth;       // The same for iterations and memory: 0.05 for 5%.
} compare_limits;

// Appends {"kind": ..., "text": ...}, and frees the text.
void compare_add_finding(json_t *findings, const char *kind, char *text);

// Appends what got worse between two cases, either of which may be NULL. A number
// counts only if its best new round is worse than its worst old one.
void compare_find(const compare_case *old, const compare_case *new, compare_limits limits,
                  json_t *findings);

// The same for what got better: "fixed", "more-accurate", "fewer-iterations" and "less-memory".
void compare_find_gains(const compare_case *old, const compare_case *new, compare_limits limits,
                        json_t *findings);

// A new sentence on the first check that is gone or much looser, or NULL.
char *compare_weakened_check(const compare_case *old, const compare_case *new);
