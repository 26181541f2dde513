// One figure from results: its pictures, data and script, and its caption and table in LaTeX.
#pragma once

#include "harness/report/picture.h"
#include "harness/results/set.h"

// Fills `entry` as a chart of report_print_page. Its "notes" tell what the figure lacks, and it has
// "drawn" unless there was nothing to draw, which is no failure.
tb_status figures_draw(report_pictures *pictures, const results_set *set, const json_t *recipe,
                       json_t *entry);
