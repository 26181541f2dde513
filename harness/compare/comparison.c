#include "harness/compare/comparison.h"

#include <math.h>

#include "harness/compare/conditions.h"
#include "harness/compare/waiver.h"

static compare_test test_of(const compare_pairs *pairs, const compare_rules *rules) {
    return (compare_test){rules->threshold, pairs->timed, pairs->alternated};
}

static void set_number(json_t *entry, const char *key, double number) {
    if (isfinite(number))
        json_object_set_new(entry, key, json_real(number));
}

static const char *judge_times(const compare_pair *pair, compare_test test, json_t *entry) {
    static const char *const words[] = {[COMPARE_UNDECIDED] = "undecided",
                                        [COMPARE_FASTER] = "faster",
                                        [COMPARE_SAME] = "same",
                                        [COMPARE_SLOWER] = "slower"};
    const compare_verdict verdict = compare_decide(pair->estimate, test);
    double ends[2] = {NAN, NAN};
    if (pair->estimate.freedom > 0)
        compare_interval(pair->estimate, ends);
    set_number(entry, "ratio", exp(pair->estimate.log_ratio));
    set_number(entry, "low", ends[0]);
    set_number(entry, "high", ends[1]);
    json_object_set_new(entry, "rounds", json_integer(pair->estimate.rounds));
    const int needed =
        verdict == COMPARE_UNDECIDED ? compare_rounds_needed(pair->estimate, test) : 0;
    if (needed > 0)
        json_object_set_new(entry, "rounds_needed", json_integer(needed));
    if (verdict == COMPARE_SLOWER)
        compare_add_finding(json_object_get(entry, "findings"), "slower",
                            tb_format("time %+.1f%%", 100 * expm1(pair->estimate.log_ratio)));
    return words[verdict];
}

// Why a case has no ratio.
static const char *untimed_verdict(const compare_pair *pair) {
    const compare_status before = compare_status_of(pair->cases[COMPARE_OLD]),
                         after = compare_status_of(pair->cases[COMPARE_NEW]);
    if (after == COMPARE_ABSENT)
        return before == COMPARE_SKIPPED ? "skipped" : "vanished";
    if (!compare_has_answer(pair->cases[COMPARE_NEW]))
        return after == COMPARE_SKIPPED ? "skipped" : "failing";
    if (before == COMPARE_ERRED)
        return "undecided";
    if (!compare_has_answer(pair->cases[COMPARE_OLD]))
        return before == COMPARE_FAILED && after == COMPARE_PASSED ? "fixed" : "added";
    return isnan(pair->seconds[0]) && isnan(pair->seconds[1]) ? "untimed" : "undecided";
}

static bool is_allowed(const compare_rules *rules, const json_t *entry, const char *kind) {
    for (size_t i = 0; i < json_array_size(rules->allowed); i++)
        if (compare_waives(json_string_value(json_array_get(rules->allowed, i)), entry, kind))
            return true;
    return false;
}

// Marks the findings that are allowed. A case that may be slower may also be undecided.
static const char *outcome_of(const compare_rules *rules, const json_t *entry) {
    json_t *findings = json_object_get(entry, "findings"), *finding = NULL;
    bool regressed = false;
    size_t i = 0;
    json_array_foreach (findings, i, finding) {
        const bool allowed = is_allowed(rules, entry, tb_json_text_at(finding, "kind"));
        json_object_set_new(finding, "allowed", json_boolean(allowed));
        regressed |= !allowed;
    }
    if (regressed)
        return "regression";
    const bool unconfirmed = json_object_get(entry, "unconfirmed");
    if (unconfirmed && !is_allowed(rules, entry, "unconfirmed"))
        return "unconfirmed";
    if (tb_json_is(entry, "verdict", "undecided"))
        return is_allowed(rules, entry, "slower") ? "allowed" : "undecided";
    return json_array_size(findings) || unconfirmed ? "allowed" : "ok";
}

json_t *compare_judge_pair(const compare_pairs *pairs, const compare_pair *pair,
                           const compare_rules *rules) {
    static const char *const fates[] = {[COMPARE_UNCONFIRMED] = "was unconfirmed",
                                        [COMPARE_ERRED] = "could not be run",
                                        [COMPARE_FAILED] = "failed"};
    const compare_case *latest = pair->cases[pair->cases[COMPARE_NEW] ? COMPARE_NEW : COMPARE_OLD];
    json_t *entry = compare_entry_of(latest),
           *findings = tb_json_member(entry, "findings", json_array);
    set_number(entry, "old_seconds", pair->seconds[COMPARE_OLD]);
    set_number(entry, "new_seconds", pair->seconds[COMPARE_NEW]);
    const char *verdict = compare_is_timed(pair) ? judge_times(pair, test_of(pairs, rules), entry)
                                                 : untimed_verdict(pair);
    compare_find(pair->cases[COMPARE_OLD], pair->cases[COMPARE_NEW], rules->limits, findings);
    if (pair->input_changed)
        json_object_set_new(json_array_get(findings, 0), "text",
                            json_string("is gone, since an input file has changed"));
    json_object_set(entry, "reason", json_object_get(latest->row, "reason"));
    if (compare_status_of(pair->cases[COMPARE_OLD]) > COMPARE_PASSED &&
        latest->status == COMPARE_PASSED)
        json_object_set_new(entry, "reason",
                            json_sprintf("the old side %s: %s",
                                         fates[pair->cases[COMPARE_OLD]->status],
                                         tb_json_text_at(pair->cases[COMPARE_OLD]->row, "reason")));
    if (compare_status_of(pair->cases[COMPARE_NEW]) == COMPARE_UNCONFIRMED)
        json_object_set_new(entry, "unconfirmed", json_true());
    json_object_set_new(entry, "verdict", json_string(verdict));
    json_object_set_new(entry, "outcome", json_string(outcome_of(rules, entry)));
    return entry;
}

int compare_count(const json_t *document, const char *key, const char *word) {
    const json_t *counts = json_object_get(json_object_get(document, "counts"), key);
    return (int)json_integer_value(json_object_get(counts, word));
}

// A new object from each word that cases have under the key to their number.
static json_t *count_words(const json_t *cases, const char *key) {
    json_t *counts = json_object();
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const char *word = tb_json_text_at(json_array_get(cases, i), key);
        json_object_set_new(counts, word,
                            json_integer(json_integer_value(json_object_get(counts, word)) + 1));
    }
    return counts;
}

static bool names_a_case(const char *pattern, const json_t *cases) {
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (compare_waives(pattern, json_array_get(cases, i), NULL))
            return true;
    return false;
}

static json_t *warnings_of(const compare_pairs *pairs, const compare_rules *rules,
                           const json_t *cases) {
    json_t *warnings = json_array();
    compare_warn_of_pairs(pairs, warnings);
    for (size_t i = 0; i < json_array_size(rules->allowed); i++) {
        const char *pattern = json_string_value(json_array_get(rules->allowed, i));
        if (!names_a_case(pattern, cases))
            compare_add_sentence(warnings, tb_format("--allow '%s' matches no case", pattern));
    }
    return warnings;
}

static json_t *describe_side(const compare_side *side) {
    static const char *const keys[] = {"version", "commit", "date", "labels", "cpu", "gpu"};
    json_t *about = json_pack("{so}", "name", tb_json_string(side->name));
    for (int i = 0; i < TB_COUNT(keys); i++)
        json_object_set(about, keys[i], json_object_get(side->run, keys[i]));
    return about;
}

static bool any_passed_twice(const compare_pairs *pairs) {
    for (const compare_pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        if (compare_is_timed(pair) || (compare_has_answer(pair->cases[COMPARE_OLD]) &&
                                       compare_has_answer(pair->cases[COMPARE_NEW])))
            return true;
    return false;
}

// Whether there are times that nobody waived, and none got a verdict.
static bool is_inconclusive(const json_t *cases) {
    bool has_times = false;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *entry = json_array_get(cases, i);
        if (tb_listed("faster,same,slower", tb_json_text_at(entry, "verdict")))
            return false;
        has_times |=
            !tb_json_is(entry, "outcome", "allowed") &&
            (json_object_get(entry, "old_seconds") || json_object_get(entry, "new_seconds"));
    }
    return has_times;
}

// A comparison that rests on a broken file, or on no case that both sides passed, must not pass.
static const char *result_of(const compare_pairs *pairs, const compare_rules *rules,
                             const json_t *document) {
    if (compare_count(document, "outcome", "regression") > 0)
        return "regression";
    if (!any_passed_twice(pairs) && compare_count(document, "outcome", "allowed") == 0)
        return "empty";
    for (int side = 0; side < 2; side++)
        if (pairs->sides[side]->cut_short || (rules->strict && *pairs->sides[side]->gap.text))
            return "cut short";
    if (compare_count(document, "outcome", "unconfirmed") > 0)
        return "unconfirmed";
    if (is_inconclusive(json_object_get(document, "cases")))
        return "inconclusive";
    return rules->strict && compare_count(document, "outcome", "undecided") > 0 ? "undecided"
                                                                                : "pass";
}

json_t *compare_judge(compare_pairs *pairs, const compare_rules *rules) {
    compare_estimate_all(pairs);
    json_t *cases = json_array();
    for (int i = 0; i < pairs->count; i++)
        json_array_append_new(cases, compare_judge_pair(pairs, &pairs->items[i], rules));
    json_t *document = json_pack(
        "{sn s{so so} so so sf sb sb so so}", "result", "counts", "verdict",
        count_words(cases, "verdict"), "outcome", count_words(cases, "outcome"), "old",
        describe_side(pairs->sides[COMPARE_OLD]), "new", describe_side(pairs->sides[COMPARE_NEW]),
        "threshold", rules->threshold, "strict", rules->strict, "alternated", pairs->alternated,
        "warnings", warnings_of(pairs, rules, cases), "cases", cases);
    json_object_set_new(document, "result", json_string(result_of(pairs, rules, document)));
    return document;
}
