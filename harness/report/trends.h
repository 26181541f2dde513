// The formats of a history, from the document of harness/compare/history.h.
#pragma once

#include "harness/report/picture.h"

// The steps, run by run.
void report_steps(FILE *out, const json_t *history, bool markdown);

// A chart for each case, whose file is noted in its "chart".
tb_status report_trend_charts(report_pictures *pictures, json_t *history);
