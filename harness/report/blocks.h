// A chart's data file, which has a block for each curve in each panel.
#pragma once

#include <stdio.h>

#include "harness/report/pens.h"

void report_write_blocks(FILE *out, const report_chart *chart);

// gnuplot's arrays of each block's panel, role, curve, length and pen.
void report_print_block_styles(FILE *out, const report_chart *chart, const report_pens *pens);
