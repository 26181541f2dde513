#include "datasets/circuit/header.h"

#include <string.h>

#include "core/base/map.h"

// No sample counts up by chance for so long.
enum { LONG_RUN = 8 };

typedef struct {
    int64_t fields, names, numbers;
} row_census;

static row_census take_census(const char *row, char separator) {
    row_census census = {0};
    for (circuit_field f = {.next = row}; f.next; census.fields++) {
        f = circuit_take_field(f.next, separator);
        census.names += circuit_field_value(f) == CIRCUIT_NOT_A_NUMBER;
        census.numbers += circuit_field_value(f) >= 0;
    }
    return census;
}

int64_t circuit_count_fields(const char *row, char separator) {
    return take_census(row, separator).fields;
}

// A row with both names and numbers is most often a sample with a slip.
static bool has_only_names(row_census census) {
    return census.names > 0 && census.numbers == 0;
}

// pandas and R leave an index without a name, and pandas reads that back as "Unnamed: 0".
static int64_t count_unnamed(const char *row, char separator) {
    int64_t count = 0;
    for (circuit_field f = circuit_take_field(row, separator);
         f.next && (f.start == f.end || strncmp(f.start, "Unnamed: ", 9) == 0);
         f = circuit_take_field(f.next, separator))
        count++;
    return count;
}

static bool is_year(int32_t value) {
    return value >= 1800 && value <= 2200;
}

// Whether the fields count up from 0 or 1, or are all years.
static bool are_labels(const char *fields, char separator) {
    const int32_t first = circuit_field_value(circuit_take_field(fields, separator));
    bool count_up = first == 0 || first == 1, are_years = true;
    int64_t expected = first;
    for (circuit_field f = {.next = fields}; f.next; expected++) {
        f = circuit_take_field(f.next, separator);
        count_up = count_up && circuit_field_value(f) == expected;
        are_years = are_years && is_year(circuit_field_value(f));
    }
    return count_up || are_years;
}

// Whether there are several rows, and none starts with a missing value or another's number.
static bool starts_with_index(const char *row, char separator) {
    tb_map seen = {0};
    int64_t rows = 0;
    bool distinct = true;
    for (; *row && distinct; row = circuit_row_after(row), rows++) {
        const int32_t value = circuit_field_value(circuit_take_field(row, separator));
        distinct = value < CIRCUIT_MISSING ||
                   (value >= 0 && tb_map_intern(&seen, (uint64_t)value, rows) == rows);
    }
    tb_map_release(&seen);
    return distinct && rows > 1;
}

// A title is text with no separator but blanks, or one name among empty cells. Empty rows may
// follow it.
static const char *skip_titles(const char *row, char separator) {
    const char *header = row;
    for (; *row; row = circuit_row_after(row)) {
        const row_census census = take_census(row, separator);
        if (census.numbers > 0)
            break;
        if (census.names == 0)
            continue;
        header = row;
        if (census.names > 1 && separator != ' ')
            break;
    }
    return header;
}

circuit_header circuit_find_header(const char *row, char separator) {
    row = skip_titles(row, separator);
    const char *below = circuit_row_after(row);
    const row_census census = take_census(row, separator);
    if (has_only_names(census)) {
        // R's write.table gives the row names no field in the header.
        const bool is_one_short = *below && census.names == census.fields &&
                                  circuit_count_fields(below, separator) == census.fields + 1;
        const bool has_row_names = is_one_short && starts_with_index(below, separator);
        return (circuit_header){below, has_row_names ? 1 : count_unnamed(row, separator),
                                .labels_columns = census.names > 1};
    }
    const circuit_field corner = circuit_take_field(row, separator);
    const bool may_head_index =
        corner.start == corner.end || circuit_field_value(corner) == CIRCUIT_NOT_A_NUMBER;
    if (may_head_index && corner.next && are_labels(corner.next, separator) &&
        starts_with_index(below, separator))
        return (circuit_header){below, 1, true, true};
    return (circuit_header){.first_row = row};
}

int32_t circuit_largest_value(const int32_t *values, int64_t rows, int64_t columns,
                              int64_t first_column) {
    int32_t largest = 0;
    for (const int32_t *row = values; row < values + rows * columns; row += columns)
        for (int64_t c = first_column; c < columns; c++)
            largest = row[c] > largest ? row[c] : largest;
    return largest;
}

static bool counts_up(const int32_t *values, int64_t count, int64_t stride) {
    bool counts = values[0] >= 0;
    for (int64_t i = 1; i < count && counts; i++)
        counts = values[i * stride] == values[0] + i;
    return counts;
}

circuit_row_kind circuit_first_row_kind(const int32_t *values, int64_t rows, int64_t columns) {
    if (rows < 2)
        return CIRCUIT_SAMPLE;
    const int32_t largest_below = circuit_largest_value(values + columns, rows - 1, columns, 0);
    bool differ = true, are_years = true, are_far_beyond = columns > 1;
    for (int64_t c = 0; c < columns; c++) {
        differ = differ && (c == 0 || values[c] != values[c - 1]);
        are_years = are_years && is_year(values[c]) && !is_year(values[columns + c]);
        are_far_beyond = are_far_beyond && values[c] > 4 * (largest_below + 1);
    }
    if (differ && (are_far_beyond || (are_years && (columns > 1 || values[0] > largest_below))))
        return CIRCUIT_LABELS;
    if (columns < 3 || !counts_up(values, columns, 1))
        return CIRCUIT_SAMPLE;
    if (values[0] > 1)
        return values[0] > largest_below ? CIRCUIT_LABELS : CIRCUIT_SAMPLE;
    return columns >= LONG_RUN || values[columns - 1] > largest_below ? CIRCUIT_LABELS
                                                                      : CIRCUIT_DOUBTFUL_SAMPLE;
}

bool circuit_has_row_numbers(const int32_t *values, int64_t rows, int64_t columns) {
    if (rows < 3 || columns < 2 || values[0] > 1 || !counts_up(values, rows, columns))
        return false;
    return rows >= LONG_RUN ||
           values[(rows - 1) * columns] > circuit_largest_value(values, rows, columns, 1);
}
