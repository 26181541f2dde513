// The rows and fields of a table of samples.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CIRCUIT_MISSING = -1, CIRCUIT_NOT_A_NUMBER = -2, CIRCUIT_NOT_A_CATEGORY = -3 };

typedef struct {
    const char *start, *end; // Without blanks and quotes.
    const char *next;        // NULL after a line's last field.
} circuit_field;

circuit_field circuit_take_field(const char *at, char separator);

// In any letter case.
bool circuit_field_is(circuit_field f, const char *word);

// A category, or one of the codes above. False and true are 0 and 1.
int32_t circuit_field_value(circuit_field f);

// The first row from `at` on, and the one after a row. Blank lines and comments are no rows.
const char *circuit_next_row(const char *at);
const char *circuit_row_after(const char *row);
