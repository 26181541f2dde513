// What all the formats of a comparison say in words.
#include "harness/report/verdicts.h"

#include "harness/compare/comparison.h"

char *report_result(const json_t *comparison) {
    const int regressions = compare_count(comparison, "outcome", "regression"),
              unconfirmed = compare_count(comparison, "outcome", "unconfirmed"),
              undecided = compare_count(comparison, "outcome", "undecided");
    if (regressions > 0)
        return tb_format("FAILED: %d case%s regressed", regressions, regressions == 1 ? "" : "s");
    if (tb_json_is(comparison, "result", "empty"))
        return tb_format("NOT PASSED: no case passed on both sides");
    if (tb_json_is(comparison, "result", "cut short"))
        return tb_format("NOT PASSED: the results are cut short");
    if (tb_json_is(comparison, "result", "unconfirmed"))
        return tb_format("NOT PASSED: no regression found, but %d case%s unconfirmed", unconfirmed,
                         unconfirmed == 1 ? " is" : "s are");
    if (tb_json_is(comparison, "result", "inconclusive"))
        return tb_format("Inconclusive: no regression found, but no case's time could be judged");
    if (undecided == 0)
        return tb_format("Passed: no regression");
    return tb_format("%s: no regression found, but %d case%s undecided",
                     tb_json_is(comparison, "result", "pass") ? "Passed" : "FAILED", undecided,
                     undecided == 1 ? " is" : "s are");
}

static void append(tb_string *text, const char *separator, const char *more) {
    tb_append(text, text->length > 0 ? separator : "");
    tb_append(text, more);
}

char *report_verdict_counts(const json_t *comparison) {
    static const char *const verdicts[] = {"slower",  "faster", "same",  "undecided", "untimed",
                                           "failing", "fixed",  "added", "vanished",  "skipped"};
    tb_string text = {0};
    tb_append(&text, "");
    for (int i = 0; i < TB_COUNT(verdicts); i++) {
        const int count = compare_count(comparison, "verdict", verdicts[i]);
        if (count > 0)
            append(&text, ", ", tb_show("%d %s", count, verdicts[i]).text);
    }
    const int unconfirmed = compare_count(comparison, "outcome", "unconfirmed");
    if (unconfirmed > 0)
        append(&text, "; ", tb_show("%d unconfirmed", unconfirmed).text);
    const int allowed = compare_count(comparison, "outcome", "allowed");
    if (allowed > 0)
        append(&text, "; ", tb_show("%d allowed", allowed).text);
    return text.text;
}

static tb_words what_would_settle(const json_t *entry) {
    const double needed = tb_json_number_at(entry, "rounds_needed");
    if (!json_object_get(entry, "ratio"))
        return tb_show("only one side has times");
    if (!json_object_get(entry, "low"))
        return tb_show("one round cannot tell; take %.0f or more", needed);
    return needed > 0 ? tb_show("too noisy to tell; about %.0f rounds would", needed)
                      : tb_show("too near the threshold to tell in %d rounds", COMPARE_MOST_ROUNDS);
}

char *report_remarks(const json_t *entry) {
    const json_t *findings = json_object_get(entry, "findings");
    tb_string text = {0};
    tb_append(&text, json_object_get(entry, "unconfirmed") ? "UNCONFIRMED" : "");
    if (json_array_size(findings) == 0 && *tb_json_text_at(entry, "reason"))
        append(&text, ": ", tb_json_text_at(entry, "reason"));
    for (size_t i = 0; i < json_array_size(findings); i++) {
        append(&text, "; ", tb_json_text_at(json_array_get(findings, i), "text"));
        if (json_is_true(json_object_get(json_array_get(findings, i), "allowed")))
            append(&text, " ", "(allowed)");
    }
    if (tb_json_is(entry, "verdict", "undecided"))
        append(&text, "; ", what_would_settle(entry).text);
    return text.text;
}
