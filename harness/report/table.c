// Tables for people, as plain text or as Markdown.
#include "harness/report/formats.h"
#include "harness/report/labels.h"
#include "harness/report/markup.h"
#include "harness/report/sheet.h"

typedef struct {
    FILE *out;
    bool markdown;
} page;

// The line starts with `plain` or with `markdown`.
static void put_line(page p, const char *plain, const char *markdown, const char *text) {
    report_put_line(p.out, p.markdown ? report_put_markdown : report_put_plain,
                    p.markdown ? markdown : plain, text);
}

static void print_heading(page p, const report_sheet *sheet) {
    const tb_texts lines = report_wrap(sheet->settings, 120);
    put_line(p, "\n", "\n### ",
             p.markdown ? sheet->benchmark
                        : tb_sprintf("%s: %s", sheet->benchmark, sheet->one_run));
    if (p.markdown)
        put_line(p, "", "\nOne run: ", tb_sprintf("%s.", sheet->one_run));
    TB_EACH (line, lines)
        put_line(p, "", "", line);
    fputc('\n', p.out);
}

static void print_note(page p, const report_note *note) {
    const char *purpose =
        note->cases.count == 1 ? "    to repeat it: " : "    to repeat the first: ";
    put_line(p, "", "\n", note->text);
    if (note->worst)
        put_line(p, "    ", "\n", note->worst);
    if (note->command)
        fprintf(p.out, "%s%s\n", p.markdown ? "\n    " : purpose, note->command);
}

static report_grid grid_of(const report_pivot *pivot) {
    report_grid grid = {tb_alloc(pivot->rows + 1, sizeof(tb_texts)), pivot->rows + 1, 0};
    TB_EACH (column, pivot->columns) {
        TB_PUSH(&grid.items[0],
                report_as_plain(tb_join(TB_TEXTS_OF(column.group, column.heading), ": ")));
        for (int row = 0; row < pivot->rows; row++) {
            const report_entry entry = column.entries.items[row];
            TB_PUSH(&grid.items[row + 1],
                    tb_join(TB_TEXTS_OF(report_show_entry(entry), entry.mark), ""));
        }
    }
    return grid;
}

static tb_status print_page(page p, const results_set *set, const report_request *request) {
    const report_sheets sheets = report_sheets_of(set, request, false);
    TB_EACH_AT (file, set->files) {
        const results_run *run = file->runs.items;
        put_line(p, "", "- ",
                 tb_sprintf("%stwinbench %s on %s, %s",
                            set->files.count > 1 ? tb_sprintf("%s: ", file->name) : "",
                            run->version, report_machine(run), run->date));
    }
    TB_EACH_AT (sheet, sheets) {
        report_pivot pivot;
        if (request->table.across && sheet->cases.count > 0) {
            TB_TRY(report_pivot_of(set, sheet, request, &pivot));
            sheet->grid = grid_of(&pivot);
        }
        print_heading(p, sheet);
        if (sheet->cases.count > 0)
            report_print_grid(p.out, sheet->grid, p.markdown);
        TB_EACH (footnote, sheet->footnotes)
            put_line(p, "", "\n", footnote);
        TB_EACH_AT (note, sheet->notes)
            print_note(p, note);
    }
    put_line(p, "\n", "\n", report_tally(set->cases));
    return TB_OK;
}

tb_status report_table(FILE *out, const results_set *set, const report_request *request) {
    return print_page((page){out, false}, set, request);
}

tb_status report_markdown(FILE *out, const results_set *set, const report_request *request) {
    return print_page((page){out, true}, set, request);
}
