#include "datasets/circuit/data_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/circuit/graph.h"
#include "datasets/circuit/header.h"

static char find_separator(const char *row) {
    const size_t length = strcspn(row, "\n");
    for (const char *candidate = ";,\t"; *candidate; candidate++)
        if (memchr(row, *candidate, length))
            return *candidate;
    return ' ';
}

static tb_status take_row(circuit_table *table, const char *row, char separator,
                          int64_t index_columns) {
    int32_t *values = table->values + table->rows * table->columns;
    int64_t count = -index_columns;
    for (circuit_field f = {.next = row}; f.next; count++) {
        f = circuit_take_field(f.next, separator);
        if (count < 0)
            continue;
        const int32_t value = circuit_field_value(f);
        if (value < CIRCUIT_MISSING)
            return TB_FAIL_AT(&table->source, row,
                              "column %" PRId64 ": '%.*s' is not a category: a whole number from "
                              "0, true, false, or -1, ?, NA or nothing",
                              index_columns + count + 1, (int)fmin(40, (double)(f.end - f.start)),
                              f.start);
        if (count < table->columns)
            values[count] = value;
    }
    if (count != table->columns)
        return TB_FAIL_AT(&table->source, row,
                          "this row has %" PRId64 " values, but the first has %" PRId64,
                          index_columns + count, index_columns + table->columns);
    table->lines[table->rows++] = row;
    return TB_OK;
}

static void warn(circuit_table *table, const char *line, const char *text) {
    tb_set_reason_at(&table->source, line, "%s", text);
    snprintf(table->warning, sizeof table->warning, "%s", tb_reason());
}

#define NUMBERED_HEADER "this row labels the columns with numbers, and is taken as a header"

static void drop_header_of_numbers(circuit_table *table) {
    const circuit_row_kind kind =
        circuit_first_row_kind(table->values, table->rows, table->columns);
    if (kind == CIRCUIT_DOUBTFUL_SAMPLE)
        warn(table, table->lines[0],
             "this row could number the columns, but is taken as a sample; if it is a header, "
             "put a # before it");
    if (kind != CIRCUIT_LABELS)
        return;
    warn(table, table->lines[0], NUMBERED_HEADER);
    table->values += table->columns;
    table->lines++;
    table->rows--;
}

static void check_empty_rows(circuit_table *table) {
    for (int64_t row = 0; row < table->rows && !*table->warning; row++)
        if (table->lines[row][strspn(table->lines[row], ",; \t")] == '\n')
            warn(table, table->lines[row],
                 "this row has only separators, and is taken as a sample with every value missing");
}

static bool ends_in_separator(const char *row) {
    return strchr(",;\t", strchr(row, '\n')[-1]);
}

static bool all_end_in_separator(const char *row) {
    while (*row && ends_in_separator(row))
        row = circuit_row_after(row);
    return !*row;
}

tb_status circuit_table_parse(const tb_source *source, tb_pool *pool, circuit_table *table) {
    *table = (circuit_table){.source = *source};
    const char *row = circuit_next_row(source->text), *last = row;
    int64_t rows = 0;
    for (const char *at = row; *at; at = circuit_row_after(at), rows++)
        last = at;
    // The last row decides if it can, since names in a header may hold anything.
    const bool last_is_one_value = strchr("\n", last[strcspn(last, ",; \t\n")]);
    const char separator = find_separator(last_is_one_value ? row : last);
    const circuit_header header =
        *row ? circuit_find_header(row, separator) : (circuit_header){.first_row = row};
    if (header.is_numbered)
        warn(table, row, NUMBERED_HEADER ", and the first column as an index");
    table->has_empty_end = separator != ' ' && all_end_in_separator(row);
    row = header.first_row;
    table->columns = *row ? circuit_count_fields(row, separator) - header.index_columns : 0;
    if (table->columns < 1)
        return TB_FAIL_AT(source, last, "there are no rows of numbers");
    if (table->columns > CIRCUIT_MAX_VARIABLES)
        return TB_FAIL_AT(source, row, "the limit is %d columns", CIRCUIT_MAX_VARIABLES);
    // Every value takes a byte of text, so a row beyond this many must be too short.
    rows = (int64_t)fmin((double)rows, (double)source->size / (double)table->columns + 2);
    TB_TRY(tb_pool_take(pool, rows * table->columns, sizeof *table->values, &table->values));
    TB_TRY(tb_pool_take(pool, rows, sizeof *table->lines, &table->lines));
    for (; *row; row = circuit_row_after(row))
        TB_TRY(take_row(table, row, separator, header.index_columns));
    if (!header.labels_columns)
        drop_header_of_numbers(table);
    check_empty_rows(table);
    table->has_row_numbers = header.index_columns == 0 &&
                             circuit_has_row_numbers(table->values, table->rows, table->columns);
    table->categories = 1 + circuit_largest_value(table->values, table->rows, table->columns,
                                                  table->has_row_numbers);
    return TB_OK;
}

static void drop_column(circuit_table *table, bool is_first, const char *warning) {
    const int64_t columns = --table->columns;
    for (int64_t row = 0; row < table->rows; row++)
        memmove(table->values + row * columns, table->values + row * (columns + 1) + is_first,
                (size_t)columns * sizeof *table->values);
    warn(table, table->lines[0], warning);
}

void circuit_table_trim(circuit_table *table, int64_t least_columns) {
    if (table->has_row_numbers && table->columns > least_columns)
        drop_column(table, true, "the first column numbers the rows, and is left out");
    if (table->has_empty_end && table->columns > least_columns)
        drop_column(table, false, "every row ends in a separator, which is taken to add no value");
    table->has_row_numbers = table->has_empty_end = false;
}

tb_status circuit_table_fit(circuit_table *table, int64_t variables, const int64_t *categories) {
    if (table->columns <= variables + table->has_row_numbers + table->has_empty_end)
        circuit_table_trim(table, variables);
    if (table->columns != variables)
        return TB_FAIL_AT(&table->source, table->lines[0],
                          "the rows have %" PRId64 " values, but the circuit has %" PRId64
                          " variables%s",
                          table->columns, variables,
                          ends_in_separator(table->lines[0])
                              ? "; a separator at the end of a row adds a missing value"
                              : "");
    for (int64_t i = 0; i < table->rows * variables; i++) {
        const int64_t count = categories[i % variables];
        if (count == 0)
            table->values[i] = CIRCUIT_MISSING;
        if (table->values[i] >= count)
            return TB_FAIL_AT(&table->source, table->lines[i / variables],
                              "column %" PRId64
                              ": the category %d is out of range; the circuit has 0 to %" PRId64
                              " there",
                              i % variables + 1, table->values[i], count - 1);
    }
    return TB_OK;
}
