// A history as a table of its steps, and as JSON.
#include <math.h>

#include "harness/report/grid.h"
#include "harness/report/labels.h"
#include "harness/report/trends.h"
#include "harness/report/verdicts.h"

// The case's last run before this one: the change came in between.
static int run_before(const compare_trend *trend, int run) {
    int before = 0;
    TB_EACH (point, trend->points)
        before = point.run < run ? point.run : before;
    return before;
}

void report_steps(FILE *out, const compare_history *history, bool markdown) {
    const compare_run *runs = history->archive.runs.items;
    const tb_options label_axes = report_label_axes(compare_subjects_of(history));
    report_grid grid = {0}, *by_run = tb_alloc(history->archive.runs.count, sizeof *by_run);
    TB_EACH_AT (trend, history->trends)
        TB_EACH (step, trend->steps)
            TB_PUSH(&by_run[step.run],
                    TB_TEXTS_OF(runs[step.run].label, runs[run_before(trend, step.run)].label,
                                runs[step.run].record->date,
                                report_label(label_axes, trend->subject),
                                compare_kind_name(step.finding.kind), step.finding.text));
    TB_PUSH(&grid, TB_TEXTS_OF("at", "after", "date", "case", "step", "change"));
    for (int run = 0; run < history->archive.runs.count; run++)
        TB_EXTEND(&grid, by_run[run]);
    if (grid.count > 1) {
        report_print_grid(out, grid, markdown);
        fputc('\n', out);
    }
    fprintf(out, "runs: %d, cases: %d, steps: %d\n", history->archive.runs.count,
            history->trends.count, grid.count - 1);
}

static tb_value point_json(const compare_point *point) {
    const tb_value json = TB_OBJECT({"run", tb_integer_value(point->run)},
                                    {"status", tb_text_value(results_status_name(point->status))},
                                    {"error", tb_finite_value(point->error)},
                                    {"seconds", tb_finite_value(point->seconds.median)},
                                    {"low", tb_finite_value(point->seconds.low)},
                                    {"high", tb_finite_value(point->seconds.high)});
    if (point->centre.kept > 0) {
        tb_put(json.named, "spread", tb_real_value(sqrt(point->centre.variance)));
        tb_put(json.named, "kept_rounds", tb_integer_value(point->centre.kept));
    }
    return json;
}

static tb_value trend_json(const compare_trend *trend) {
    tb_value_list points = {0}, steps = {0};
    TB_EACH_AT (point, trend->points)
        TB_PUSH(&points, point_json(point));
    TB_EACH (step, trend->steps)
        TB_PUSH(&steps, TB_OBJECT({"run", tb_integer_value(step.run)},
                                  {"kind", tb_text_value(compare_kind_name(step.finding.kind))},
                                  {"text", tb_text_value(step.finding.text)}));
    return report_case_json(trend->subject, TB_OBJECT({"points", tb_list_value(points)},
                                                      {"steps", tb_list_value(steps)},
                                                      {"chart", tb_text_value(trend->chart)}));
}

void report_history_json(FILE *out, const compare_history *history) {
    tb_value_list runs = {0}, cases = {0};
    TB_EACH (run, history->archive.runs)
        TB_PUSH(&runs,
                TB_OBJECT({"name", tb_text_value(run.path)}, {"label", tb_text_value(run.label)},
                          {"date", tb_text_value(run.record->date)},
                          {"warnings", tb_texts_value(run.warnings)}));
    TB_EACH_AT (trend, history->trends)
        TB_PUSH(&cases, trend_json(trend));
    report_print_json(out,
                      TB_OBJECT({"runs", tb_list_value(runs)}, {"cases", tb_list_value(cases)}));
}
