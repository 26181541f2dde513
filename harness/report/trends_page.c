// A history as one HTML page.
#include <math.h>

#include "harness/report/labels.h"
#include "harness/report/markup.h"
#include "harness/report/notes.h"
#include "harness/report/page.h"
#include "harness/report/trends.h"

static void print_header(FILE *out, const compare_history *history, report_steps steps) {
    int proven = 0, losses = 0;
    TB_EACH (step, steps) {
        const bool is_proven = !step.change->evidence.is_undecided;
        proven += is_proven;
        losses += is_proven && step.change->is_new && compare_is_loss(step.change);
    }
    const char *verdict = proven > 0 ? report_plural(proven, "step", "steps") : "No step";
    report_begin_page(
        out, losses > 0 ? tb_sprintf("%s, %d new and for the worse", verdict, losses) : verdict,
        losses == 0, report_history_tally(history));
    TB_EACH (fault, history->archive.faults)
        report_put_between(out, "<p>Left out: ", fault, "</p>\n");
    fputs("</header>\n", out);
}

// The latest first.
static void print_steps(FILE *out, report_steps steps, bool are_undecided) {
    report_page_rows rows = {0};
    for (int i = steps.count - 1; i >= 0; i--) {
        const compare_change *change = steps.items[i].change;
        const compare_step *evidence = &change->evidence;
        tb_texts cells = steps.items[i].cells;
        TB_PUSH(&cells,
                evidence->at > 0 ? tb_sprintf("%d and %d", evidence->before, evidence->after) : "");
        if (evidence->is_undecided == are_undecided)
            TB_PUSH(&rows, {cells, .is_bad = !are_undecided && compare_is_loss(change)});
    }
    if (rows.count == 0)
        return;
    fputs(are_undecided ? "<h2>Undecided</h2>\n" : "<h2>Steps</h2>\n", out);
    report_print_page_table(out, TB_TEXTS_OF(REPORT_STEP_HEADINGS, "runs on each side"), rows);
}

static void print_charts(FILE *out, const compare_history *history, tb_options label_axes) {
    const char *heading = "<h2>Charts</h2>\n";
    TB_EACH_AT (trend, history->trends)
        if (trend->chart && strcmp(strrchr(trend->chart, '.'), ".svg") == 0) {
            fputs(heading, out);
            heading = "";
            report_print_illustration(
                out,
                &(report_illustration){report_literal(report_label(label_axes, trend->subject)),
                                       .path = trend->chart});
        }
}

static void add_time(report_page_row *row, double seconds) {
    TB_PUSH(&row->cells, isnan(seconds) ? "" : tb_sprintf("%s", tb_show_seconds(seconds).text));
    TB_PUSH(&row->numbers, seconds);
}

static void print_cases(FILE *out, const compare_history *history, tb_options label_axes) {
    report_page_rows rows = {0};
    TB_EACH_AT (trend, history->trends) {
        const compare_point *first = trend->points.items, *last = first + trend->points.count - 1;
        report_page_row row = {TB_TEXTS_OF(report_label(label_axes, trend->subject),
                                           tb_sprintf("%d", trend->points.count)),
                               .is_bad = last->status != RESULTS_PASSED};
        TB_PUSH(&row.numbers, NAN);
        TB_PUSH(&row.numbers, trend->points.count);
        add_time(&row, first->seconds.median);
        add_time(&row, last->seconds.median);
        TB_PUSH(&row.cells, results_status_name(last->status));
        TB_PUSH(&rows, row);
    }
    fputs("<h2>Cases</h2>\n", out);
    report_print_page_table(
        out, TB_TEXTS_OF("case", "runs", "first time", "last time", "last verdict"), rows);
}

static void print_runs(FILE *out, const compare_archive *archive) {
    report_page_rows rows = {0};
    TB_EACH (run, archive->runs)
        TB_PUSH(&rows,
                {.cells = TB_TEXTS_OF(run.record->date, run.label, report_machine(run.record),
                                      tb_join(run.warnings, "; "))});
    fputs("<h2>Runs</h2>\n", out);
    report_print_page_table(out, TB_TEXTS_OF("date", "label", "machine", "warnings"), rows);
}

tb_status report_history_html(FILE *out, const void *subject) {
    const compare_history *history = subject;
    const tb_options label_axes = report_label_axes(compare_subjects_of(history));
    const report_steps steps = report_steps_of(history);
    print_header(out, history, steps);
    print_steps(out, steps, false);
    print_steps(out, steps, true);
    print_charts(out, history, label_axes);
    print_cases(out, history, label_axes);
    print_runs(out, &history->archive);
    report_end_page(out);
    return TB_OK;
}
