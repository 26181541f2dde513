// What stands above and to the left of a table's samples, as data frames and spreadsheets write it.
#pragma once

#include "datasets/circuit/fields.h"

typedef struct {
    const char *first_row; // Below any title and header.
    int64_t index_columns; // So many leading fields of each row are its name.
    bool labels_columns;   // There is a header, and not just a title,
    bool is_numbered;      // and it is numbers but for its first field.
} circuit_header;

int64_t circuit_count_fields(const char *row, char separator);

// A header of numbers alone is not found here, since only the values below it can tell.
circuit_header circuit_find_header(const char *row, char separator);

typedef enum { CIRCUIT_SAMPLE, CIRCUIT_DOUBTFUL_SAMPLE, CIRCUIT_LABELS } circuit_row_kind;

// What the first of a table's rows of numbers is: column numbers, years and the like are labels.
circuit_row_kind circuit_first_row_kind(const int32_t *values, int64_t rows, int64_t columns);

// Whether the first column counts the rows for too long to be a variable.
bool circuit_has_row_numbers(const int32_t *values, int64_t rows, int64_t columns);

// Of a table's columns from `first_column` on, and at least 0.
int32_t circuit_largest_value(const int32_t *values, int64_t rows, int64_t columns,
                              int64_t first_column);
