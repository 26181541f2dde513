// Tables for people, as plain text or as Markdown.
#include "harness/report/formats.h"
#include "harness/report/labels.h"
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

static tb_status print_page(page p, const results_set *set, tb_texts columns) {
    const report_sheets sheets = report_sheets_of(set, columns, false);
    TB_EACH_AT (file, set->files) {
        const results_run *run = file->runs.items;
        put_line(p, "", "- ",
                 tb_sprintf("%stwinbench %s on %s, %s",
                            set->files.count > 1 ? tb_sprintf("%s: ", file->name) : "",
                            run->version, report_machine(run), run->date));
    }
    TB_EACH_AT (sheet, sheets) {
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

tb_status report_table(FILE *out, const results_set *set, tb_texts columns) {
    return print_page((page){out, false}, set, columns);
}

tb_status report_markdown(FILE *out, const results_set *set, tb_texts columns) {
    return print_page((page){out, true}, set, columns);
}
