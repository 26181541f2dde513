// The formats of a history.
#pragma once

#include "harness/compare/history.h"
#include "harness/report/picture.h"

// Each takes a compare_history, and so suits tb_write_file.
typedef tb_status report_history(FILE *out, const void *history);

// The steps, run by run.
report_history report_history_table, report_history_markdown;

// Every point too. CSV has a row for each case in each run.
report_history report_history_json, report_history_csv;

// One page: the steps, the charts that were drawn, the cases and the runs.
report_history report_history_html;

// A chart for each trend, or each that has stepped, which gets its path. Beyond the `most`, those
// with the least to show are left out.
tb_status report_trend_charts(report_pictures *pictures, const compare_history *history,
                              bool only_stepped, int most);

#define REPORT_STEP_HEADINGS "at", "after", "date", "case", "step", "change", "new"

typedef struct {
    const compare_change *change;
    tb_texts cells;
} report_step;

typedef TB_LIST(report_step) report_steps;

// In the order of their runs.
report_steps report_steps_of(const compare_history *history);

// Its kind, or "undecided".
const char *report_step_name(const compare_change *step);

// Such as "runs: 8, cases: 20, steps: 1".
const char *report_history_tally(const compare_history *history);
