// Tables for papers, with the booktabs package.
#pragma once

#include "harness/report/grid.h"

// What stands between these two can be compiled alone, or be \input in a document that loads
// booktabs and graphicx.
void report_begin_latex(FILE *out);
void report_end_latex(FILE *out);

// A float for each 40 rows, shrunk if it is wider than the text.
void report_print_latex_table(FILE *out, const char *caption, report_grid grid, tb_texts notes);
