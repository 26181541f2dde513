// Tables for papers, with the booktabs package.
#pragma once

#include <stdio.h>

#include "core/base/json.h"

// What stands between these two can be compiled alone, or be \input in a document that loads
// booktabs and graphicx.
void report_begin_latex(FILE *out);
void report_end_latex(FILE *out);

// A float for each 40 rows, shrunk if it is wider than the text. `grid` is as for
// report_print_grid. `notes` is an array of sentences, or NULL.
void report_print_latex_table(FILE *out, const char *caption, const json_t *grid,
                              const json_t *notes);
