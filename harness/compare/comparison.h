// The verdicts on two sides' cases, which every format is made from. docs/regressions.md describes
// them.
#pragma once

#include "harness/compare/findings.h"
#include "harness/compare/pairs.h"

typedef struct {
    double threshold; // 0.05 for 5%.
    compare_limits limits;
    bool strict;
    tb_texts allowed; // Patterns.
} compare_rules;

// What a case means for the gate.
typedef enum {
    OUTCOME_OK,
    OUTCOME_ALLOWED,
    OUTCOME_UNDECIDED,
    OUTCOME_UNCONFIRMED,
    OUTCOME_REGRESSION,
    OUTCOME_COUNT,
} compare_outcome;

typedef struct {
    results_case *subject;   // The new case, or failing that the old.
    double seconds[2];       // NaN on a side without times.
    double ratio, low, high; // NaN as far as they are not known.
    int rounds;              // Behind the ratio,
    int rounds_needed;       // and that would settle it, or 0.
    compare_verdict verdict;
    compare_outcome outcome;
    compare_findings findings;
    bool is_unconfirmed;
    const char *reason;
} compare_entry;

typedef TB_LIST(compare_entry) compare_entries;

typedef enum {
    GATE_PASS,
    GATE_REGRESSION,
    GATE_UNDECIDED, // Under --strict.
    GATE_UNCONFIRMED,
    GATE_INCONCLUSIVE, // There are times, and none could be judged.
    GATE_CUT_SHORT,
    GATE_EMPTY, // No case has an answer on both sides.
} compare_result;

typedef struct {
    compare_result result;
    const results_file *sides;
    compare_rules rules;
    bool alternated;
    compare_entries entries;
    int verdicts[COMPARE_VERDICT_COUNT], outcomes[OUTCOME_COUNT]; // The entries that have each.
    tb_texts warnings;
} compare_comparison;

// The pairs must have their estimates.
compare_entry compare_judge_pair(const compare_pairs *pairs, const compare_pair *pair,
                                 const compare_rules *rules);

// Matches the old and the new side, and judges them.
tb_status compare_judge(const results_file sides[2], const compare_rules *rules,
                        compare_comparison *comparison);
