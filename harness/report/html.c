#include "harness/report/html.h"

#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/report/formats.h"
#include "harness/report/page.h"
#include "harness/report/paths.h"
#include "harness/report/sheet.h"
#include "harness/results/groups.h"

typedef struct {
    const results_set *set;
    const report_request *request;
} page;

static const char *shown(const page *p, const char *text) {
    return p->request->hides_paths ? report_without_paths(text) : text;
}

static void print_note(FILE *out, const page *p, const report_note *note) {
    report_put_between(out, note->command ? "<p class=\"bad\">" : "<p class=\"note\">",
                       shown(p, note->text), "</p>\n");
    report_print_sentences(out, TB_TEXTS_OF(note->worst));
    if (note->command)
        report_put_between(out, "<pre>", shown(p, note->command), "</pre>\n");
}

static void print_verdict(FILE *out, const page *p, report_sheets sheets) {
    static const char *const verdicts[] = {"Nothing ran",
                                           "Nothing ran",
                                           "Passed",
                                           "Some cases are unconfirmed",
                                           "Some cases could not be run",
                                           "Failed"};
    const results_set *set = p->set;
    const results_status worst = results_overall(set->cases);
    const bool is_cut_short = set->gaps.count > 0 && worst < RESULTS_ERRED;
    const char *verdict = is_cut_short ? "Cut short" : verdicts[worst];
    report_begin_page(out, verdict, worst == RESULTS_PASSED && !is_cut_short,
                      report_tally(set->cases));
    TB_EACH (gap, set->gaps)
        report_put_between(out, "<p>", shown(p, gap), "</p>\n");
    fputs("<nav>\n", out);
    for (int i = 0; i < sheets.count; i++) {
        const results_cases cases = sheets.items[i].cases;
        const int lost = cases.count - results_count(cases, RESULTS_PASSED);
        fprintf(out, "<a href=\"#table-%d\"%s", i + 1, lost ? " class=\"bad\"" : "");
        report_put_between(out, ">", sheets.items[i].benchmark,
                           lost ? tb_sprintf(" (%d not passed)</a>\n", lost) : "</a>\n");
    }
    fputs("</nav>\n</header>\n", out);
}

static void print_fact(FILE *out, const char *name, const char *text) {
    if (*text) {
        report_put_between(out, "<dt>", name, "</dt>");
        report_put_between(out, "<dd>", text, "</dd>\n");
    }
}

static void print_machine(FILE *out, const page *p, const char *name, const results_run *run) {
    const tb_texts labels = tb_names_of(run->labels);
    fputs("<dl>\n", out);
    print_fact(out, "results", shown(p, name));
    print_fact(out, "machine", report_machine(run));
    print_fact(out, "GPU driver", tb_show_value(tb_get(run->gpu, "driver")));
    print_fact(out, "BLAS kernel", tb_show_value(tb_get(run->blas, "kernel")));
    print_fact(out, "compiler", tb_show_value(tb_get(run->build, "compiler")));
    print_fact(out, "twinbench", tb_sprintf("%s, commit %s", run->version, run->commit));
    print_fact(out, "date", run->date);
    print_fact(out, "command", shown(p, report_shell_line(run->command)));
    TB_EACH (label, labels)
        print_fact(out, label, tb_show_value(tb_get(run->labels, label)));
    fputs("</dl>\n", out);
}

static void print_table(FILE *out, const report_sheet *sheet) {
    report_page_rows rows = {0};
    TB_EACH (c, sheet->cases) {
        report_page_row row = {sheet->grid.items[rows.count + 1],
                               .is_bad = c->status != RESULTS_PASSED};
        TB_EACH (column, sheet->columns)
            TB_PUSH(&row.numbers, tb_number(results_column(c, column)));
        TB_PUSH(&rows, row);
    }
    report_print_page_table(out, sheet->grid.items[0], rows);
}

static void print_sheet(FILE *out, const page *p, const report_sheet *sheet, int number) {
    report_put_between(out, tb_sprintf("<h3 id=\"table-%d\">", number), sheet->benchmark,
                       "</h3>\n");
    report_put_between(out, "<p>One run: ", sheet->one_run, ".</p>\n");
    report_print_sentences(out, TB_TEXTS_OF(sheet->settings));
    if (sheet->cases.count > 0)
        print_table(out, sheet);
    report_print_sentences(out, sheet->footnotes);
    TB_EACH_AT (note, sheet->notes)
        print_note(out, p, note);
}

static tb_status print_page(FILE *out, const void *subject) {
    const page *p = subject;
    const report_sheets sheets = report_sheets_of(p->set, p->request, false);
    print_verdict(out, p, sheets);
    fputs("<h2>Machine</h2>\n", out);
    TB_EACH_AT (file, p->set->files)
        print_machine(out, p, p->set->files.count > 1 ? file->name : "", file->runs.items);
    fputs(p->request->charts.count > 0 ? "<h2>Charts</h2>\n" : "", out);
    TB_EACH (chart, p->request->charts) {
        const tb_texts notes = chart.notes;
        chart.notes = (tb_texts){0};
        TB_EACH (note, notes)
            TB_PUSH(&chart.notes, shown(p, note));
        report_print_illustration(out, &chart);
    }
    fputs("<h2>Tables</h2>\n", out);
    for (int i = 0; i < sheets.count; i++)
        print_sheet(out, p, &sheets.items[i], i + 1);
    report_end_page(out);
    return TB_OK;
}

tb_status report_write_page(const char *folder, const results_set *set,
                            const report_request *request) {
    const char *path = tb_sprintf("%s/" REPORT_PAGE_NAME, folder);
    TB_TRY(tb_write_file(path, print_page, &(page){set, request}));
    tb_say("the report is %s", path);
    return TB_OK;
}

tb_status report_html(FILE *out, const results_set *set, const report_request *request) {
    return print_page(out, &(page){set, request});
}
