// A comparison for programs.
#include <math.h>
#include <stdlib.h>

#include "harness/report/grid.h"
#include "harness/report/junit.h"
#include "harness/report/verdicts.h"

static const char *problem_of(const json_t *entry, bool strict) {
    if (tb_json_is(entry, "outcome", "regression"))
        return "failure";
    if (tb_json_is(entry, "outcome", "unconfirmed"))
        return "error";
    if (tb_json_is(entry, "outcome", "undecided"))
        return strict ? "failure" : "skipped";
    return tb_listed("skipped,failing,vanished", tb_json_text_at(entry, "verdict")) ? "skipped"
                                                                                    : NULL;
}

static void add_case(json_t *suites, const json_t *entry, bool strict) {
    const double ratio = tb_json_number_at(entry, "ratio"), low = tb_json_number_at(entry, "low");
    const tb_words figures = isnan(low) ? (tb_words){""}
                                        : tb_show(", ratio %.3f (%.3f to %.3f)", ratio, low,
                                                  tb_json_number_at(entry, "high"));
    char *remarks = report_remarks(entry),
         *message = tb_format("%s%s%s%s", tb_json_text_at(entry, "verdict"), figures.text,
                              *remarks ? ": " : "", remarks);
    report_add_test(suites, (report_test){tb_json_text_at(entry, "benchmark"),
                                          tb_json_text_at(entry, "name"),
                                          tb_json_number_at(entry, "new_seconds"),
                                          problem_of(entry, strict), message});
    free(message);
    free(remarks);
}

// A comparison can fail though no case does. One more test then stands for it.
void report_verdicts_junit(FILE *out, const json_t *comparison) {
    const json_t *cases = json_object_get(comparison, "cases");
    json_t *suites = json_object();
    for (size_t i = 0; i < json_array_size(cases); i++)
        add_case(suites, json_array_get(cases, i),
                 json_is_true(json_object_get(comparison, "strict")));
    char *result = report_result(comparison);
    if (tb_listed("empty,cut short,inconclusive", tb_json_text_at(comparison, "result")))
        report_add_test(suites, (report_test){"comparison", "results", NAN, "error", result});
    report_print_junit(out, suites);
    free(result);
    json_decref(suites);
}

void report_verdicts_csv(FILE *out, const json_t *comparison) {
    static const char *const keys[] = {"name",        "benchmark",     "impl",    "old_seconds",
                                       "new_seconds", "ratio",         "low",     "high",
                                       "rounds",      "rounds_needed", "verdict", "outcome"};
    for (int k = 0; k < TB_COUNT(keys); k++)
        fprintf(out, "%s,", keys[k]);
    fputs("remarks\n", out);
    const json_t *cases = json_object_get(comparison, "cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *values = json_array();
        for (int k = 0; k < TB_COUNT(keys); k++) {
            json_t *value = json_object_get(json_array_get(cases, i), keys[k]);
            json_array_append(values, value ? value : json_null());
        }
        report_add_cell(values, report_remarks(json_array_get(cases, i)));
        report_print_csv_line(out, values);
        json_decref(values);
    }
}
