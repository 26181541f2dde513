// The formats of a comparison, from the document of harness/compare/comparison.h.
#pragma once

#include <stdio.h>

#include "harness/report/picture.h"

typedef void report_verdicts(FILE *out, const json_t *comparison);

// Every case, by benchmark; then the regressions and the result.
report_verdicts report_verdicts_table;

// The result first, and few enough rows for a comment on a pull request.
report_verdicts report_verdicts_markdown;

report_verdicts report_verdicts_junit, report_verdicts_csv;

// The ratios with their intervals, as "comparison". Draws nothing if there are none.
tb_status report_verdicts_chart(report_pictures *pictures, const json_t *comparison);

// Such as "FAILED: 2 regressions". The caller frees it, and the next two.
char *report_result(const json_t *comparison);

// Such as "20 same, 1 slower, 3 too noisy to tell".
char *report_verdict_counts(const json_t *comparison);

// A case's findings, or else what would settle it, or why it has no time.
char *report_remarks(const json_t *entry);
