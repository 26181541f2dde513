#include "datasets/phylo/column_ranges.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define NUMBER_ENDS " \t\n;,=[()*-\\/{#"

bool phylo_is_range(const char *at) {
    return (isdigit((unsigned char)*at) || *at == '.') &&
           strchr(NUMBER_ENDS, at[strspn(at, "0123456789.")]);
}

static tb_status take_number(phylo_scanner *scanner, int64_t columns, const char *what,
                             int64_t *number) {
    TB_TRY(phylo_skip_space(scanner));
    const size_t length = strcspn(scanner->at, NUMBER_ENDS);
    const tb_words word = tb_show("%.*s", length < 40 ? (int)length : 40, scanner->at);
    scanner->at += length;
    *number = columns;
    if (strcmp(word.text, ".") != 0 &&
        (!tb_parse_integer(word.text, number) || *number < 1 || *number > columns))
        return TB_FAIL_AT(scanner->source, scanner->at,
                          "among %s, '%s' is not a number from 1 to %" PRId64, what, word.text,
                          columns);
    return TB_OK;
}

// The scanner stays where it is unless one of the marks is next, since a line's end may matter.
static tb_status take_after(phylo_scanner *scanner, const char *marks, int64_t columns,
                            const char *what, int64_t *number) {
    phylo_scanner ahead = *scanner;
    TB_TRY(phylo_skip_space(&ahead));
    const bool is_path = *ahead.at == '/' && isalpha((unsigned char)ahead.at[1]);
    if (!*ahead.at || !strchr(marks, *ahead.at) || is_path)
        return TB_OK;
    scanner->at = ahead.at + 1;
    return take_number(scanner, columns, what, number);
}

tb_status phylo_take_range(phylo_scanner *scanner, int64_t columns, const char *what,
                           phylo_column_range *range) {
    TB_TRY(take_number(scanner, columns, what, &range->first));
    *range = (phylo_column_range){range->first, range->first, 1};
    TB_TRY(take_after(scanner, "-", columns, what, &range->last));
    TB_TRY(take_after(scanner, "\\/", columns, what, &range->step));
    if (range->last < range->first)
        return TB_FAIL_AT(scanner->source, scanner->at,
                          "among %s, the range %" PRId64 "-%" PRId64 " runs backwards", what,
                          range->first, range->last);
    return TB_OK;
}

// The first one after this, or else one past the last.
static int64_t next_column(const int32_t *owners, int64_t columns, int32_t owner, int64_t column) {
    while (column < columns && owners[column] != owner)
        column++;
    return column + 1;
}

// Two columns that lie apart are no range.
static phylo_column_range range_from(const int32_t *owners, int64_t columns, int32_t owner,
                                     int64_t first) {
    phylo_column_range range = {first, first, next_column(owners, columns, owner, first) - first};
    while (range.last + range.step <= columns &&
           next_column(owners, columns, owner, range.last) == range.last + range.step)
        range.last += range.step;
    if (range.step > 1 && range.last == first + range.step)
        range.last = first;
    return range;
}

tb_words phylo_show_columns(const int32_t *owners, int64_t columns, int32_t owner) {
    enum { MAX_RANGES = 4 };
    tb_words shown = {""};
    int64_t first = next_column(owners, columns, owner, 0);
    for (int i = 0; i < MAX_RANGES && first <= columns; i++) {
        const phylo_column_range range = range_from(owners, columns, owner, first);
        shown = tb_show("%s%s%" PRId64, shown.text, i ? ", " : "", first);
        if (range.last > first)
            shown = tb_show("%s-%" PRId64, shown.text, range.last);
        if (range.last > first && range.step > 1)
            shown = tb_show("%s\\%" PRId64, shown.text, range.step);
        first = next_column(owners, columns, owner, range.last);
    }
    return tb_show("column%s %s%s", strpbrk(shown.text, ",-") ? "s" : "", shown.text,
                   first <= columns ? ", ..." : "");
}
