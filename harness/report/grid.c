#include "harness/report/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"

typedef struct {
    int width;
    bool has_words;
} column;

static const char *cell_at(const json_t *rows, size_t row, size_t index) {
    return json_string_value(json_array_get(json_array_get(rows, row), index));
}

// In characters, not bytes.
static int width_of(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static column measure(const json_t *rows, size_t index) {
    column measured = {0};
    for (size_t row = 0; row < json_array_size(rows); row++) {
        const char *text = cell_at(rows, row, index);
        measured.width = width_of(text) > measured.width ? width_of(text) : measured.width;
        measured.has_words |= row > 0 && *text && !isdigit((unsigned char)text[*text == '-']);
    }
    return measured;
}

bool report_is_numeric(const json_t *rows, size_t index) {
    return !measure(rows, index).has_words;
}

static void pad(FILE *out, int blanks) {
    while (blanks-- > 0)
        putc_unlocked(' ', out);
}

static void print_row(FILE *out, const json_t *rows, size_t row, const column *columns,
                      bool markdown) {
    size_t count = json_array_size(json_array_get(rows, row));
    while (!markdown && count > 1 && !*cell_at(rows, row, count - 1))
        count--;
    for (size_t i = 0; i < count; i++) {
        const char *text = cell_at(rows, row, i);
        const int padding = columns[i].width - width_of(text);
        fputs(markdown ? "| " : i > 0 ? "  " : "", out);
        pad(out, columns[i].has_words ? 0 : padding);
        (markdown ? report_put_markdown : report_put_plain)(out, text);
        pad(out, (columns[i].has_words && (markdown || i + 1 < count) ? padding : 0) + markdown);
    }
    fputs(markdown ? "|\n" : "\n", out);
}

static void print_rule(FILE *out, const column *columns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fputc('|', out);
        for (int k = 0; k <= columns[i].width; k++)
            fputc('-', out);
        fputc(columns[i].has_words ? '-' : ':', out);
    }
    fputs("|\n", out);
}

void report_print_grid(FILE *out, const json_t *rows, bool markdown) {
    const size_t count = json_array_size(json_array_get(rows, 0));
    column *columns = tb_resize(NULL, count, sizeof *columns);
    for (size_t i = 0; i < count; i++)
        columns[i] = measure(rows, i);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        print_row(out, rows, row, columns, markdown);
        if (markdown && row == 0)
            print_rule(out, columns, count);
    }
    free(columns);
}

void report_add_cell(json_t *row, char *text) {
    json_array_append_new(row, tb_json_string(text));
    free(text);
}

void report_print_csv_line(FILE *out, const json_t *values) {
    for (size_t i = 0; i < json_array_size(values); i++) {
        char *text = tb_json_show(json_array_get(values, i));
        fputs(i > 0 ? "," : "", out);
        if (isnan(tb_json_number(json_array_get(values, i))))
            report_put_csv(out, text);
        else
            fputs(text, out);
        free(text);
    }
    fputc('\n', out);
}

void report_print_json(FILE *out, const json_t *document) {
    char *text = json_dumps(document, JSON_INDENT(1));
    fprintf(out, "%s\n", text);
    free(text);
}
