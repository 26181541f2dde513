#include "harness/report/html.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "harness/report/columns.h"
#include "harness/report/grid.h"
#include "harness/report/notes.h"
#include "harness/report/sheet.h"
#include "harness/results/axes.h"

// plots/page.css and plots/sorting.js, built into the program.
extern const char embedded_page[], embedded_sorting[];

static void put(FILE *out, const char *before, const char *text, const char *after) {
    fputs(before, out);
    report_put_xml(out, text);
    fputs(after, out);
}

static void print_sentences(FILE *out, const json_t *sentences) {
    for (size_t i = 0; i < json_array_size(sentences); i++)
        put(out, "<p class=\"note\">", json_string_value(json_array_get(sentences, i)), "</p>\n");
}

static void print_note(FILE *out, const json_t *note) {
    const bool is_trouble = json_object_get(note, "command");
    put(out, is_trouble ? "<p class=\"bad\">" : "<p class=\"note\">", tb_json_text_at(note, "text"),
        "</p>\n");
    if (json_object_get(note, "worst"))
        put(out, "<p class=\"note\">", tb_json_text_at(note, "worst"), "</p>\n");
    if (is_trouble)
        put(out, "<pre>", tb_json_text_at(note, "command"), "</pre>\n");
}

static const char *trouble_of(const results_set *set) {
    if (results_count(set->cases, "fail"))
        return "Failed";
    if (results_count(set->cases, "error"))
        return "Some cases could not be run";
    if (json_object_size(set->gaps))
        return "Cut short";
    if (results_count_doubts(set->cases))
        return "Some cases are unconfirmed";
    if (results_count(set->cases, "pass"))
        return NULL;
    return results_count(set->cases, "unconfirmed") ? "Nothing is confirmed" : "Nothing ran";
}

static void print_verdict(FILE *out, const results_set *set, json_t *groups) {
    const char *trouble = trouble_of(set), *name = NULL;
    json_t *item = NULL;
    int number = 0;
    fprintf(out,
            "<title>twinbench: %s</title>\n</head>\n<body>\n<header "
            "class=\"%s\">\n<h1>%s</h1>\n<p>%s</p>\n",
            trouble ? trouble : "Passed", trouble ? "failed" : "passed",
            trouble ? trouble : "Passed", report_tally(set->cases).text);
    json_object_foreach (set->gaps, name, item)
        put(out, "<p>", json_string_value(item), "</p>\n");
    fputs("<nav>\n", out);
    json_object_foreach (groups, name, item) {
        const int lost = results_count(item, "fail") + results_count(item, "error") +
                         results_count(item, "unconfirmed");
        fprintf(out, "<a href=\"#table-%d\"%s>", ++number, lost ? " class=\"bad\"" : "");
        put(out, "", name, lost ? tb_show(" (%d not passed)</a>\n", lost).text : "</a>\n");
    }
    fputs("</nav>\n</header>\n", out);
}

// Frees the text.
static void print_fact(FILE *out, const char *name, char *text) {
    if (*text) {
        put(out, "<dt>", name, "</dt>");
        put(out, "<dd>", text, "</dd>\n");
    }
    free(text);
}

// As a shell would take them.
static char *join_words(const json_t *words) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; out && i < json_array_size(words); i++) {
        char *word = tb_json_show(json_array_get(words, i));
        fputs(i ? " " : "", out);
        report_put_shell(out, word);
        free(word);
    }
    return out && fclose(out) == 0 ? text : tb_copy("");
}

static void print_machine(FILE *out, const char *name, const json_t *run) {
    static const char *const facts[][3] = {{"GPU driver", "gpu", "driver"},
                                           {"BLAS kernel", "blas", "kernel"},
                                           {"compiler", "build", "compiler"}};
    const char *key = NULL;
    json_t *label = NULL;
    fputs("<dl>\n", out);
    print_fact(out, "results", tb_copy(name));
    print_fact(out, "machine", report_machine(run));
    for (int i = 0; i < TB_COUNT(facts); i++)
        print_fact(out, facts[i][0],
                   tb_json_show(json_object_get(json_object_get(run, facts[i][1]), facts[i][2])));
    print_fact(out, "twinbench",
               tb_format("%s, commit %s", tb_json_text_at(run, "version"),
                         tb_json_text_at(run, "commit")));
    print_fact(out, "date", tb_copy(tb_json_text_at(run, "date")));
    print_fact(out, "command", join_words(json_object_get(run, "command")));
    json_object_foreach (json_object_get(run, "labels"), key, label)
        print_fact(out, key, tb_json_show(label));
    fputs("</dl>\n", out);
}

// As an image, a chart can run no script, and its names cannot clash with another's.
static void print_chart(FILE *out, const json_t *chart) {
    tb_pool pool = {0};
    tb_bytes bytes;
    fputs("<figure>\n", out);
    if (json_object_get(chart, "path") &&
        tb_map_file(tb_json_text_at(chart, "path"), &pool, &bytes) == TB_OK) {
        put(out, "<img alt=\"", tb_json_text_at(chart, "title"),
            "\" src=\"data:image/svg+xml;base64,");
        report_put_base64(out, bytes.data, bytes.size);
        fputs("\">\n", out);
    }
    if (json_object_get(chart, "caption")) {
        put(out, "<figcaption><b>", tb_json_text_at(chart, "title"), ".</b> ");
        put(out, "", tb_json_text_at(chart, "caption"), "</figcaption>\n");
    }
    print_sentences(out, json_object_get(chart, "notes"));
    fputs("</figure>\n", out);
    tb_pool_release(&pool);
}

// Cells carry their exact numbers, so that "2 ms" sorts after "900 us".
static void print_row(FILE *out, const report_sheet *sheet, size_t index, const bool *numeric) {
    const json_t *row = json_array_get(sheet->cases, index),
                 *cells = json_array_get(sheet->grid, index + 1);
    fputs(tb_json_is(row, "status", "pass") ? "<tr>" : "<tr class=\"bad\">", out);
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const double number =
            tb_json_number(report_value(row, json_string_value(json_array_get(sheet->columns, i))));
        fputs(numeric[i] ? "<td class=\"number\"" : "<td", out);
        if (isfinite(number))
            fprintf(out, " data-value=\"%.9g\"", number);
        put(out, ">", json_string_value(json_array_get(cells, i)), "</td>");
    }
    fputs("</tr>\n", out);
}

static void print_table(FILE *out, const report_sheet *sheet) {
    const json_t *headings = json_array_get(sheet->grid, 0);
    bool *numeric = tb_resize(NULL, json_array_size(headings) + 1, sizeof *numeric);
    fputs("<div class=\"scroll\"><table>\n<thead><tr>", out);
    for (size_t i = 0; i < json_array_size(headings); i++) {
        numeric[i] = report_is_numeric(sheet->grid, i);
        put(out, numeric[i] ? "<th class=\"number\"><button>" : "<th><button>",
            json_string_value(json_array_get(headings, i)), "</button></th>");
    }
    fputs("</tr></thead>\n<tbody>\n", out);
    for (size_t i = 0; i < json_array_size(sheet->cases); i++)
        print_row(out, sheet, i, numeric);
    fputs("</tbody>\n</table></div>\n", out);
    free(numeric);
}

static void print_sheet(FILE *out, const report_sheet *sheet, int number) {
    fprintf(out, "<h3 id=\"table-%d\">", number);
    put(out, "", sheet->benchmark, "</h3>\n");
    put(out, "<p>One run: ", sheet->one_run, ".</p>\n");
    put(out, "<p class=\"note\">", sheet->settings, "</p>\n");
    if (json_array_size(sheet->cases) > 0)
        print_table(out, sheet);
    print_sentences(out, sheet->footnotes);
    for (size_t i = 0; i < json_array_size(sheet->notes); i++)
        print_note(out, json_array_get(sheet->notes, i));
}

void report_print_page(FILE *out, const results_set *set, const json_t *columns,
                       const json_t *charts) {
    json_t *groups = results_by_benchmark(set->cases), *item = NULL;
    const char *name = NULL;
    int number = 0;
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, "
            "initial-scale=1\">\n<style>\n%s</style>\n",
            embedded_page);
    print_verdict(out, set, groups);
    fputs("<h2>Machine</h2>\n", out);
    json_object_foreach (set->runs, name, item)
        print_machine(out, json_object_size(set->runs) > 1 ? name : "", item);
    fputs(json_array_size(charts) ? "<h2>Charts</h2>\n" : "", out);
    for (size_t i = 0; i < json_array_size(charts); i++)
        print_chart(out, json_array_get(charts, i));
    fputs("<h2>Tables</h2>\n", out);
    json_object_foreach (groups, name, item) {
        report_sheet sheet = report_sheet_of(set, name, item, columns, false);
        print_sheet(out, &sheet, ++number);
        report_sheet_release(&sheet);
    }
    fprintf(out, "<script>\n%s</script>\n</body>\n</html>\n", embedded_sorting);
    json_decref(groups);
}

json_t *report_charts_at(const json_t *paths) {
    json_t *charts = json_array(), *path = NULL;
    size_t i = 0;
    json_array_foreach (paths, i, path) {
        const char *name = strrchr(json_string_value(path), '/') + 1, *dot = strrchr(name, '.');
        if (strcmp(dot, ".svg") == 0)
            json_array_append_new(
                charts, json_pack("{ss% sO}", "title", name, (size_t)(dot - name), "path", path));
    }
    return charts;
}
