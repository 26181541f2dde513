// The format "latex": a table for each benchmark.
#include "core/base/text.h"
#include "harness/report/formats.h"
#include "harness/report/latex.h"
#include "harness/report/markup.h"
#include "harness/report/picture.h"
#include "harness/report/sheet.h"

static tb_status print_sheet(FILE *out, const results_set *set, const report_sheet *sheet,
                             const report_request *request, bool is_alone) {
    const char *name = report_file_name(sheet->benchmark);
    report_table_look look = request->table;
    report_pivot table = {0};
    tb_texts comments = TB_TEXTS_OF(
        *sheet->settings ? tb_sprintf("Settings of %s: %s.", sheet->benchmark, sheet->settings)
                         : "",
        tb_sprintf("Measured on %s.", report_machines(set)));
    TB_EXTEND(&comments, sheet->footnotes);
    if (sheet->cases.count > 0)
        TB_TRY(report_pivot_of(set, sheet, request, &table));
    TB_EACH (note, sheet->notes)
        TB_PUSH(note.command || sheet->cases.count == 0 ? &table.notes : &comments,
                sheet->cases.count > 0 ? note.text
                                       : tb_sprintf("%s: %s", sheet->benchmark, note.text));
    if (!look.caption)
        look.caption =
            report_literal(tb_sprintf("%s. One run is %s.", sheet->benchmark, sheet->one_run));
    if (!look.label || !is_alone)
        look.label =
            look.label ? tb_sprintf("%s-%s", look.label, name) : tb_sprintf("tab:%s", name);
    report_print_latex_comments(out, comments);
    if (sheet->cases.count > 0)
        report_print_latex_table(out, &table, &look);
    else
        report_print_latex_notes(out, table.notes);
    return TB_OK;
}

tb_status report_latex(FILE *out, const results_set *set, const report_request *request) {
    const report_sheets sheets = report_sheets_of(set, request, true);
    report_begin_latex(out);
    TB_EACH_AT (sheet, sheets)
        TB_TRY(print_sheet(out, set, sheet, request, sheets.count == 1));
    report_end_latex(out);
    return TB_OK;
}
