#include "harness/report/page.h"

#include <math.h>

#include "core/base/files.h"
#include "harness/report/markup.h"

// plots/page.css and plots/sorting.js, built into the program.
extern const char embedded_page[], embedded_sorting[];

void report_begin_page(FILE *out, const char *verdict, bool is_good, const char *summary) {
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<style>\n%s</style>\n<title>twinbench: %s</title>\n</head>\n<body>\n"
            "<header class=\"%s\">\n<h1>%s</h1>\n<p>%s</p>\n",
            embedded_page, verdict, is_good ? "passed" : "failed", verdict, summary);
}

void report_end_page(FILE *out) {
    fprintf(out, "<script>\n%s</script>\n</body>\n</html>\n", embedded_sorting);
}

void report_print_sentences(FILE *out, tb_texts sentences) {
    TB_EACH (sentence, sentences)
        report_put_between(out, "<p class=\"note\">", sentence, "</p>\n");
}

// As an image, a chart can run no script, and its names cannot clash with another's.
void report_print_illustration(FILE *out, const report_illustration *chart) {
    tb_pool pool = {0};
    tb_bytes bytes;
    fputs("<figure>\n", out);
    if (chart->path && tb_map_file(chart->path, &pool, &bytes) == TB_OK) {
        report_put_between(out, "<img alt=\"", report_as_plain(chart->title),
                           "\" src=\"data:image/svg+xml;base64,");
        fprintf(out, "%s\">\n", report_base64(bytes.data, bytes.size));
    }
    if (chart->caption)
        fprintf(out, "<figcaption><b>%s.</b> %s</figcaption>\n", report_as_html(chart->title),
                report_as_html(chart->caption));
    report_print_sentences(out, chart->notes);
    fputs("</figure>\n", out);
    tb_pool_release(&pool);
}

// Cells carry their exact numbers, so that "2 ms" sorts after "900 us".
static void print_row(FILE *out, const report_page_row *row, const bool *numeric) {
    fputs(row->is_bad ? "<tr class=\"bad\">" : "<tr>", out);
    for (int i = 0; i < row->cells.count; i++) {
        fputs(numeric[i] ? "<td class=\"number\"" : "<td", out);
        if (i < row->numbers.count && isfinite(row->numbers.items[i]))
            fprintf(out, " data-value=\"%.9g\"", row->numbers.items[i]);
        report_put_between(out, ">", row->cells.items[i], "</td>");
    }
    fputs("</tr>\n", out);
}

void report_print_page_table(FILE *out, tb_texts headings, report_page_rows rows) {
    bool *numeric = tb_alloc(headings.count, sizeof *numeric);
    report_grid grid = {0};
    TB_PUSH(&grid, headings);
    TB_EACH (row, rows)
        TB_PUSH(&grid, row.cells);
    fputs("<div class=\"scroll\"><table>\n<thead><tr>", out);
    for (int i = 0; i < headings.count; i++) {
        numeric[i] = report_is_numeric(grid, i);
        report_put_between(out, numeric[i] ? "<th class=\"number\"><button>" : "<th><button>",
                           headings.items[i], "</button></th>");
    }
    fputs("</tr></thead>\n<tbody>\n", out);
    TB_EACH_AT (row, rows)
        print_row(out, row, numeric);
    fputs("</tbody>\n</table></div>\n", out);
}
