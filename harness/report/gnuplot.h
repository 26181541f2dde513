// A chart of cases, in the terms of plots/chart.gp.
#pragma once

#include "harness/report/chart.h"
#include "harness/report/picture.h"
#include "harness/results/set.h"

// The `notes` tell what its scales leave out.
tb_status report_draw_chart(report_pictures *pictures, const results_set *set,
                            const report_chart *chart, const char *name, tb_texts *notes);
