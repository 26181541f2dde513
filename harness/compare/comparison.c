#include "harness/compare/comparison.h"

#include <assert.h>
#include <math.h>

#include "harness/compare/conditions.h"
#include "harness/compare/waiver.h"

static void judge_times(compare_estimate estimate, compare_test test, compare_entry *entry) {
    double ends[2] = {NAN, NAN};
    if (estimate.freedom > 0)
        compare_interval(estimate, ends);
    entry->verdict = compare_decide(estimate, test);
    entry->ratio = exp(estimate.log_ratio);
    entry->low = ends[0];
    entry->high = ends[1];
    entry->rounds = estimate.rounds;
    if (entry->verdict == COMPARE_UNDECIDED)
        entry->rounds_needed = compare_rounds_needed(estimate, test);
    if (entry->verdict == COMPARE_SLOWER)
        TB_PUSH(
            &entry->findings,
            {FINDING_SLOWER, .text = tb_sprintf("time %+.1f%%", 100 * expm1(estimate.log_ratio))});
}

// Why a case has no ratio.
static compare_verdict untimed_verdict(const compare_pair *pair) {
    const results_status before = compare_status_of(pair->cases[COMPARE_OLD]),
                         after = compare_status_of(pair->cases[COMPARE_NEW]);
    if (after == RESULTS_PLANNED)
        return before == RESULTS_SKIPPED ? COMPARE_SKIPPED : COMPARE_VANISHED;
    if (!results_has_answer(pair->cases[COMPARE_NEW]))
        return after == RESULTS_SKIPPED ? COMPARE_SKIPPED : COMPARE_FAILING;
    if (before == RESULTS_ERRED)
        return COMPARE_UNDECIDED;
    if (!results_has_answer(pair->cases[COMPARE_OLD]))
        return before == RESULTS_FAILED && after == RESULTS_PASSED ? COMPARE_FIXED : COMPARE_ADDED;
    return isnan(pair->seconds[0]) && isnan(pair->seconds[1]) ? COMPARE_UNTIMED : COMPARE_UNDECIDED;
}

static bool is_allowed(const compare_rules *rules, const compare_entry *entry, compare_kind kind) {
    TB_EACH (pattern, rules->allowed)
        if (compare_waives(pattern, entry->subject, kind))
            return true;
    return false;
}

// Marks the findings that are allowed. A case that may be slower may also be undecided.
static compare_outcome outcome_of(const compare_rules *rules, const compare_entry *entry) {
    bool regressed = false;
    TB_EACH_AT (finding, entry->findings) {
        finding->is_allowed = is_allowed(rules, entry, finding->kind);
        regressed |= !finding->is_allowed;
    }
    if (regressed)
        return OUTCOME_REGRESSION;
    if (entry->is_unconfirmed && !is_allowed(rules, entry, FINDING_UNCONFIRMED))
        return OUTCOME_UNCONFIRMED;
    if (entry->verdict == COMPARE_UNDECIDED)
        return is_allowed(rules, entry, FINDING_SLOWER) ? OUTCOME_ALLOWED : OUTCOME_UNDECIDED;
    return entry->findings.count > 0 || entry->is_unconfirmed ? OUTCOME_ALLOWED : OUTCOME_OK;
}

static const char *reason_of(const results_case *old, const results_case *latest) {
    static const char *const fates[] = {[RESULTS_UNCONFIRMED] = "was unconfirmed",
                                        [RESULTS_ERRED] = "could not be run",
                                        [RESULTS_FAILED] = "failed"};
    if (old && old->status > RESULTS_PASSED && latest->status == RESULTS_PASSED)
        return tb_sprintf("the old side %s: %s", fates[old->status], old->reason);
    return latest->reason;
}

compare_entry compare_judge_pair(const compare_pairs *pairs, const compare_pair *pair,
                                 const compare_rules *rules) {
    const results_case *old = pair->cases[COMPARE_OLD], *new = pair->cases[COMPARE_NEW],
                       *latest = new ? new : old;
    assert(latest);
    compare_entry entry = {.subject = TB_CLONE(latest),
                           .seconds = {pair->seconds[COMPARE_OLD], pair->seconds[COMPARE_NEW]},
                           .ratio = NAN,
                           .low = NAN,
                           .high = NAN,
                           .verdict = untimed_verdict(pair),
                           .is_unconfirmed = compare_status_of(new) == RESULTS_UNCONFIRMED,
                           .reason = reason_of(old, latest)};
    entry.subject->run_name = NULL; // It stands for both sides.
    if (compare_is_timed(pair))
        judge_times(pair->estimate,
                    (compare_test){rules->threshold, pairs->timed, pairs->alternated}, &entry);
    compare_find_losses(old, new, rules->limits, &entry.findings);
    if (pair->input_changed && entry.findings.count > 0)
        entry.findings.items[0].text = "is gone, since an input file has changed";
    entry.outcome = outcome_of(rules, &entry);
    return entry;
}

static void warn_of_idle_patterns(compare_comparison *c) {
    TB_EACH (pattern, c->rules.allowed) {
        bool is_used = false;
        TB_EACH_AT (entry, c->entries)
            is_used = is_used || compare_may_waive(pattern, entry->subject);
        if (!is_used)
            tb_add_text(&c->warnings, tb_sprintf("--allow '%s' matches no case", pattern));
    }
}

static bool any_answered_twice(const compare_pairs *pairs) {
    TB_EACH_AT (pair, pairs->all)
        if (compare_is_timed(pair) || (results_has_answer(pair->cases[COMPARE_OLD]) &&
                                       results_has_answer(pair->cases[COMPARE_NEW])))
            return true;
    return false;
}

// Whether there are times that nobody waived, and none got a verdict.
static bool is_inconclusive(const compare_comparison *c) {
    bool has_times = false;
    TB_EACH (entry, c->entries)
        has_times |=
            entry.outcome != OUTCOME_ALLOWED && (entry.seconds[0] > 0 || entry.seconds[1] > 0);
    return has_times &&
           c->verdicts[COMPARE_SLOWER] + c->verdicts[COMPARE_FASTER] + c->verdicts[COMPARE_SAME] ==
               0;
}

// A comparison that rests on a broken file, or on no case that both sides passed, must not pass.
static compare_result result_of(const compare_comparison *c, const compare_pairs *pairs) {
    if (c->outcomes[OUTCOME_REGRESSION] > 0)
        return GATE_REGRESSION;
    if (!any_answered_twice(pairs) && c->outcomes[OUTCOME_ALLOWED] == 0)
        return GATE_EMPTY;
    for (int side = 0; side < 2; side++)
        if (c->sides[side].breaks_off || (c->rules.strict && *c->sides[side].gap))
            return GATE_CUT_SHORT;
    if (c->outcomes[OUTCOME_UNCONFIRMED] > 0)
        return GATE_UNCONFIRMED;
    if (is_inconclusive(c))
        return GATE_INCONCLUSIVE;
    return c->rules.strict && c->outcomes[OUTCOME_UNDECIDED] > 0 ? GATE_UNDECIDED : GATE_PASS;
}

tb_status compare_judge(const results_file sides[2], const compare_rules *rules,
                        compare_comparison *comparison) {
    compare_pairs pairs;
    TB_TRY(compare_match(sides, &pairs));
    compare_estimate_all(&pairs);
    *comparison =
        (compare_comparison){.sides = sides, .rules = *rules, .alternated = pairs.alternated};
    TB_EACH_AT (pair, pairs.all) {
        const compare_entry entry = compare_judge_pair(&pairs, pair, rules);
        TB_PUSH(&comparison->entries, entry);
        comparison->verdicts[entry.verdict]++;
        comparison->outcomes[entry.outcome]++;
    }
    compare_warn_of_pairs(&pairs, &comparison->warnings);
    warn_of_idle_patterns(comparison);
    comparison->result = result_of(comparison, &pairs);
    return TB_OK;
}
