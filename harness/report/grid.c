#include "harness/report/grid.h"

#include <ctype.h>
#include <math.h>

#include "core/base/json.h"
#include "core/base/text.h"

typedef struct {
    int width;
    bool has_words;
} column;

// In characters, not bytes.
static int width_of(const char *text) {
    int width = 0;
    for (; *text; width++)
        tb_next_character(&text);
    return width;
}

static column measure(report_grid grid, int index) {
    column measured = {0};
    for (int row = 0; row < grid.count; row++) {
        const char *text = grid.items[row].items[index];
        measured.width = width_of(text) > measured.width ? width_of(text) : measured.width;
        measured.has_words |= row > 0 && *text && !isdigit((unsigned char)text[*text == '-']);
    }
    return measured;
}

bool report_is_numeric(report_grid grid, int index) {
    return !measure(grid, index).has_words;
}

static void repeat(FILE *out, char character, int count) {
    while (count-- > 0)
        putc_unlocked(character, out);
}

static void print_row(FILE *out, tb_texts row, const column *columns, bool markdown) {
    while (!markdown && row.count > 1 && !*row.items[row.count - 1])
        row.count--;
    for (int i = 0; i < row.count; i++) {
        const int padding = columns[i].width - width_of(row.items[i]);
        if (markdown || i > 0)
            fputs(markdown ? "| " : "  ", out);
        repeat(out, ' ', columns[i].has_words ? 0 : padding);
        (markdown ? report_put_markdown : report_put_plain)(out, row.items[i]);
        repeat(out, ' ',
               (columns[i].has_words && (markdown || i + 1 < row.count) ? padding : 0) + markdown);
    }
    fputs(markdown ? "|\n" : "\n", out);
}

static void print_rule(FILE *out, const column *columns, int count) {
    for (int i = 0; i < count; i++) {
        fputc('|', out);
        repeat(out, '-', columns[i].width + 1);
        fputc(columns[i].has_words ? '-' : ':', out);
    }
    fputs("|\n", out);
}

void report_print_grid(FILE *out, report_grid grid, bool markdown) {
    const int count = grid.items[0].count;
    column *columns = tb_alloc(count, sizeof *columns);
    for (int i = 0; i < count; i++)
        columns[i] = measure(grid, i);
    for (int row = 0; row < grid.count; row++) {
        print_row(out, grid.items[row], columns, markdown);
        if (markdown && row == 0)
            print_rule(out, columns, count);
    }
}

void report_print_csv_line(FILE *out, tb_value list) {
    for (int i = 0; i < list.count; i++) {
        fputs(i > 0 ? "," : "", out);
        (isnan(tb_number(list.items[i])) ? report_put_csv
                                         : report_put_plain)(out, tb_show_value(list.items[i]));
    }
    fputc('\n', out);
}

void report_print_json(FILE *out, tb_value document) {
    fprintf(out, "%s\n", tb_json(document, TB_JSON_INDENTED));
}
