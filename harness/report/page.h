// The parts of an HTML page that needs no other file.
#pragma once

#include "harness/report/grid.h"
#include "harness/report/request.h"

// Up to its header's first paragraph. The header is left open.
void report_begin_page(FILE *out, const char *verdict, bool is_good, const char *summary);
void report_end_page(FILE *out);

void report_print_sentences(FILE *out, tb_texts sentences);
void report_print_illustration(FILE *out, const report_illustration *chart);

// A row of a table that sorts by a click on a heading.
typedef struct {
    tb_texts cells;
    tb_reals numbers; // What each cell sorts by; or NaN, or none, for its text.
    bool is_bad;
} report_page_row;

typedef TB_LIST(report_page_row) report_page_rows;

void report_print_page_table(FILE *out, tb_texts headings, report_page_rows rows);
