#include "harness/report/latex.h"

#include "core/base/text.h"
#include "harness/report/escape.h"
#include "harness/report/markup.h"
#include "harness/report/paths.h"

enum { MAX_ROWS = 40, MAX_COLUMN_MILLIMETRES = 94 };

static void print_stand_ins(FILE *out, const char *commands, const char *stand_in) {
    const tb_texts names = tb_split(commands, ",");
    TB_EACH (name, names)
        fprintf(out, "\\let\\%s\\%s", name, stand_in);
}

// LaTeX redefines \@onlypreamble at \begin{document}.
void report_begin_latex(FILE *out) {
    fputs("% Compile this with pdflatex, or \\input it after \\usepackage{booktabs,graphicx}.\n"
          "\\expandafter\\ifx\\csname @onlypreamble\\expandafter\\endcsname\\csname "
          "@notprerr\\endcsname\n"
          "  \\def\\twinbenchend{}%\n"
          "\\else\n"
          "  \\documentclass{article}\\usepackage{amsmath,amssymb,booktabs,graphicx}"
          "\\usepackage[margin=16mm]{geometry}\n  ",
          out);
    print_stand_ins(out, REPORT_OTHER_CITES, "cite");
    print_stand_ins(out, REPORT_OTHER_REFS, "ref");
    fputs("\n  \\def\\twinbenchend{\\end{document}}\\begin{document}\n"
          "\\fi\n",
          out);
}

void report_end_latex(FILE *out) {
    fputs("\\twinbenchend\n", out);
}

void report_print_latex_comments(FILE *out, tb_texts comments) {
    TB_EACH (comment, comments)
        if (*comment)
            report_put_line(out, report_put_plain, "% ", report_without_paths(comment));
}

void report_print_latex_notes(FILE *out, tb_texts notes) {
    TB_EACH (note, notes) {
        fputs("\\par\\smallskip{\\footnotesize\\raggedright ", out);
        report_put_latex(out, report_without_paths(note));
        fputs("\\par}\n", out);
    }
}

static const char *float_of(const char *kind, report_length width) {
    const bool fits_a_column = width.millimetres > 0 && width.millimetres <= MAX_COLUMN_MILLIMETRES;
    return tb_sprintf("%s%s", kind, fits_a_column ? "" : "*");
}

// A nominal width gives way to the document's own, if that is less or only a little more.
static void define_width(FILE *out, report_length width) {
    fputs("\\def\\twinbenchwidth{\\linewidth}", out);
    if (width.millimetres > 0)
        fprintf(out, "\\ifdim\\linewidth>%.4gmm\\def\\twinbenchwidth{%.4gmm}\\fi",
                width.millimetres * (width.is_nominal ? 1.1 : 1), width.millimetres);
    fputc('\n', out);
}

void report_print_latex_figure(FILE *out, const char *file, report_length width,
                               const char *caption, const char *label) {
    fprintf(out, "\\begin{%s}\n\\centering\n", float_of("figure", width));
    define_width(out, width);
    fprintf(out, "\\includegraphics[width=\\twinbenchwidth]{%s}\n\\caption{%s}\n\\label{%s}\n",
            file, report_as_latex(caption), label);
    fprintf(out, "\\end{%s}%%\n", float_of("figure", width));
}

// The longest fraction, power and mark of a column's numbers. It has no `whole` if there are none.
static report_entry widest_of(report_entries entries) {
    report_entry widest = {.fraction = "", .power = ""};
    TB_EACH (entry, entries) {
        if (!entry.whole)
            continue;
        widest.whole = entry.whole;
        widest.mark = entry.mark ? entry.mark : widest.mark;
        if (strlen(entry.fraction) > strlen(widest.fraction))
            widest.fraction = entry.fraction;
        if (strlen(entry.power) + (*entry.power == '-') >
            strlen(widest.power) + (*widest.power == '-'))
            widest.power = entry.power;
    }
    return widest;
}

static const char *phantom(const char *text) {
    return *text ? tb_sprintf("\\hphantom{%s}", text) : "";
}

static const char *power_of(const char *power, const char *padding) {
    return *power ? tb_sprintf("${}\\times10^{%s%s}$", power, padding) : "";
}

// What makes a power as wide as the widest.
static const char *padding_of(const char *power, const char *widest) {
    const int missing =
        (int)(strlen(widest) - (*widest == '-')) - (int)(strlen(power) - (*power == '-'));
    return phantom(tb_sprintf("%s%.*s", *widest == '-' && *power != '-' ? "{-}" : "",
                              missing > 0 ? missing : 0, "000"));
}

// Blanks as wide as the digits that it lacks keep its decimal point in line.
static void put_entry(FILE *out, report_entry entry, report_entry widest) {
    if (!entry.whole) {
        fputs(*entry.text ? report_as_latex(entry.text) : "--", out);
        return;
    }
    const bool is_negative = *entry.whole == '-';
    fprintf(out, entry.is_best ? "%s\\textbf{%s%s}" : "%s%s%s", is_negative ? "$-$" : "",
            entry.whole + is_negative, entry.fraction);
    fputs(phantom(widest.fraction + strlen(entry.fraction)), out);
    fputs(*entry.power ? power_of(entry.power, padding_of(entry.power, widest.power))
                       : phantom(power_of(widest.power, "")),
          out);
    if (widest.mark)
        fprintf(out, "\\makebox[0.5em][l]{%s}", entry.mark ? entry.mark : "");
}

static void print_groups(FILE *out, const report_pivot *table) {
    const report_column *columns = table->columns.items;
    tb_texts rules = {0};
    if (!*columns[table->columns.count - 1].group)
        return;
    for (int first = 0, end = 0; first < table->columns.count; first = end) {
        const char *group = columns[first].group;
        for (end = first + 1;
             *group && end < table->columns.count && strcmp(columns[end].group, group) == 0;)
            end++;
        fputs(first > 0 ? " & " : "", out);
        if (!*group)
            continue;
        const bool is_last = end == table->columns.count;
        fprintf(out, "\\multicolumn{%d}{c%s}{%s}", end - first, is_last ? "@{}" : "",
                report_as_latex(group));
        TB_PUSH(&rules, tb_sprintf("\\cmidrule(%s){%d-%d}", is_last ? "l" : "lr", first + 1, end));
    }
    fprintf(out, " \\\\\n%s\n", tb_join(rules, ""));
}

// Rows that share their first label stand together, if there are several of them on average.
static bool starts_block(const report_pivot *table, int row) {
    const report_column *first = table->columns.items;
    int changes = 0;
    if (table->columns.count < 2 || !first[0].is_label || !first[1].is_label ||
        strcmp(report_show_entry(first->entries.items[row]),
               report_show_entry(first->entries.items[row - 1])) == 0)
        return false;
    for (int i = 1; i < table->rows && i < MAX_ROWS; i++)
        changes += strcmp(report_show_entry(first->entries.items[i]),
                          report_show_entry(first->entries.items[i - 1])) != 0;
    return 2 * (changes + 1) <= (table->rows < MAX_ROWS ? table->rows : MAX_ROWS);
}

static int rows_a_page(const report_pivot *table) {
    const int pages = (table->rows + MAX_ROWS - 1) / MAX_ROWS;
    return (table->rows + pages - 1) / pages;
}

static void print_rows(FILE *out, const report_pivot *table, report_entries widest, int first) {
    fputs("\\def\\twinbenchrows{\\toprule\n", out);
    print_groups(out, table);
    for (int i = 0; i < widest.count; i++)
        fprintf(out, "%s%s", i > 0 ? " & " : "", report_as_latex(table->columns.items[i].heading));
    fputs(" \\\\\n\\midrule\n", out);
    for (int row = first; row < first + rows_a_page(table) && row < table->rows; row++) {
        fputs(row > first && starts_block(table, row) ? "\\addlinespace\n" : "", out);
        for (int i = 0; i < widest.count; i++) {
            fputs(i > 0 ? " & " : "", out);
            put_entry(out, table->columns.items[i].entries.items[row], widest.items[i]);
        }
        fputs(" \\\\\n", out);
    }
    fputs("\\bottomrule}\n", out);
}

// The rows are set once to be measured. Bold that is not extended keeps the digits' widths.
static void print_tabular(FILE *out, const char *alignments, report_length width) {
    fprintf(
        out,
        "\\def\\bfdefault{b}\\setlength{\\tabcolsep}{%dpt}%%\n"
        "\\sbox0{\\begin{tabular}{@{}%s@{}}\\twinbenchrows\\end{tabular}}%%\n"
        "\\ifdim\\wd0>\\twinbenchwidth\\relax\\resizebox{\\twinbenchwidth}{!}{\\usebox0}\\else\n",
        width.millimetres > 0 ? 3 : 6, alignments);
    if (width.millimetres > 0)
        fprintf(out,
                "\\begin{tabular*}{\\twinbenchwidth}{@{\\extracolsep{\\fill}}%s@{}}\\twinbenchrows"
                "\\end{tabular*}\\fi\n",
                alignments);
    else
        fputs("\\usebox0\\fi\n", out);
}

// LaTeX holds only a few floats at once, so a long table's pages are set as they come.
void report_print_latex_table(FILE *out, const report_pivot *table, const report_table_look *look) {
    const char *kind = float_of("table", look->width);
    char *alignments = tb_alloc(table->columns.count + 1, 1);
    report_entries widest = {0};
    TB_EACH (column, table->columns) {
        const report_entry entry = widest_of(column.entries);
        alignments[widest.count] =
            entry.whole || *column.group || strcmp(column.heading, "interval") == 0 ? 'r' : 'l';
        TB_PUSH(&widest, entry);
    }
    for (int first = 0; first < table->rows; first += rows_a_page(table)) {
        fputs(first > 0 ? "\\clearpage\\addtocounter{table}{-1}\n" : "", out);
        fprintf(out, "\\begin{%s}[!htbp]\n\\centering\n", kind);
        if (first > 0)
            fputs("\\caption{Continued.}\n", out);
        else
            fprintf(out, "\\caption{%s}\n\\label{%s}\n", report_as_latex(look->caption),
                    look->label);
        fputs("\\smallskip\\small\n", out);
        define_width(out, look->width);
        print_rows(out, table, widest, first);
        print_tabular(out, alignments, look->width);
        if (first + rows_a_page(table) >= table->rows)
            report_print_latex_notes(out, table->notes);
        fprintf(out, "\\end{%s}%%\n", kind);
    }
}
