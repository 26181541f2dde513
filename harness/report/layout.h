// Which case stands where in a table that may have axes across its columns.
#pragma once

#include "harness/results/groups.h"

typedef struct {
    tb_texts labels;      // The columns that name the rows.
    results_cases rows;   // A case for each, which has its labels,
    results_cases across; // and one for each value across the columns.
    results_case **cells; // Row by row. NULL where there is no case.
} report_layout;

// A row for each case.
report_layout report_lay_out_flat(results_cases cases, tb_texts labels);

// No two cases share a cell, and no row has different problems unless they are what goes across:
// the labels gain the axes that this takes. A case that lacks a row's axis stands in all rows that
// agree with it in the rest.
report_layout report_lay_out(results_cases cases, tb_texts labels, tb_texts across,
                             tb_texts problem_axes);

// Whether any of the axes is among the problem's.
bool report_varies_problem(tb_texts axes, tb_texts problem_axes);
