// A comparison for people.
#include <math.h>
#include <string.h>

#include "core/base/json.h"
#include "harness/report/grid.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"
#include "harness/report/verdicts.h"
#include "harness/results/axes.h"

// With these, Markdown stays under the 65,536 characters that GitHub allows a comment.
enum { MAX_ROWS = 150, MAX_LABEL_LENGTH = 120, MAX_REMARK_LENGTH = 160 };

static const char *show_time(double seconds) {
    return isnan(seconds) ? "" : tb_sprintf("%s", tb_show_seconds(seconds).text);
}

// These two add to the first cells of a row.
static tb_texts with_headings(tb_texts cells) {
    TB_EXTEND(&cells,
              TB_TEXTS_OF("old", "new", "ratio", "95% interval", "rounds", "verdict", "remarks"));
    return cells;
}

static tb_texts with_figures(tb_texts cells, const compare_entry *entry) {
    TB_PUSH(&cells, show_time(entry->seconds[COMPARE_OLD]));
    TB_PUSH(&cells, show_time(entry->seconds[COMPARE_NEW]));
    TB_PUSH(&cells, isnan(entry->ratio) ? "" : tb_sprintf("%.3f", entry->ratio));
    TB_PUSH(&cells, isnan(entry->low) ? "" : tb_sprintf("%.3f to %.3f", entry->low, entry->high));
    TB_PUSH(&cells, entry->rounds > 0 ? tb_sprintf("%d", entry->rounds) : "");
    TB_PUSH(&cells, report_verdict_name(entry->verdict));
    TB_PUSH(&cells, report_shorten(report_remarks(entry), MAX_REMARK_LENGTH));
    return cells;
}

static const char *describe_side(const compare_comparison *c, int side) {
    const results_run *run = c->sides[side].runs.items;
    return tb_sprintf("%s: %s, commit %s, on %s, %s", side == COMPARE_OLD ? "old" : "new",
                      c->sides[side].name, run->commit, report_machine(run), run->date);
}

static const char *describe_counts(const compare_comparison *c) {
    return tb_sprintf("At a threshold of %g%%: %s", 100 * c->rules.threshold,
                      report_verdict_counts(c));
}

// Cases that neither side ran are only counted.
typedef struct {
    compare_entries all, regressed, notable, unremarkable;
} sorted_entries;

static sorted_entries sort_entries(const compare_comparison *c) {
    sorted_entries sorted = {0};
    TB_EACH (entry, c->entries) {
        const bool is_ok = entry.outcome == OUTCOME_OK;
        if (is_ok && entry.verdict == COMPARE_SKIPPED)
            continue;
        TB_PUSH(&sorted.all, entry);
        if (entry.outcome == OUTCOME_REGRESSION)
            TB_PUSH(&sorted.regressed, entry);
        else if (is_ok && (entry.verdict == COMPARE_SAME || entry.verdict == COMPARE_UNTIMED))
            TB_PUSH(&sorted.unremarkable, entry);
        else
            TB_PUSH(&sorted.notable, entry);
    }
    return sorted;
}

static void print_benchmark(FILE *out, results_cases cases, compare_entries all) {
    const tb_texts settings = report_wrap(report_settings_but(cases, "run,impl"), 120);
    tb_texts axes = results_varying_axes(cases);
    report_grid grid = {0};
    TB_PUSH(&axes, "impl");
    TB_PUSH(&grid, with_headings(axes));
    TB_EACH_AT (entry, all) {
        if (strcmp(entry->subject->benchmark, cases.items[0]->benchmark) != 0)
            continue;
        tb_texts cells = {0};
        TB_EACH (axis, axes)
            TB_PUSH(&cells, tb_show_value(results_axis(entry->subject, axis)));
        TB_PUSH(&grid, with_figures(cells, entry));
    }
    report_put_line(out, report_put_plain, "\n", cases.items[0]->benchmark);
    TB_EACH (line, settings)
        report_put_line(out, report_put_plain, "", line);
    fputc('\n', out);
    report_print_grid(out, grid, false);
}

tb_status report_verdicts_table(FILE *out, const void *comparison) {
    const sorted_entries sorted = sort_entries(comparison);
    const results_groups groups = results_by_benchmark(report_subjects_of(sorted.all));
    const tb_options label_axes = report_label_axes(report_subjects_of(sorted.all));
    report_put_line(out, report_put_plain, "", describe_side(comparison, COMPARE_OLD));
    report_put_line(out, report_put_plain, "", describe_side(comparison, COMPARE_NEW));
    TB_EACH (group, groups)
        print_benchmark(out, group, sorted.all);
    fputs(sorted.regressed.count > 0 ? "\nRegressions:\n" : "", out);
    TB_EACH_AT (entry, sorted.regressed)
        report_put_line(
            out, report_put_plain, "  ",
            tb_sprintf("%s: %s", report_label(label_axes, entry->subject), report_remarks(entry)));
    report_put_line(out, report_put_plain, "\n", describe_counts(comparison));
    report_put_line(out, report_put_plain, "", report_result(comparison));
    return TB_OK;
}

// Takes its rows from `*room`.
static void print_markdown_rows(FILE *out, compare_entries entries, tb_options label_axes,
                                int *room) {
    const int shown = entries.count < *room ? entries.count : *room;
    report_grid grid = {0};
    TB_PUSH(&grid, with_headings(TB_TEXTS_OF("case")));
    for (int i = 0; i < shown; i++) {
        const char *label = report_label(label_axes, entries.items[i].subject);
        TB_PUSH(&grid, with_figures(TB_TEXTS_OF(report_shorten(label, MAX_LABEL_LENGTH)),
                                    &entries.items[i]));
    }
    if (shown > 0) {
        fputc('\n', out);
        report_print_grid(out, grid, true);
    }
    if (shown < entries.count)
        fprintf(out, "\n%d more are left out here; the other formats have them all.\n",
                entries.count - shown);
    *room -= shown;
}

tb_status report_verdicts_markdown(FILE *out, const void *comparison) {
    const compare_comparison *c = comparison;
    sorted_entries sorted = sort_entries(c);
    const tb_options label_axes = report_label_axes(report_subjects_of(sorted.all));
    int room = MAX_ROWS;
    report_put_line(out, report_put_markdown, "### ", report_result(c));
    report_put_line(out, report_put_markdown, "\n", describe_counts(c));
    report_put_line(out, report_put_markdown, "\n- ", describe_side(c, COMPARE_OLD));
    report_put_line(out, report_put_markdown, "- ", describe_side(c, COMPARE_NEW));
    TB_EACH (warning, c->warnings)
        report_put_line(out, report_put_markdown, "- **Warning:** ", warning);
    TB_EXTEND(&sorted.regressed, sorted.notable);
    print_markdown_rows(out, sorted.regressed, label_axes, &room);
    if (sorted.unremarkable.count > 0) {
        fprintf(out, "\n<details><summary>Cases with no change found: %d</summary>\n",
                sorted.unremarkable.count);
        print_markdown_rows(out, sorted.unremarkable, label_axes, &room);
        fputs("\n</details>\n", out);
    }
    return TB_OK;
}
