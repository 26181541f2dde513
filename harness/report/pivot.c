#include "harness/report/pivot.h"

#include <math.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/report/cells.h"
#include "harness/report/layout.h"
#include "harness/report/markup.h"
#include "harness/report/units.h"
#include "harness/results/checks.h"

enum { MAX_ACROSS = 40, MAX_LETTERS = 200 };

typedef struct {
    const report_pivot_request *request;
    results_cases cases;
    tb_texts across;
    report_layout layout;
    results_cases cells;
    report_pivot *pivot;
    bool wants_interval;
} builder;

// Numbers that no author has named are aligned like any others.
static void add_label(builder *b, const char *column) {
    const report_names *names = &b->request->names;
    const report_levels levels = report_levels_of(b->layout.rows, column);
    const tb_texts texts = report_value_names(names, column, levels.values, MAX_LETTERS);
    report_column label = {"", report_short_name(names, column), .is_label = true};
    bool are_numbers = true;
    for (int i = 0; i < texts.count; i++)
        are_numbers &= !tb_is_present(levels.values.items[i]) ||
                       (tb_is_number(levels.values.items[i]) && !strchr(texts.items[i], '^') &&
                        !report_given_value_name(names, column, levels.values.items[i]));
    TB_EACH (c, b->layout.rows) {
        const tb_value value = results_column(c, column);
        const char *text = tb_is_present(value) ? texts.items[report_place_of(&levels, value)] : "";
        TB_PUSH(&label.entries, are_numbers ? report_entry_of(tb_before(text + (*text == '$'), "$"))
                                            : (report_entry){.text = text});
    }
    TB_PUSH(&b->pivot->columns, label);
}

static bool is_an_error(const builder *b, const char *column) {
    return results_unit_of(b->cases.items[0], column) == RESULTS_ERROR || strstr(column, "error") ||
           strstr(column, "residual");
}

// Answers and texts are as the terminal's table has them.
static report_entries set_plain(const builder *b, const char *column, tb_reals numbers) {
    report_entries entries = {0};
    bool has_powers = false;
    TB_EACH (c, b->cells) {
        TB_PUSH(&entries, report_entry_of(c ? report_cell(c, column) : ""));
        has_powers |=
            entries.items[entries.count - 1].whole && *entries.items[entries.count - 1].power;
    }
    const report_entries powers = has_powers ? report_set_powers(numbers, 3) : entries;
    for (int i = 0; i < entries.count; i++)
        entries.items[i] = powers.items[i].whole ? powers.items[i] : entries.items[i];
    return entries;
}

// 1 if less is better, -1 if more is, and 0 if neither.
static int sense_of(const builder *b, const results_case *sample, const char *column) {
    const results_metric *metric = results_metric_named(column);
    const results_unit unit = results_unit_of(sample, column);
    if (metric && (metric->higher_is_better || strstr(metric->name, "tolerance")))
        return -(int)metric->higher_is_better;
    return unit == RESULTS_TIME || unit == RESULTS_BYTES || unit == RESULTS_ENERGY ||
           is_an_error(b, column) || strcmp(column, "iterations") == 0;
}

// Cells with the same key vie with each other. Different problems do so only on request.
static uint64_t contest_of(const builder *b, int cell) {
    const int width = b->layout.across.count;
    const char *best = b->request->look.best;
    if (tb_listed(best, "column"))
        return (uint64_t)(cell % width);
    if (tb_listed(best, "row") ||
        (width > 1 && !report_varies_problem(b->across, b->request->problem_axes)))
        return (uint64_t)(cell / width);
    return results_hash_columns(b->cells.items[cell], &b->request->contest) +
           (uint64_t)(cell % width);
}

// Those that read the same as the best share its place, and none has it if all do.
static void mark_best(const builder *b, report_entries entries, tb_reals numbers, int sense) {
    struct contest {
        int best;
        bool has_loser;
    } *contests = tb_alloc(entries.count, sizeof *contests),
      **of = tb_alloc(entries.count, sizeof(void *));
    tb_map firsts = {.in_arena = true};
    for (int i = 0; i < entries.count; i++) {
        if (!entries.items[i].whole || b->cells.items[i]->status != RESULTS_PASSED)
            continue;
        of[i] = &contests[tb_map_intern(&firsts, contest_of(b, i), i)];
        if (of[i] == &contests[i] || sense * numbers.items[i] < sense * numbers.items[of[i]->best])
            of[i]->best = i;
    }
    for (int i = 0; i < entries.count; i++)
        if (of[i]) {
            entries.items[i].is_best = strcmp(report_show_entry(entries.items[i]),
                                              report_show_entry(entries.items[of[i]->best])) == 0;
            of[i]->has_loser |= !entries.items[i].is_best;
        }
    for (int i = 0; i < entries.count; i++)
        entries.items[i].is_best &= of[i] && of[i]->has_loser;
}

static void add_marks(builder *b, const char *column, report_entries entries) {
    for (int i = 0; i < entries.count; i++) {
        const results_case *c = b->cells.items[i];
        report_entry *entry = &entries.items[i];
        if (c && !results_has_answer(c) && b->across.count > 0) {
            *entry = (report_entry){.text = c->status == RESULTS_FAILED ? "failed" : "not run"};
        } else if (c && entry->whole && c->status == RESULTS_UNCONFIRMED) {
            entry->mark = "?";
            tb_add_text(&b->pivot->notes, "? Nothing confirmed this answer.");
        } else if (c && entry->whole && results_unit_of(c, column) == RESULTS_TIME &&
                   report_was_crowded(c)) {
            entry->mark = "!";
            tb_add_text(&b->pivot->notes, REPORT_CROWDED_NOTE);
        } else if (c && entry->whole && results_unit_of(c, column) == RESULTS_SHARE &&
                   c->fits_in_cache == RESULTS_YES) {
            entry->mark = "*";
            tb_add_text(&b->pivot->notes,
                        "* The data fits in the last-level cache, so the share may pass 100%.");
        }
    }
}

// A time's interval is told by its farther end, and a rate's or a speed-up's by both.
static report_entries intervals_of(const builder *b, const char *column, report_unit unit,
                                   bool is_time) {
    report_entries entries = {0};
    TB_EACH (c, b->cells) {
        const results_interval y =
            c ? results_interval_of(c, column) : (results_interval){NAN, NAN, NAN};
        const double percent = 100 * fmax(y.median - y.low, y.high - y.median) / y.median;
        const report_entries ends = report_set_measurements(
            (tb_reals){(double[]){y.low / unit.size, y.high / unit.size}, 2, 0});
        const char *text = is_time ? tb_sprintf("%.1f", percent)
                                   : tb_sprintf("%s to %s", report_show_entry(ends.items[0]),
                                                report_show_entry(ends.items[1]));
        TB_PUSH(&entries, report_entry_of(y.low < y.high ? text : ""));
    }
    return entries;
}

static const char *across_name(const builder *b, tb_texts axes, const results_case *c) {
    tb_texts parts = {0};
    TB_EACH (axis, axes) {
        const report_levels levels = report_levels_of(b->layout.across, axis);
        const tb_texts names =
            report_setting_names(&b->request->names, axis, levels.values, MAX_LETTERS);
        const tb_value value = results_column(c, axis);
        if (tb_is_present(value) || b->across.count == 1)
            TB_PUSH(&parts, names.items[report_place_of(&levels, value)]);
    }
    return tb_join(parts, ", ");
}

// The last axis across names the column, and any others join the quantity above it. So does its own
// name, unless its values speak for themselves.
static report_column column_for(const builder *b, const char *quantity, const results_case *c) {
    const report_names *names = &b->request->names;
    if (b->across.count == 0)
        return (report_column){"", .heading = quantity};
    const tb_texts upper = {b->across.items, b->across.count - 1, 0};
    const char *axis = b->across.items[upper.count],
               *group = tb_join(TB_TEXTS_OF(across_name(b, upper, c), quantity), ": ");
    const report_levels levels = report_levels_of(b->layout.across, axis);
    const tb_value first = levels.values.items[0]; // If it is absent, each column names its axis.
    if (!tb_is_present(first) || report_speaks_for_itself(names, axis, first))
        return (report_column){group, .heading = across_name(b, TB_TEXTS_OF(axis), c)};
    const tb_texts texts = report_value_names(names, axis, levels.values, MAX_LETTERS);
    return (report_column){tb_sprintf("%s by %s", group, report_short_name(names, axis)),
                           .heading =
                               texts.items[report_place_of(&levels, results_column(c, axis))]};
}

// Deals the entries out to a column for each value across. One that stays empty is left out.
static void add_columns(builder *b, const char *heading, report_entries entries,
                        const char *interval_heading, report_entries intervals) {
    const int width = b->layout.across.count;
    for (int k = 0; k < width; k++) {
        report_column values = column_for(b, heading, b->layout.across.items[k]),
                      spreads = {values.group, .heading = interval_heading};
        bool has_values = width == 1, has_spreads = false;
        for (int i = k; i < entries.count; i += width) {
            TB_PUSH(&values.entries, entries.items[i]);
            has_values |= *report_show_entry(entries.items[i]) != '\0';
        }
        for (int i = k; i < intervals.count; i += width) {
            TB_PUSH(&spreads.entries, intervals.items[i]);
            has_spreads |= *report_show_entry(intervals.items[i]) != '\0';
        }
        if (has_values)
            TB_PUSH(&b->pivot->columns, values);
        if (has_spreads)
            TB_PUSH(&b->pivot->columns, spreads);
    }
}

static report_unit unit_for(const char *base, const char *name, tb_reals numbers) {
    double least = INFINITY, most = 0;
    TB_EACH (number, numbers) {
        least = number > 0 ? fmin(least, number) : least;
        most = fmax(most, number);
    }
    const report_unit named = report_unit_in(base, name);
    return named.size > 0 ? named : report_unit_for(base, most > 0 ? 3 * sqrt(least * most) : 1);
}

// The first case that has the column, whose phases tell what is a time.
static const results_case *sample_of(results_cases cases, const char *column) {
    TB_EACH (c, cases)
        if (tb_is_present(results_column(c, column)))
            return c;
    return cases.items[0];
}

static void add_quantity(builder *b, const char *column) {
    const report_names *names = &b->request->names;
    const results_case *sample = sample_of(b->cases, column);
    const results_unit kind = results_unit_of(sample, column);
    const char *base = report_base_unit(sample, column),
               *name = results_checks_in(b->cases, column).count > 0 && strstr(column, "error")
                           ? report_long_name(names, column, b->cases)
                           : report_short_name(names, column);
    tb_reals numbers = {0};
    TB_EACH (c, b->cells)
        TB_PUSH(&numbers, c ? tb_number(results_column(c, column)) : NAN);
    const report_unit unit = unit_for(base, name, numbers);
    TB_EACH_AT (number, numbers)
        *number /= unit.size;
    report_entries entries = {0}, intervals = {0};
    if (is_an_error(b, column) && results_column(sample, column).kind != TB_VALUE_INTEGER)
        entries = report_set_powers(numbers, 2);
    else
        entries = kind == RESULTS_PLAIN ? set_plain(b, column, numbers)
                                        : report_set_measurements(numbers);
    if (sense_of(b, sample, column) != 0 && !tb_listed(b->request->look.best, "none"))
        mark_best(b, entries, numbers, sense_of(b, sample, column));
    add_marks(b, column, entries);
    const bool is_time = tb_listed("seconds,time", column);
    if (b->wants_interval && (is_time || kind == RESULTS_RATE || kind == RESULTS_FACTOR)) {
        intervals = intervals_of(b, column, unit, is_time);
        b->wants_interval = false;
    }
    add_columns(b, tb_sprintf("%s%s", name, report_unit_suffix(base, unit, name)), entries,
                is_time ? "$\\pm$ (%)" : "interval", intervals);
}

tb_status report_make_pivot(const report_pivot_request *request, results_cases cases,
                            report_pivot *pivot) {
    const report_table_look *look = &request->look;
    const tb_texts labels = look->rows ? tb_split(look->rows, ",") : request->labels;
    const bool is_flat = !request->completes && !look->rows && !look->across;
    builder b = {request, cases, tb_split(look->across ? look->across : "", ","), .pivot = pivot,
                 .wants_interval =
                     look->intervals ? tb_listed(look->intervals, "yes") : !look->across};
    if (results_count_groups(cases, results_hash_columns, &b.across) > MAX_ACROSS)
        return TB_FAIL(TB_BAD_INPUT, "%s has over %d values, the limit across a table",
                       look->across, MAX_ACROSS);
    b.layout = is_flat ? report_lay_out_flat(cases, labels)
                       : report_lay_out(cases, labels, b.across, request->problem_axes);
    b.cells = (results_cases){b.layout.cells, b.layout.rows.count * b.layout.across.count, 0};
    *pivot = (report_pivot){.rows = b.layout.rows.count};
    tb_texts columns = is_flat && !look->values ? request->columns : b.layout.labels;
    tb_add_texts(&columns, tb_without(look->values ? tb_split(look->values, ",")
                                                   : tb_without(request->columns, request->labels),
                                      b.across));
    TB_EACH (column, columns)
        (tb_contains(b.layout.labels, column) ? add_label : add_quantity)(&b, column);
    return pivot->columns.count > 0 ? TB_OK : TB_FAIL(TB_BAD_INPUT, "the table has no column");
}
