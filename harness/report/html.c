#include "harness/report/html.h"

#include <math.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/json.h"
#include "harness/report/formats.h"
#include "harness/report/plot.h"
#include "harness/report/sheet.h"
#include "harness/results/groups.h"

// plots/page.css and plots/sorting.js, built into the program.
extern const char embedded_page[], embedded_sorting[];

typedef struct {
    const results_set *set;
    tb_texts columns;
    report_illustrations charts;
} page;

static void print_sentences(FILE *out, tb_texts sentences) {
    TB_EACH (sentence, sentences)
        report_put_between(out, "<p class=\"note\">", sentence, "</p>\n");
}

static void print_note(FILE *out, const report_note *note) {
    report_put_between(out, note->command ? "<p class=\"bad\">" : "<p class=\"note\">", note->text,
                       "</p>\n");
    print_sentences(out, TB_TEXTS_OF(note->worst));
    if (note->command)
        report_put_between(out, "<pre>", note->command, "</pre>\n");
}

static void print_verdict(FILE *out, const results_set *set, report_sheets sheets) {
    static const char *const verdicts[] = {"Nothing ran",
                                           "Nothing ran",
                                           "Passed",
                                           "Some cases are unconfirmed",
                                           "Some cases could not be run",
                                           "Failed"};
    const results_status worst = results_overall(set->cases);
    const bool is_cut_short = set->gaps.count > 0 && worst < RESULTS_ERRED;
    const char *verdict = is_cut_short ? "Cut short" : verdicts[worst];
    fprintf(out,
            "<title>twinbench: %s</title>\n</head>\n<body>\n<header "
            "class=\"%s\">\n<h1>%s</h1>\n<p>%s</p>\n",
            verdict, worst == RESULTS_PASSED && !is_cut_short ? "passed" : "failed", verdict,
            report_tally(set->cases));
    TB_EACH (gap, set->gaps)
        report_put_between(out, "<p>", gap, "</p>\n");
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

static void print_machine(FILE *out, const char *name, const results_run *run) {
    const tb_texts labels = tb_names_of(run->labels);
    fputs("<dl>\n", out);
    print_fact(out, "results", name);
    print_fact(out, "machine", report_machine(run));
    print_fact(out, "GPU driver", tb_show_value(tb_get(run->gpu, "driver")));
    print_fact(out, "BLAS kernel", tb_show_value(tb_get(run->blas, "kernel")));
    print_fact(out, "compiler", tb_show_value(tb_get(run->build, "compiler")));
    print_fact(out, "twinbench", tb_sprintf("%s, commit %s", run->version, run->commit));
    print_fact(out, "date", run->date);
    print_fact(out, "command", report_shell_line(run->command));
    TB_EACH (label, labels)
        print_fact(out, label, tb_show_value(tb_get(run->labels, label)));
    fputs("</dl>\n", out);
}

// As an image, a chart can run no script, and its names cannot clash with another's.
static void print_chart(FILE *out, const report_illustration *chart) {
    tb_pool pool = {0};
    tb_bytes bytes;
    fputs("<figure>\n", out);
    if (chart->path && tb_map_file(chart->path, &pool, &bytes) == TB_OK) {
        report_put_between(out, "<img alt=\"", chart->title, "\" src=\"data:image/svg+xml;base64,");
        fprintf(out, "%s\">\n", report_base64(bytes.data, bytes.size));
    }
    if (chart->caption) {
        report_put_between(out, "<figcaption><b>", chart->title, ".</b> ");
        report_put_between(out, "", chart->caption, "</figcaption>\n");
    }
    print_sentences(out, chart->notes);
    fputs("</figure>\n", out);
    tb_pool_release(&pool);
}

// Cells carry their exact numbers, so that "2 ms" sorts after "900 us".
static void print_row(FILE *out, const report_sheet *sheet, int index, const bool *numeric) {
    const results_case *c = sheet->cases.items[index];
    fputs(c->status == RESULTS_PASSED ? "<tr>" : "<tr class=\"bad\">", out);
    for (int i = 0; i < sheet->columns.count; i++) {
        const double number = tb_number(results_column(c, sheet->columns.items[i]));
        fputs(numeric[i] ? "<td class=\"number\"" : "<td", out);
        if (isfinite(number))
            fprintf(out, " data-value=\"%.9g\"", number);
        report_put_between(out, ">", sheet->grid.items[index + 1].items[i], "</td>");
    }
    fputs("</tr>\n", out);
}

static void print_table(FILE *out, const report_sheet *sheet) {
    bool *numeric = tb_alloc(sheet->columns.count, sizeof *numeric);
    fputs("<div class=\"scroll\"><table>\n<thead><tr>", out);
    for (int i = 0; i < sheet->columns.count; i++) {
        numeric[i] = report_is_numeric(sheet->grid, i);
        report_put_between(out, numeric[i] ? "<th class=\"number\"><button>" : "<th><button>",
                           sheet->grid.items[0].items[i], "</button></th>");
    }
    fputs("</tr></thead>\n<tbody>\n", out);
    for (int i = 0; i < sheet->cases.count; i++)
        print_row(out, sheet, i, numeric);
    fputs("</tbody>\n</table></div>\n", out);
}

static void print_sheet(FILE *out, const report_sheet *sheet, int number) {
    report_put_between(out, tb_sprintf("<h3 id=\"table-%d\">", number), sheet->benchmark,
                       "</h3>\n");
    report_put_between(out, "<p>One run: ", sheet->one_run, ".</p>\n");
    print_sentences(out, TB_TEXTS_OF(sheet->settings));
    if (sheet->cases.count > 0)
        print_table(out, sheet);
    print_sentences(out, sheet->footnotes);
    TB_EACH_AT (note, sheet->notes)
        print_note(out, note);
}

static tb_status print_page(FILE *out, const void *subject) {
    const page *p = subject;
    const report_sheets sheets = report_sheets_of(p->set, p->columns, false);
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, "
            "initial-scale=1\">\n<style>\n%s</style>\n",
            embedded_page);
    print_verdict(out, p->set, sheets);
    fputs("<h2>Machine</h2>\n", out);
    TB_EACH_AT (file, p->set->files)
        print_machine(out, p->set->files.count > 1 ? file->name : "", file->runs.items);
    fputs(p->charts.count > 0 ? "<h2>Charts</h2>\n" : "", out);
    TB_EACH_AT (chart, p->charts)
        print_chart(out, chart);
    fputs("<h2>Tables</h2>\n", out);
    for (int i = 0; i < sheets.count; i++)
        print_sheet(out, &sheets.items[i], i + 1);
    fprintf(out, "<script>\n%s</script>\n</body>\n</html>\n", embedded_sorting);
    return TB_OK;
}

tb_status report_write_page(const char *folder, const results_set *set,
                            report_illustrations charts) {
    const char *path = tb_sprintf("%s/" REPORT_PAGE_NAME, folder);
    TB_TRY(tb_write_file(path, print_page, &(page){set, .charts = charts}));
    tb_say("the report is %s", path);
    return TB_OK;
}

static report_illustrations charts_of(const report_pictures *pictures) {
    report_illustrations charts = {0};
    TB_EACH (path, pictures->paths)
        if (!pictures->lacks_gnuplot)
            TB_PUSH(&charts, {tb_before(strrchr(path, '/') + 1, "."), .path = path});
    return charts;
}

tb_status report_write_standard_page(const char *folder, const results_set *set) {
    report_pictures pictures = {.folder = tb_sprintf("%s/charts", folder), .formats = "svg"};
    TB_TRY(report_tell_of_charts(&pictures, report_plot_standard(&pictures, set, "")));
    return report_write_page(folder, set, charts_of(&pictures));
}

tb_status report_html(FILE *out, const results_set *set, tb_texts columns) {
    const char *folder = tb_temporary_folder();
    if (!folder)
        return TB_FAIL(TB_SYSTEM_ERROR, "there is no temporary folder for the charts");
    report_pictures pictures = {.folder = folder, .formats = "svg"};
    tb_status status = report_excuse_charts(report_plot_standard(&pictures, set, ""));
    if (pictures.lacks_gnuplot)
        tb_say("gnuplot is not installed, so the page has no charts");
    if (status == TB_OK)
        status = print_page(out, &(page){set, columns, charts_of(&pictures)});
    tb_remove_folder(folder);
    return status;
}
