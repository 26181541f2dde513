// Lays out rows: as an aligned table, as CSV, or as JSON.
#pragma once

#include "core/base/value.h"
#include "harness/report/escape.h"

// Rows of cells, the headings first.
typedef TB_LIST(tb_texts) report_grid;

// Columns of numbers are right-aligned.
void report_print_grid(FILE *out, report_grid grid, bool markdown);

// Whether a column holds numbers alone, with or without units.
bool report_is_numeric(report_grid grid, int column);

// Numbers keep their digits, and an absent value is an empty field.
void report_print_csv_line(FILE *out, tb_value list);

void report_print_json(FILE *out, tb_value document);
