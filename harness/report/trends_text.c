// A history as a table of its steps, as CSV and as JSON.
#include <math.h>

#include "harness/report/formats.h"
#include "harness/report/grid.h"
#include "harness/report/labels.h"
#include "harness/report/trends.h"
#include "harness/report/verdicts.h"
#include "harness/results/axes.h"

// The case's last run before this one: the change came in between.
static int run_before(const compare_trend *trend, int run) {
    int before = 0;
    TB_EACH (point, trend->points)
        before = point.run < run ? point.run : before;
    return before;
}

const char *report_step_name(const compare_change *step) {
    return step->evidence.is_undecided ? "undecided" : compare_kind_name(step->finding.kind);
}

report_steps report_steps_of(const compare_history *history) {
    const compare_run *runs = history->archive.runs.items;
    const tb_options label_axes = report_label_axes(compare_subjects_of(history));
    report_steps all = {0}, *by_run = tb_alloc(history->archive.runs.count, sizeof *by_run);
    TB_EACH_AT (trend, history->trends)
        TB_EACH_AT (step, trend->steps)
            TB_PUSH(
                &by_run[step->run],
                {step, TB_TEXTS_OF(runs[step->run].label, runs[run_before(trend, step->run)].label,
                                   runs[step->run].record->date,
                                   report_label(label_axes, trend->subject), report_step_name(step),
                                   step->finding.text, step->is_new ? "new" : "")});
    for (int run = 0; run < history->archive.runs.count; run++)
        TB_EXTEND(&all, by_run[run]);
    return all;
}

const char *report_history_tally(const compare_history *history) {
    int counts[2] = {0};
    TB_EACH_AT (trend, history->trends)
        TB_EACH_AT (step, trend->steps)
            counts[step->evidence.is_undecided]++;
    return tb_sprintf("runs: %d, cases: %d, steps: %d%s", history->archive.runs.count,
                      history->trends.count, counts[0],
                      counts[1] > 0 ? tb_sprintf(", undecided: %d", counts[1]) : "");
}

static tb_status print_steps(FILE *out, const compare_history *history, bool markdown) {
    const report_steps steps = report_steps_of(history);
    report_grid grid = {0};
    TB_PUSH(&grid, TB_TEXTS_OF(REPORT_STEP_HEADINGS));
    TB_EACH (step, steps)
        TB_PUSH(&grid, step.cells);
    if (grid.count > 1) {
        report_print_grid(out, grid, markdown);
        fputc('\n', out);
    }
    fprintf(out, "%s\n", report_history_tally(history));
    return TB_OK;
}

tb_status report_history_table(FILE *out, const void *history) {
    return print_steps(out, history, false);
}

tb_status report_history_markdown(FILE *out, const void *history) {
    return print_steps(out, history, true);
}

// The columns of a point that are not its case's. Its run may have several steps.
static tb_value point_columns(const compare_history *history, const compare_trend *trend,
                              const compare_point *point) {
    const compare_run *run = &history->archive.runs.items[point->run];
    tb_texts names = {0}, texts = {0};
    compare_step evidence = {0};
    bool is_new = false;
    TB_EACH_AT (step, trend->steps)
        if (step->run == point->run) {
            TB_PUSH(&names, report_step_name(step));
            TB_PUSH(&texts, step->finding.text);
            evidence = step->evidence.at > 0 ? step->evidence : evidence;
            is_new |= step->is_new;
        }
    return TB_OBJECT({"run", tb_text_value(run->path)}, {"label", tb_text_value(run->label)},
                     {"status", tb_text_value(results_status_name(point->status))},
                     {"seconds", tb_finite_value(point->seconds.median)},
                     {"seconds_low", tb_finite_value(point->seconds.low)},
                     {"seconds_high", tb_finite_value(point->seconds.high)},
                     {"error", tb_finite_value(point->error)},
                     {"check", tb_text_value(trend->check)},
                     {"step", tb_text_value(tb_join(names, " "))},
                     {"change", tb_text_value(tb_join(texts, "; "))},
                     {"ratio", tb_finite_value(evidence.at > 0 ? evidence.ratio : NAN)},
                     {"new", names.count > 0 ? tb_boolean_value(is_new) : (tb_value){0}});
}

tb_status report_history_csv(FILE *out, const void *subject) {
    const compare_history *history = subject;
    tb_texts columns = TB_TEXTS_OF("run", "label");
    TB_EACH (run, history->archive.runs)
        tb_add_texts(&columns, results_run_columns(run.record));
    tb_add_texts(&columns, TB_TEXTS_OF("benchmark", "impl", "device"));
    tb_add_texts(&columns, results_axis_names(compare_subjects_of(history)));
    tb_add_texts(&columns, TB_TEXTS_OF("status", "seconds", "seconds_low", "seconds_high", "error",
                                       "check", "step", "change", "ratio", "new"));
    report_print_csv_line(out, tb_texts_value(columns));
    TB_EACH_AT (trend, history->trends) {
        tb_arena arena = {0}, *outer = tb_use_arena(&arena);
        TB_EACH_AT (point, trend->points) {
            results_case c = *trend->subject;
            c.run = history->archive.runs.items[point->run].record;
            report_print_csv_row(out, columns, &c, point_columns(history, trend, point));
        }
        tb_use_arena(outer);
        tb_arena_release(&arena);
    }
    return TB_OK;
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

static tb_value step_json(const compare_change *step) {
    const tb_value json = TB_OBJECT({"run", tb_integer_value(step->run)},
                                    {"kind", tb_text_value(compare_kind_name(step->finding.kind))},
                                    {"text", tb_text_value(step->finding.text)},
                                    {"new", tb_boolean_value(step->is_new)});
    if (step->evidence.at > 0) {
        tb_put(json.named, "ratio", tb_finite_value(step->evidence.ratio));
        tb_put(json.named, "runs_before", tb_integer_value(step->evidence.before));
        tb_put(json.named, "runs_after", tb_integer_value(step->evidence.after));
    }
    return json;
}

static tb_value trend_json(const compare_trend *trend) {
    tb_value_list points = {0}, steps = {0}, undecided = {0};
    TB_EACH_AT (point, trend->points)
        TB_PUSH(&points, point_json(point));
    TB_EACH_AT (step, trend->steps)
        TB_PUSH(step->evidence.is_undecided ? &undecided : &steps, step_json(step));
    return report_case_json(trend->subject, TB_OBJECT({"points", tb_list_value(points)},
                                                      {"steps", tb_list_value(steps)},
                                                      {"undecided", tb_list_value(undecided)},
                                                      {"chart", tb_text_value(trend->chart)}));
}

tb_status report_history_json(FILE *out, const void *subject) {
    const compare_history *history = subject;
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
    return TB_OK;
}
