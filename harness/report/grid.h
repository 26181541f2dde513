// Lays out rows: as an aligned table, as CSV, or as JSON.
#pragma once

#include "core/base/json.h"
#include "harness/report/escape.h"

// `rows` is an array of arrays of strings, the headings first.
// Columns of numbers are right-aligned.
void report_print_grid(FILE *out, const json_t *rows, bool markdown);

// Whether a column of such rows holds numbers alone, with or without units.
bool report_is_numeric(const json_t *rows, size_t index);

// Appends a cell to a row, and frees the text.
void report_add_cell(json_t *row, char *text);

// One line of CSV from an array of values. Numbers keep their digits, and null is an empty field.
void report_print_csv_line(FILE *out, const json_t *values);

void report_print_json(FILE *out, const json_t *document);
