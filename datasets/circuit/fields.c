#include "datasets/circuit/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/circuit/graph.h"

circuit_field circuit_take_field(const char *at, char separator) {
    const char *blanks = separator == '\t' ? " " : " \t";
    const char ends[] = {'\n', separator, separator == ' ' ? '\t' : '\0', '\0'};
    circuit_field f = {.start = at + strspn(at, blanks)};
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

bool circuit_field_is(circuit_field f, const char *word) {
    const size_t length = (size_t)(f.end - f.start);
    return strlen(word) == length && strncasecmp(f.start, word, length) == 0;
}

int32_t circuit_field_value(circuit_field f) {
    static const struct {
        const char *text;
        int32_t value;
    } words[] = {{"", -1},     {"?", -1},    {"-1", -1},  {"NA", -1},   {"N/A", -1},
                 {"#N/A", -1}, {"<NA>", -1}, {"NaN", -1}, {"false", 0}, {"true", 1}};
    const bool starts_with_digit = f.end > f.start && *f.start >= '0' && *f.start <= '9';
    if (starts_with_digit && f.end == f.start + 1)
        return *f.start - '0';
    for (int i = 0; i < TB_COUNT(words) && !starts_with_digit; i++)
        if (circuit_field_is(f, words[i].text))
            return words[i].value;
    char *end = NULL;
    const double number = strtod(f.start, &end);
    if (end != f.end)
        return CIRCUIT_NOT_A_NUMBER;
    return number == floor(number) && number >= -1 && number < CIRCUIT_MAX_CATEGORIES
               ? (int32_t)number
               : CIRCUIT_NOT_A_CATEGORY;
}

// Spreadsheets write errors such as #N/A and #DIV/0! in place of values.
static bool is_comment(const char *line) {
    const size_t length = strcspn(line, ",; \t\n");
    return *line == '#' && strcspn(line, "/!?") >= length;
}

// A line of tabs alone is a row of missing values.
const char *circuit_next_row(const char *at) {
    while (at[strspn(at, " ")] == '\n' || is_comment(at))
        at += strcspn(at, "\n") + 1;
    return at;
}

const char *circuit_row_after(const char *row) {
    return circuit_next_row(strchr(row, '\n') + 1);
}
