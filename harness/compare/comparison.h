// The verdicts on two sides' cases, as the JSON document that every format is made from.
// docs/regressions.md describes its keys.
#pragma once

#include "harness/compare/findings.h"
#include "harness/compare/pairs.h"

typedef struct {
    double threshold; // 0.05 for 5%.
    compare_limits limits;
    bool strict;
    const json_t *allowed; // Patterns, or NULL.
} compare_rules;

// A new entry of the document's "cases". The pairs must have their estimates.
json_t *compare_judge_pair(const compare_pairs *pairs, const compare_pair *pair,
                           const compare_rules *rules);

// A new document.
json_t *compare_judge(compare_pairs *pairs, const compare_rules *rules);

// The number of a document's cases whose "outcome", or "verdict", is that word.
int compare_count(const json_t *document, const char *key, const char *word);
