// What all the formats of a comparison say in words.
#include "harness/report/verdicts.h"

#include <math.h>

#include "harness/report/notes.h"
#include "harness/results/identity.h"

const char *report_verdict_name(compare_verdict verdict) {
    static const char *const names[] = {"slower",  "faster", "same",  "undecided", "untimed",
                                        "failing", "fixed",  "added", "vanished",  "skipped"};
    return names[verdict];
}

const char *report_result(const compare_comparison *c) {
    switch (c->result) {
    case GATE_REGRESSION:
        return tb_sprintf("FAILED: %s regressed",
                          report_plural(c->outcomes[OUTCOME_REGRESSION], "case", "cases"));
    case GATE_EMPTY:
        return "NOT PASSED: no case passed on both sides";
    case GATE_CUT_SHORT:
        return "NOT PASSED: the results are cut short";
    case GATE_UNCONFIRMED:
        return tb_sprintf("NOT PASSED: no regression found, but %s unconfirmed",
                          report_plural(c->outcomes[OUTCOME_UNCONFIRMED], "case is", "cases are"));
    case GATE_INCONCLUSIVE:
        return "Inconclusive: no regression found, but no case's time could be judged";
    default:
        if (c->outcomes[OUTCOME_UNDECIDED] == 0)
            return "Passed: no regression";
        return tb_sprintf("%s: no regression found, but %s undecided",
                          c->result == GATE_PASS ? "Passed" : "FAILED",
                          report_plural(c->outcomes[OUTCOME_UNDECIDED], "case is", "cases are"));
    }
}

static const char *count_of(int count, const char *what) {
    return count > 0 ? tb_sprintf("%d %s", count, what) : "";
}

const char *report_verdict_counts(const compare_comparison *c) {
    tb_texts counts = {0};
    for (compare_verdict verdict = 0; verdict < COMPARE_VERDICT_COUNT; verdict++)
        TB_PUSH(&counts, count_of(c->verdicts[verdict], report_verdict_name(verdict)));
    return tb_join(TB_TEXTS_OF(tb_join(counts, ", "),
                               count_of(c->outcomes[OUTCOME_UNCONFIRMED], "unconfirmed"),
                               count_of(c->outcomes[OUTCOME_ALLOWED], "allowed")),
                   "; ");
}

static const char *what_would_settle(const compare_entry *entry) {
    if (isnan(entry->ratio))
        return "only one side has times";
    if (isnan(entry->low))
        return tb_sprintf("one round cannot tell; take %d or more", entry->rounds_needed);
    if (entry->rounds_needed > 0)
        return tb_sprintf("too noisy to tell; about %d rounds would", entry->rounds_needed);
    return tb_sprintf("too near the threshold to tell in %d rounds", COMPARE_MAX_ROUNDS);
}

const char *report_remarks(const compare_entry *entry) {
    tb_texts remarks =
        TB_TEXTS_OF(tb_join(TB_TEXTS_OF(entry->is_unconfirmed ? "UNCONFIRMED" : "",
                                        entry->findings.count > 0 ? "" : entry->reason),
                            ": "));
    TB_EACH (finding, entry->findings)
        TB_PUSH(&remarks, tb_sprintf("%s%s", finding.text, finding.is_allowed ? " (allowed)" : ""));
    if (entry->verdict == COMPARE_UNDECIDED)
        TB_PUSH(&remarks, what_would_settle(entry));
    return tb_join(remarks, "; ");
}

results_cases report_subjects_of(compare_entries entries) {
    results_cases subjects = {0};
    TB_EACH_AT (entry, entries)
        TB_PUSH(&subjects, entry->subject);
    return subjects;
}

tb_value report_case_json(const results_case *c, tb_value more) {
    const tb_value json = TB_OBJECT(
        {"name", tb_text_value(results_name(c))}, {"benchmark", tb_text_value(c->benchmark)},
        {"impl", tb_text_value(c->impl)}, {"device", tb_text_value(*c->device ? c->device : NULL)},
        {"axes", tb_named_value(c->axes)});
    TB_EXTEND(&json.named->members, more.named->members);
    return json;
}
