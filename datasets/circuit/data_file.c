#include "datasets/circuit/data_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/circuit/graph.h"

enum { MISSING = -1, NOT_A_NUMBER = -2, NOT_A_CATEGORY = -3 };

typedef struct {
    const char *start, *end; // Without blanks and quotes.
    const char *next;        // NULL after a line's last field.
} field;

static field take_field(const char *at, char separator) {
    const char *blanks = separator == '\t' ? " " : " \t";
    const char ends[] = {'\n', separator, separator == ' ' ? '\t' : '\0', '\0'};
    field f = {.start = at + strspn(at, blanks)};
    const char *closing = *f.start == '"' ? f.start + 1 + strcspn(f.start + 1, "\"\n") : NULL;
    const bool quoted = closing && *closing == '"';
    at = quoted ? closing : f.start;
    at += strcspn(at, ends);
    f.end = quoted ? closing : at;
    f.start += quoted;
    while (f.end > f.start && (f.end[-1] == ' ' || f.end[-1] == '\t'))
        f.end--;
    at += separator == ' ' ? strspn(at, blanks) : 0;
    f.next = *at == '\n' ? NULL : at + (separator != ' ');
    return f;
}

static int32_t value_of(field f) {
    static const char *const missing[] = {"", "?", "-1", "NA", "N/A", "#N/A", "NaN"};
    const size_t length = (size_t)(f.end - f.start);
    if (length == 1 && *f.start >= '0' && *f.start <= '9')
        return *f.start - '0';
    for (int i = 0; i < TB_COUNT(missing) && (length == 0 || *f.start < '0' || *f.start > '9'); i++)
        if (strlen(missing[i]) == length && strncasecmp(f.start, missing[i], length) == 0)
            return MISSING;
    char *end = NULL;
    const double number = strtod(f.start, &end);
    if (end != f.end)
        return NOT_A_NUMBER;
    return number == floor(number) && number >= -1 && number < CIRCUIT_MOST_CATEGORIES
               ? (int32_t)number
               : NOT_A_CATEGORY;
}

// Spreadsheets write errors such as #N/A and #DIV/0! in place of values.
static bool is_comment(const char *line) {
    const size_t length = strcspn(line, ",; \t\n");
    return *line == '#' && strcspn(line, "/!?") >= length;
}

// A line of tabs alone is a row of missing values.
static const char *next_row(const char *at) {
    while (at[strspn(at, " ")] == '\n' || is_comment(at))
        at += strcspn(at, "\n") + 1;
    return at;
}

static const char *after_row(const char *row) {
    return next_row(strchr(row, '\n') + 1);
}

static char find_separator(const char *row) {
    const size_t length = strcspn(row, "\n");
    for (const char *candidate = ";,\t"; *candidate; candidate++)
        if (memchr(row, *candidate, length))
            return *candidate;
    return ' ';
}

// A header has a name in it, and no number; a row with both is a row with a slip.
static bool is_header(const char *row, char separator, int64_t *columns) {
    bool names = false, numbers = false;
    *columns = 0;
    for (field f = {.next = row}; f.next; ++*columns) {
        f = take_field(f.next, separator);
        names |= value_of(f) == NOT_A_NUMBER;
        numbers |= value_of(f) >= 0;
    }
    return names && !numbers;
}

static tb_status take_row(circuit_table *table, const char *row, char separator) {
    int32_t *values = table->values + table->rows * table->columns;
    int64_t count = 0;
    for (field f = {.next = row}; f.next; count++) {
        f = take_field(f.next, separator);
        const int32_t value = value_of(f);
        if (value < MISSING)
            return TB_FAIL_AT(
                &table->source, row,
                "column %" PRId64
                ": '%.*s' is not a category: a whole number from 0, or -1, ?, NA or nothing",
                count + 1, (int)fmin(40, (double)(f.end - f.start)), f.start);
        if (count < table->columns)
            values[count] = value;
    }
    if (count != table->columns)
        return TB_FAIL_AT(&table->source, row,
                          "this row has %" PRId64 " values, but the first has %" PRId64, count,
                          table->columns);
    table->lines[table->rows++] = row;
    return TB_OK;
}

static int32_t largest_value(const circuit_table *table, int64_t first_row) {
    int32_t largest = 0;
    for (int64_t i = first_row * table->columns; i < table->rows * table->columns; i++)
        largest = table->values[i] > largest ? table->values[i] : largest;
    return largest;
}

static void warn(circuit_table *table, const char *line, const char *text) {
    tb_set_reason_at(&table->source, line, "%s", text);
    snprintf(table->warning, sizeof table->warning, "%s", tb_reason());
}

// Data frames number their columns from 0 or 1, and so mostly go beyond the values below them.
static void drop_numbered_header(circuit_table *table) {
    bool numbered =
        table->columns >= 3 && table->rows > 1 && table->values[0] >= 0 && table->values[0] <= 1;
    for (int64_t c = 1; c < table->columns; c++)
        numbered = numbered && table->values[c] == table->values[0] + c;
    if (!numbered)
        return;
    const bool is_header = table->values[table->columns - 1] > largest_value(table, 1);
    warn(table, table->lines[0],
         is_header ? "this row numbers the columns, and is taken as a header"
                   : "this row could number the columns, but is taken as a sample");
    table->values += is_header * table->columns;
    table->lines += is_header;
    table->rows -= is_header;
}

static void check_empty_rows(circuit_table *table) {
    for (int64_t row = 0; row < table->rows && !*table->warning; row++)
        if (table->lines[row][strspn(table->lines[row], ",; \t")] == '\n')
            warn(table, table->lines[row],
                 "this row has only separators, and is taken as a sample with every value missing");
}

tb_status circuit_table_parse(const tb_source *source, tb_pool *pool, circuit_table *table) {
    *table = (circuit_table){.source = *source};
    const char *row = next_row(source->text), *last = row;
    int64_t rows = 0;
    for (const char *at = row; *at; at = after_row(at), rows++)
        last = at;
    // The last row decides if it can, since names in a header may hold anything.
    const bool last_is_one_value = strchr("\n", last[strcspn(last, ",; \t\n")]);
    const char separator = find_separator(last_is_one_value ? row : last);
    if (*row && is_header(row, separator, &table->columns))
        row = after_row(row);
    if (!*row)
        return TB_FAIL_AT(source, last, "there are no rows of numbers");
    is_header(row, separator, &table->columns);
    if (table->columns > CIRCUIT_MOST_VARIABLES)
        return TB_FAIL_AT(source, row, "the limit is %d columns", CIRCUIT_MOST_VARIABLES);
    // Every value takes a byte of text, so a row beyond this many must be too short.
    rows = (int64_t)fmin((double)rows, (double)source->size / (double)table->columns + 2);
    TB_TRY(tb_pool_take(pool, rows * table->columns, sizeof *table->values, &table->values));
    TB_TRY(tb_pool_take(pool, rows, sizeof *table->lines, &table->lines));
    for (; *row; row = after_row(row))
        TB_TRY(take_row(table, row, separator));
    drop_numbered_header(table);
    check_empty_rows(table);
    table->categories = largest_value(table, 0) + 1;
    return TB_OK;
}

tb_status circuit_table_fit(circuit_table *table, int64_t variables, const int64_t *categories) {
    const bool ends_empty = strchr(",;\t", strchr(table->lines[0], '\n')[-1]);
    if (table->columns != variables)
        return TB_FAIL_AT(
            &table->source, table->lines[0],
            "the rows have %" PRId64 " values, but the circuit has %" PRId64 " variables%s",
            table->columns, variables,
            ends_empty ? "; a separator at the end of a row adds a missing value" : "");
    for (int64_t i = 0; i < table->rows * variables; i++) {
        const int64_t count = categories[i % variables];
        if (count == 0)
            table->values[i] = MISSING;
        if (table->values[i] >= count)
            return TB_FAIL_AT(&table->source, table->lines[i / variables],
                              "column %" PRId64
                              ": the category %d is out of range; the circuit has 0 to %" PRId64
                              " there",
                              i % variables + 1, table->values[i], count - 1);
    }
    return TB_OK;
}
