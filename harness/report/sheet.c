#include "harness/report/sheet.h"

#include <stdlib.h>
#include <string.h>

#include "harness/report/columns.h"
#include "harness/report/grid.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"
#include "harness/results/axes.h"

static json_t *usual_columns(const results_set *set, const report_sheet *sheet, json_t *axes,
                             bool brief) {
    json_t *columns = report_varying_axes(axes);
    const bool all_passed =
        results_count(sheet->cases, "pass") == (int)json_array_size(sheet->cases);
    report_add_names(columns, "impl,seconds,gflops,gbytes_per_second,roofline,speedup");
    if (brief) {
        report_add_names(columns, all_passed ? "iterations,error" : "iterations,error,status");
    } else {
        report_add_names(columns, "transfer_seconds,joules,error,tolerance,status");
        report_add_names(columns, results_describe(set, sheet->benchmark, "headline"));
    }
    for (size_t i = json_array_size(columns); i-- > 0;)
        if (!report_any_has(sheet->cases, json_string_value(json_array_get(columns, i))))
            json_array_remove(columns, i);
    return columns;
}

// With no case, the headings.
static json_t *cells_of(const results_set *set, const json_t *row, const json_t *columns) {
    json_t *cells = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *name = json_string_value(json_array_get(columns, i));
        const report_metric *metric = report_metric_named(name);
        report_add_cell(cells, row ? report_cell(row, name)
                               : metric && metric->style == REPORT_FACTOR
                                   ? tb_format("vs %s", set->baseline)
                                   : tb_copy(metric ? metric->heading : name));
    }
    return cells;
}

static json_t *footnotes_of(const json_t *cases) {
    bool cached = false, sampled = false, doubted = false, varied = false;
    double throttled = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *row = json_array_get(cases, i);
        cached |= json_is_true(json_object_get(row, "fits_in_cache"));
        sampled |= strstr(tb_json_text_at(row, "checked_against"), "sample") != NULL;
        doubted |= results_is_unconfirmed(row) && json_object_get(row, "seconds");
        varied |= json_is_false(json_object_get(row, "bit_for_bit")) && results_has_answer(row);
        throttled += json_number_value(json_object_get(row, "throttled_samples"));
    }
    json_t *footnotes = json_array();
    if (doubted)
        report_add_cell(footnotes,
                        tb_copy("? The time is that of an answer which nothing confirmed."));
    if (cached)
        report_add_cell(
            footnotes,
            tb_copy("* The data fits in the last-level cache, so the share may pass 100%."));
    if (sampled)
        report_add_cell(footnotes,
                        tb_copy("Some outputs were checked on a sample; see --oracle-seconds."));
    if (varied)
        report_add_cell(footnotes,
                        tb_copy("Some outputs differ from run to run, within their tolerance."));
    if (throttled > 0)
        report_add_cell(footnotes, tb_format("The GPU was throttled in %.0f samples.", throttled));
    return footnotes;
}

report_sheet report_sheet_of(const results_set *set, const char *benchmark, const json_t *cases,
                             const json_t *chosen, bool brief) {
    report_sheet sheet = {.benchmark = benchmark,
                          .one_run = results_describe(set, benchmark, "one_run"),
                          .cases = json_array(),
                          .grid = json_array(),
                          .notes = report_notes(set, cases)};
    json_t *row = NULL;
    size_t i = 0;
    json_array_foreach (cases, i, row) {
        if (!tb_json_is(row, "status", "skipped"))
            json_array_append(sheet.cases, row);
    }
    json_t *axes = results_axis_values(sheet.cases);
    sheet.settings = report_fixed_settings(axes, "run,impl");
    sheet.columns =
        json_array_size(chosen) ? json_deep_copy(chosen) : usual_columns(set, &sheet, axes, brief);
    if (results_count(sheet.cases, "unconfirmed") > 0)
        report_add_names(sheet.columns, "status");
    sheet.footnotes = footnotes_of(sheet.cases);
    json_array_append_new(sheet.grid, cells_of(set, NULL, sheet.columns));
    json_array_foreach (sheet.cases, i, row)
        json_array_append_new(sheet.grid, cells_of(set, row, sheet.columns));
    json_decref(axes);
    return sheet;
}

void report_sheet_release(report_sheet *sheet) {
    json_t *const parts[] = {sheet->columns, sheet->cases, sheet->grid, sheet->footnotes,
                             sheet->notes};
    for (int i = 0; i < TB_COUNT(parts); i++)
        json_decref(parts[i]);
    free(sheet->settings);
}
