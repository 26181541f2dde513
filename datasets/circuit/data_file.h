// Samples: one a line, as integers from 0.
#pragma once

#include "core/base/source.h"

typedef struct {
    tb_source source;
    int64_t rows, columns;
    int32_t *values;      // [row][column]; -1 is missing.
    const char **lines;   // [row]
    bool has_row_numbers; // The first column seems to be an index that no header marks as one.
    bool has_empty_end;   // Every row, and any header, ends in a separator.
    int64_t categories;   // The largest value beside row numbers, plus one.
    char warning[600];    // About a row that may not be meant as a sample.
} circuit_table;

// Commas, semicolons, tabs or blanks separate the values. A title, a header, an unnamed index
// column, blank lines and lines that start with '#' are passed over. -1, ?, NA and nothing are
// missing values.
tb_status circuit_table_parse(const tb_source *source, tb_pool *pool, circuit_table *table);

// Drops row numbers, and then an empty last column, as long as so many columns are left.
void circuit_table_trim(circuit_table *table, int64_t least_columns);

// Trims the table to the variables if that is possible. Refuses another width, and a value beyond
// its variable's categories. A variable that has none is not in the circuit, and its values become
// missing.
tb_status circuit_table_fit(circuit_table *table, int64_t variables, const int64_t *categories);
