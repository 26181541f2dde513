// The formats of a history.
#pragma once

#include "harness/compare/history.h"
#include "harness/report/picture.h"

// The steps, run by run.
void report_steps(FILE *out, const compare_history *history, bool markdown);

void report_history_json(FILE *out, const compare_history *history);

// A chart for each trend, which gets its path.
tb_status report_trend_charts(report_pictures *pictures, const compare_history *history);
