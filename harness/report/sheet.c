#include "harness/report/sheet.h"

#include "core/base/json.h"
#include "harness/report/cells.h"
#include "harness/report/labels.h"
#include "harness/report/markup.h"
#include "harness/results/axes.h"
#include "harness/results/checks.h"

static tb_texts usual_columns(results_cases cases, const char *headline, bool brief) {
    tb_texts wanted = results_varying_axes(cases), columns = {0};
    tb_add_texts(&wanted, TB_TEXTS_OF("impl", "seconds", "device_seconds", "gflops",
                                      "gbytes_per_second", "roofline", "speedup"));
    tb_add_texts(&wanted, brief ? TB_TEXTS_OF("iterations", "error")
                                : TB_TEXTS_OF("transfer_seconds", "joules", "error", "tolerance"));
    if (!brief || results_count(cases, RESULTS_PASSED) < cases.count)
        tb_add_text(&wanted, "status");
    tb_add_texts(&wanted, tb_split(brief ? "" : headline, ","));
    TB_EACH (column, wanted)
        if (results_any_has(cases, column))
            TB_PUSH(&columns, column);
    return columns;
}

static report_grid grid_of(const results_set *set, results_cases cases, tb_texts columns) {
    report_grid grid = {0};
    tb_texts headings = {0};
    TB_EACH (column, columns) {
        const results_metric *metric = results_metric_named(column);
        TB_PUSH(&headings, metric && metric->unit == RESULTS_FACTOR
                               ? tb_sprintf("vs %s", set->baseline)
                               : report_heading(column));
    }
    TB_PUSH(&grid, headings);
    TB_EACH (c, cases) {
        tb_texts cells = {0};
        TB_EACH (column, columns)
            TB_PUSH(&cells, report_cell(c, column));
        TB_PUSH(&grid, cells);
    }
    return grid;
}

static tb_texts notes_on_checks(results_cases cases, tb_texts columns) {
    tb_texts notes = {0};
    TB_EACH (column, columns) {
        const tb_texts checks = results_checks_in(cases, column);
        const bool is_told = strcmp(column, "tolerance") == 0 && tb_contains(columns, "error");
        if (checks.count > 0 && !is_told)
            TB_PUSH(&notes, tb_sprintf("The %s is that of the check '%s'.", report_heading(column),
                                       tb_join(checks, "' or '")));
    }
    return notes;
}

// What a case was asked to print, a line for each name.
static void add_printed(const results_case *c, int row, tb_texts *footnotes) {
    const tb_value printed = tb_get(c->answer, "printed");
    if (printed.kind != TB_VALUE_NAMED)
        return;
    TB_EACH (line, printed.named->members)
        TB_PUSH(footnotes,
                tb_sprintf("Row %d prints %s: %s", row, line.name, tb_show_value(line.value)));
    const double more =
        tb_number(tb_get(c->answer, "printed_states")) - printed.named->members.count;
    if (more > 0)
        TB_PUSH(footnotes, tb_sprintf("Row %d has %.0f more, which are not shown.", row, more));
}

static tb_texts footnotes_of(results_cases cases, tb_texts columns) {
    bool doubted = false, crowded = false, cached = false, sampled = false, varied = false;
    double throttled = 0;
    TB_EACH (c, cases) {
        doubted |= c->status == RESULTS_UNCONFIRMED && results_is_timed(c);
        crowded |= report_was_crowded(c);
        cached |= c->fits_in_cache == RESULTS_YES;
        sampled |= c->is_sampled;
        varied |= c->bit_for_bit == RESULTS_NO && results_has_answer(c);
        throttled += c->throttled_samples > 0 ? c->throttled_samples : 0;
    }
    tb_texts footnotes = notes_on_checks(cases, columns);
    if (doubted)
        TB_PUSH(&footnotes, "? The time is that of an answer which nothing confirmed.");
    if (crowded)
        TB_PUSH(&footnotes, REPORT_CROWDED_NOTE);
    if (cached && tb_contains(columns, "roofline"))
        TB_PUSH(&footnotes, "* The data fits in the last-level cache, so the share may pass 100%.");
    if (sampled)
        TB_PUSH(&footnotes, "Some outputs were checked on a sample; see --oracle-seconds.");
    if (varied)
        TB_PUSH(&footnotes, "Some outputs differ from run to run, within their tolerance.");
    if (throttled > 0)
        TB_PUSH(&footnotes, tb_sprintf("The GPU was throttled in %.0f samples.", throttled));
    for (int i = 0; i < cases.count; i++)
        add_printed(cases.items[i], i + 1, &footnotes);
    return footnotes;
}

static bool was_tried(const results_case *c) {
    return c->status != RESULTS_SKIPPED;
}

// Across the columns, the usual table has only times, or failing those errors.
static tb_texts columns_across(results_cases cases, tb_texts chosen) {
    if (chosen.count > 0)
        return chosen;
    tb_texts columns = {0};
    TB_PUSH(&columns, results_any_has(cases, "seconds") ? "seconds" : "error");
    return columns;
}

report_sheets report_sheets_of(const results_set *set, const report_request *request, bool brief) {
    const tb_texts chosen = request->columns;
    const results_groups groups = results_by_benchmark(set->cases);
    report_sheets sheets = {0};
    TB_EACH (group, groups) {
        const results_benchmark about = results_describe(set, group.items[0]->benchmark);
        const results_cases cases = results_keep(group, was_tried);
        tb_texts columns = chosen.count > 0 ? chosen : usual_columns(cases, about.headline, brief);
        if (results_count(cases, RESULTS_UNCONFIRMED) > 0)
            tb_add_text(&columns, "status");
        const tb_texts shown = request->table.across ? columns_across(cases, chosen) : columns;
        TB_PUSH(&sheets,
                {about.name, about.one_run, report_settings_but(cases, "run,impl"), columns, cases,
                 grid_of(set, cases, columns), footnotes_of(cases, shown), report_notes_on(group)});
    }
    return sheets;
}

void report_add_usual_names(const results_set *set, results_cases cases, report_names *names) {
    const char *unit = results_describe(set, cases.items[0]->benchmark).size_unit;
    if (!report_given_name(names, "size") && *unit && results_by_benchmark(cases).count == 1)
        tb_set_option(&names->columns, "size", TB_TEXTS_OF(report_literal(unit)));
    if (!report_given_name(names, "speedup"))
        tb_set_option(&names->columns, "speedup",
                      TB_TEXTS_OF(tb_sprintf("speed-up over %s", report_literal(set->baseline))));
}

static bool is_label(results_cases cases, const char *column) {
    return results_metric_named(column) ? strcmp(column, "size") == 0
                                        : results_axis_values(cases, column).count > 0;
}

tb_status report_pivot_of(const results_set *set, const report_sheet *sheet,
                          const report_request *request, report_pivot *pivot) {
    const results_cases cases = sheet->cases;
    report_pivot_request wanted = {request->table, sheet->columns, .names = request->names};
    if (request->table.across)
        wanted.columns = columns_across(cases, request->columns);
    TB_EACH (column, wanted.columns)
        if (is_label(cases, column))
            TB_PUSH(&wanted.labels, column);
    wanted.problem_axes = tb_split(results_describe(set, sheet->benchmark).problem_axes, ",");
    TB_PUSH(&wanted.problem_axes, "size");
    wanted.contest = wanted.problem_axes;
    if (request->table.across && !results_any_has(cases, tb_before(request->table.across, ",")))
        wanted.look.across = NULL;
    wanted.completes = request->table.across;
    report_add_usual_names(set, cases, &wanted.names);
    return report_make_pivot(&wanted, cases, pivot);
}
