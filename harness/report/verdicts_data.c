// A comparison for programs.
#include <math.h>

#include "harness/report/grid.h"
#include "harness/report/junit.h"
#include "harness/report/verdicts.h"
#include "harness/results/identity.h"

static const char *const outcome_names[] = {"ok", "allowed", "undecided", "unconfirmed",
                                            "regression"};
static const char *const result_names[] = {"pass",         "regression", "undecided", "unconfirmed",
                                           "inconclusive", "cut short",  "empty"};

static report_test_result test_result_of(const compare_entry *entry, bool strict) {
    if (entry->outcome == OUTCOME_REGRESSION || (entry->outcome == OUTCOME_UNDECIDED && strict))
        return JUNIT_FAILURE;
    if (entry->outcome == OUTCOME_UNCONFIRMED)
        return JUNIT_ERROR;
    const bool is_lost = entry->verdict == COMPARE_SKIPPED || entry->verdict == COMPARE_FAILING ||
                         entry->verdict == COMPARE_VANISHED;
    return is_lost || entry->outcome == OUTCOME_UNDECIDED ? JUNIT_SKIPPED : JUNIT_PASSED;
}

// A comparison can fail though no case does. One more test then stands for it.
tb_status report_verdicts_junit(FILE *out, const void *comparison) {
    const compare_comparison *c = comparison;
    report_tests tests = {0};
    TB_EACH_AT (entry, c->entries) {
        const char *ratio = isnan(entry->low) ? ""
                                              : tb_sprintf("ratio %.3f (%.3f to %.3f)",
                                                           entry->ratio, entry->low, entry->high),
                   *verdict =
                       tb_join(TB_TEXTS_OF(report_verdict_name(entry->verdict), ratio), ", ");
        TB_PUSH(&tests, {entry->subject->benchmark, results_name(entry->subject),
                         entry->seconds[COMPARE_NEW], test_result_of(entry, c->rules.strict),
                         tb_join(TB_TEXTS_OF(verdict, report_remarks(entry)), ": ")});
    }
    if (c->result == GATE_EMPTY || c->result == GATE_CUT_SHORT || c->result == GATE_INCONCLUSIVE)
        TB_PUSH(&tests, {"comparison", "results", NAN, JUNIT_ERROR, report_result(c)});
    report_print_junit(out, tests);
    return TB_OK;
}

static tb_value positive(int count) {
    return count > 0 ? tb_integer_value(count) : (tb_value){0};
}

static tb_value entry_json(const compare_entry *entry) {
    tb_value_list findings = {0};
    TB_EACH (finding, entry->findings)
        TB_PUSH(&findings, TB_OBJECT({"kind", tb_text_value(compare_kind_name(finding.kind))},
                                     {"text", tb_text_value(finding.text)},
                                     {"allowed", tb_boolean_value(finding.is_allowed)}));
    const tb_value figures =
        TB_OBJECT({"findings", tb_list_value(findings)},
                  {"old_seconds", tb_finite_value(entry->seconds[COMPARE_OLD])},
                  {"new_seconds", tb_finite_value(entry->seconds[COMPARE_NEW])},
                  {"ratio", tb_finite_value(entry->ratio)}, {"low", tb_finite_value(entry->low)},
                  {"high", tb_finite_value(entry->high)}, {"rounds", positive(entry->rounds)},
                  {"rounds_needed", positive(entry->rounds_needed)},
                  {"reason", tb_text_value(*entry->reason ? entry->reason : NULL)},
                  {"unconfirmed", entry->is_unconfirmed ? tb_boolean_value(true) : (tb_value){0}},
                  {"verdict", tb_text_value(report_verdict_name(entry->verdict))},
                  {"outcome", tb_text_value(outcome_names[entry->outcome])});
    return report_case_json(entry->subject, figures);
}

static tb_value side_json(const results_file *side) {
    const results_run *run = side->runs.items;
    const tb_value json =
        TB_OBJECT({"name", tb_text_value(side->name)}, {"version", tb_text_value(run->version)},
                  {"commit", tb_text_value(run->commit)}, {"date", tb_text_value(run->date)},
                  {"labels", tb_named_value(run->labels)}, {"cpu", tb_named_value(run->cpu)});
    TB_PUSH(&json.named->members, {"gpu", tb_named_value(run->gpu)}); // It may be null.
    return json;
}

tb_status report_verdicts_json(FILE *out, const void *comparison) {
    const compare_comparison *c = comparison;
    tb_values *verdicts = tb_new_values(), *outcomes = tb_new_values();
    tb_value_list cases = {0};
    TB_EACH_AT (entry, c->entries) {
        TB_PUSH(&cases, entry_json(entry));
        tb_put(verdicts, report_verdict_name(entry->verdict),
               positive(c->verdicts[entry->verdict]));
        tb_put(outcomes, outcome_names[entry->outcome], positive(c->outcomes[entry->outcome]));
    }
    const tb_value counts =
        TB_OBJECT({"verdict", tb_named_value(verdicts)}, {"outcome", tb_named_value(outcomes)});
    report_print_json(out, TB_OBJECT({"result", tb_text_value(result_names[c->result])},
                                     {"counts", counts}, {"old", side_json(&c->sides[COMPARE_OLD])},
                                     {"new", side_json(&c->sides[COMPARE_NEW])},
                                     {"threshold", tb_real_value(c->rules.threshold)},
                                     {"strict", tb_boolean_value(c->rules.strict)},
                                     {"alternated", tb_boolean_value(c->alternated)},
                                     {"warnings", tb_texts_value(c->warnings)},
                                     {"cases", tb_list_value(cases)}));
    return TB_OK;
}

// Its columns are members of the JSON.
tb_status report_verdicts_csv(FILE *out, const void *comparison) {
    const tb_texts keys = tb_split("name,benchmark,impl,old_seconds,new_seconds,ratio,low,high,"
                                   "rounds,rounds_needed,verdict,outcome",
                                   ",");
    fprintf(out, "%s,remarks\n", tb_join(keys, ","));
    TB_EACH_AT (entry, ((const compare_comparison *)comparison)->entries) {
        const tb_value json = entry_json(entry);
        tb_value_list values = {0};
        TB_EACH (key, keys)
            TB_PUSH(&values, tb_get(json.named, key));
        TB_PUSH(&values, tb_text_value(report_remarks(entry)));
        report_print_csv_line(out, tb_list_value(values));
    }
    return TB_OK;
}
