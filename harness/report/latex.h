// Floats for papers, with the booktabs and graphicx packages.
#pragma once

#include <stdio.h>

#include "harness/report/pivot.h"

// What stands between these two can be compiled alone, or be \input in a document that loads both.
void report_begin_latex(FILE *out);
void report_end_latex(FILE *out);

// A line for each, which only the source shows. Paths lose their folders.
void report_print_latex_comments(FILE *out, tb_texts comments);

// Small print, of plain text. Paths lose their folders.
void report_print_latex_notes(FILE *out, tb_texts notes);

// A float for each 40 rows at most. It has the width that the look asks for, or else its own, and
// is shrunk if it would be wider than that or than the text.
void report_print_latex_table(FILE *out, const report_pivot *table, const report_table_look *look);

// A picture of that width, which is never wider than the text.
void report_print_latex_figure(FILE *out, const char *file, report_length width,
                               const char *caption, const char *label);
