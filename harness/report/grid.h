// Lays out rows of text as an aligned table.
#pragma once

#include "core/base/json.h"
#include "harness/report/escape.h"

// `rows` is an array of arrays of strings, the headings first.
// Columns of numbers are right-aligned.
void report_print_grid(FILE *out, const json_t *rows, bool markdown);
