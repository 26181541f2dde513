#include "harness/report/sheet.h"

#include "harness/report/cells.h"
#include "harness/report/labels.h"
#include "harness/results/axes.h"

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

static tb_texts footnotes_of(results_cases cases) {
    bool doubted = false, cached = false, sampled = false, varied = false;
    double throttled = 0;
    TB_EACH (c, cases) {
        doubted |= c->status == RESULTS_UNCONFIRMED && results_is_timed(c);
        cached |= c->fits_in_cache == RESULTS_YES;
        sampled |= c->is_sampled;
        varied |= c->bit_for_bit == RESULTS_NO && results_has_answer(c);
        throttled += c->throttled_samples > 0 ? c->throttled_samples : 0;
    }
    tb_texts footnotes = {0};
    if (doubted)
        TB_PUSH(&footnotes, "? The time is that of an answer which nothing confirmed.");
    if (cached)
        TB_PUSH(&footnotes, "* The data fits in the last-level cache, so the share may pass 100%.");
    if (sampled)
        TB_PUSH(&footnotes, "Some outputs were checked on a sample; see --oracle-seconds.");
    if (varied)
        TB_PUSH(&footnotes, "Some outputs differ from run to run, within their tolerance.");
    if (throttled > 0)
        TB_PUSH(&footnotes, tb_sprintf("The GPU was throttled in %.0f samples.", throttled));
    return footnotes;
}

static bool was_tried(const results_case *c) {
    return c->status != RESULTS_SKIPPED;
}

report_sheets report_sheets_of(const results_set *set, tb_texts chosen, bool brief) {
    const results_groups groups = results_by_benchmark(set->cases);
    report_sheets sheets = {0};
    TB_EACH (group, groups) {
        const results_benchmark about = results_describe(set, group.items[0]->benchmark);
        const results_cases cases = results_keep(group, was_tried);
        tb_texts columns = chosen.count > 0 ? chosen : usual_columns(cases, about.headline, brief);
        if (results_count(cases, RESULTS_UNCONFIRMED) > 0)
            tb_add_text(&columns, "status");
        TB_PUSH(&sheets,
                {about.name, about.one_run, report_settings_but(cases, "run,impl"), columns, cases,
                 grid_of(set, cases, columns), footnotes_of(cases), report_notes_on(group)});
    }
    return sheets;
}
