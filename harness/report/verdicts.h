// The formats of a comparison.
#pragma once

#include "harness/compare/comparison.h"
#include "harness/report/picture.h"

// Each takes a compare_comparison, and so suits tb_write_file.
typedef tb_status report_verdicts(FILE *out, const void *comparison);

// Every case, by benchmark; then the regressions and the result.
report_verdicts report_verdicts_table;

// The result first, and few enough rows for a comment on a pull request.
report_verdicts report_verdicts_markdown;

report_verdicts report_verdicts_junit, report_verdicts_json, report_verdicts_csv;

// The ratios with their intervals, as "comparison". Draws nothing if there are none.
tb_status report_verdicts_chart(report_pictures *pictures, const compare_comparison *comparison);

const char *report_verdict_name(compare_verdict verdict);

// Such as "FAILED: 2 cases regressed".
const char *report_result(const compare_comparison *comparison);

// Such as "1 slower, 20 same, 3 undecided".
const char *report_verdict_counts(const compare_comparison *comparison);

// A case's findings, or else what would settle it, or why it has no time.
const char *report_remarks(const compare_entry *entry);

results_cases report_subjects_of(compare_entries entries);

// The members that name a case in a JSON document, followed by those of `more`.
tb_value report_case_json(const results_case *c, tb_value more);
