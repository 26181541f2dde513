#include "harness/report/latex.h"

#include <ctype.h>
#include <string.h>

#include "harness/report/formats.h"
#include "harness/report/sheet.h"

enum { MAX_ROWS = 40 };

// LaTeX redefines \@onlypreamble at \begin{document}.
void report_begin_latex(FILE *out) {
    fputs("% Compile this with pdflatex, or \\input it after \\usepackage{booktabs,graphicx}.\n"
          "\\expandafter\\ifx\\csname @onlypreamble\\expandafter\\endcsname\\csname "
          "@notprerr\\endcsname\n"
          "  \\def\\twinbenchend{}\n"
          "\\else\n"
          "  "
          "\\documentclass{article}\\usepackage{booktabs,graphicx}\\usepackage[margin=16mm]{"
          "geometry}\n"
          "  \\def\\twinbenchend{\\end{document}}\\begin{document}\n"
          "\\fi\n",
          out);
}

void report_end_latex(FILE *out) {
    fputs("\\twinbenchend\n", out);
}

// A cell of numbers gets real powers of ten, minus signs and microseconds.
static void put_number(FILE *out, const char *text) {
    char *end = NULL;
    const size_t digits = strspn(text, "-0123456789.");
    const long power = text[digits] == 'e' ? strtol(text + digits + 1, &end, 10) : 0;
    if (end && !*end) {
        fprintf(out, "$%.*s\\times10^{%ld}$", (int)digits, text, power);
    } else if (strncmp(text + digits, " us", 3) == 0 && !isalpha((unsigned char)text[digits + 3])) {
        fprintf(out, "%.*s $\\mu$s", (int)digits, text);
        report_put_latex(out, text + digits + 3);
    } else if (strcmp(text + digits, "x") == 0) {
        fprintf(out, "$%.*s\\times$", (int)digits, text);
    } else {
        fputs(*text == '-' ? "$-$" : "", out);
        report_put_latex(out, text + (*text == '-'));
    }
}

static void print_row(FILE *out, tb_texts cells, const char *alignments) {
    for (int i = 0; i < cells.count; i++) {
        fputs(i > 0 ? " & " : "", out);
        (alignments && alignments[i] == 'r' ? put_number : report_put_latex)(out, cells.items[i]);
    }
    fputs(" \\\\\n", out);
}

static void print_tabular(FILE *out, report_grid grid, int first, const char *alignments) {
    fprintf(out, "\\sbox0{\\begin{tabular}{%s}\n\\toprule\n", alignments);
    print_row(out, grid.items[0], NULL);
    fputs("\\midrule\n", out);
    for (int i = first; i < first + MAX_ROWS && i < grid.count; i++)
        print_row(out, grid.items[i], alignments);
    fputs("\\bottomrule\n\\end{tabular}}\n"
          "\\ifdim\\wd0>\\linewidth\\resizebox{\\linewidth}{!}{\\usebox0}\\else\\usebox0\\fi\n",
          out);
}

static void print_notes(FILE *out, tb_texts notes) {
    TB_EACH (note, notes) {
        fputs("\\par{\\footnotesize\\raggedright ", out);
        report_put_latex(out, note);
        fputs("\\par}\n", out);
    }
}

// LaTeX holds only a few floats at once, so a long table's pages are set as they come.
void report_print_latex_table(FILE *out, const char *caption, report_grid grid, tb_texts notes) {
    char *alignments = tb_alloc(grid.items[0].count + 1, 1);
    for (int i = 0; i < grid.items[0].count; i++)
        alignments[i] = report_is_numeric(grid, i) ? 'r' : 'l';
    for (int first = 1; first < grid.count && *alignments; first += MAX_ROWS) {
        fputs(first > 1 ? "\\clearpage\\addtocounter{table}{-1}\n" : "", out);
        fputs("\\begin{table*}[!htbp]\n\\centering\\small\n\\caption{", out);
        report_put_latex(out, first > 1 ? "Continued." : caption);
        fputs("}\\smallskip\n", out);
        print_tabular(out, grid, first, alignments);
        if (first + MAX_ROWS >= grid.count)
            print_notes(out, notes);
        fputs("\\end{table*}\n", out);
    }
}

static void print_sheet(FILE *out, const report_sheet *sheet, const char *machines) {
    const bool has_table = sheet->cases.count > 0;
    const char *settings = *sheet->settings ? tb_sprintf(" (%s)", sheet->settings) : "";
    tb_texts notes = sheet->footnotes;
    TB_EACH (note, sheet->notes)
        TB_PUSH(&notes, has_table ? note.text : tb_sprintf("%s: %s", sheet->benchmark, note.text));
    if (has_table)
        report_print_latex_table(out,
                                 tb_sprintf("%s%s. One run is %s. Measured on %s.",
                                            sheet->benchmark, settings, sheet->one_run, machines),
                                 sheet->grid, notes);
    else
        print_notes(out, notes);
}

tb_status report_latex(FILE *out, const results_set *set, tb_texts columns) {
    const report_sheets sheets = report_sheets_of(set, columns, true);
    report_begin_latex(out);
    TB_EACH_AT (sheet, sheets)
        print_sheet(out, sheet, report_machines(set));
    report_end_latex(out);
    return TB_OK;
}
