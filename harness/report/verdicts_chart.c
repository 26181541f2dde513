// A comparison in the terms of plots/comparison.gp.
#include <math.h>
#include <string.h>

#include "harness/report/labels.h"
#include "harness/report/markup.h"
#include "harness/report/scale.h"
#include "harness/report/verdicts.h"

// Built into the program.
extern const char embedded_comparison[];

enum { MAX_ROWS = 60, MAX_LABEL_LENGTH = 100 };

typedef struct {
    const compare_comparison *comparison;
    compare_entries rows; // Those that are drawn,
    bool is_whole;        // and whether they are all that have a ratio.
} forest;

// Proven changes come before all others, and then large before small.
static double interest(const compare_entry *entry) {
    return fabs(log(entry->ratio)) + 2000 * (entry->verdict == COMPARE_SLOWER) +
           1000 * (entry->verdict == COMPARE_FASTER);
}

static int most_interesting_first(const void *a, const void *b) {
    return tb_order(interest(b), interest(a));
}

static int slowest_first(const void *a, const void *b) {
    return tb_order(((const compare_entry *)b)->ratio, ((const compare_entry *)a)->ratio);
}

static tb_status write_data(FILE *out, const void *subject) {
    int number = 0;
    fputs("# Columns: row, ratio, the ends of its interval, verdict.\n", out);
    TB_EACH (row, ((const forest *)subject)->rows)
        fprintf(out, "%d %.9g %.9g %.9g %s\n", ++number, row.ratio, fmin(row.ratio, row.low),
                fmax(row.ratio, row.high), report_verdict_name(row.verdict));
    return TB_OK;
}

// Round numbers either side of 1, and powers where the scale is wide.
static void write_ticks(FILE *out, double reach) {
    const double rough = reach / 4, step = report_round_step(rough);
    for (int i = -5; i <= 5; i++) {
        const double value = reach < 0.75 ? 1 + i * step : exp2(i * ceil(rough / M_LN2));
        if (value > 0)
            report_print_tick(out, 'x', value, tb_sprintf("%.4g", value));
    }
}

// The scale holds every ratio, and the intervals as far as they are not much wider.
static void write_scale(FILE *out, const forest *f) {
    const double limit = 1 + f->comparison->rules.threshold;
    double ratios = fmax(0.01, log(limit)), intervals = 0;
    TB_EACH (row, f->rows) {
        ratios = fmax(ratios, fabs(log(row.ratio)));
        intervals = fmax(intervals, fmax(-log(row.low), log(row.high)));
    }
    const double reach = 1.15 * fmax(ratios, fmin(intervals, 3 * ratios));
    fprintf(out, "limit = %.9f; reach = %.9f\nset xtics ()\n", limit, exp(reach));
    write_ticks(out, reach);
}

static void write_settings(FILE *out, const void *subject) {
    const forest *f = subject;
    const tb_options label_axes = report_label_axes(report_subjects_of(f->comparison->entries));
    const char *counts = report_verdict_counts(f->comparison);
    report_set_text(out, "heading", report_result(f->comparison));
    report_set_text(
        out, "subheading",
        f->is_whole ? counts
                    : tb_sprintf("%s; the %d largest changes are shown", counts, f->rows.count));
    write_scale(out, f);
    size_t longest = 0;
    int number = 0;
    fputs("set ytics ()\n", out);
    TB_EACH (row, f->rows) {
        const char *label = tb_sprintf(
            "%s%s", report_shorten(report_label(label_axes, row.subject), MAX_LABEL_LENGTH),
            row.is_unconfirmed ? " (unconfirmed)" : "");
        longest = strlen(label) > longest ? strlen(label) : longest;
        report_print_tick(out, 'y', ++number, report_literal(label));
    }
    fprintf(out, "rows = %d; longest = %zu\n", f->rows.count, longest);
}

tb_status report_verdicts_chart(report_pictures *pictures, const compare_comparison *comparison) {
    forest f = {.comparison = comparison};
    TB_EACH (entry, comparison->entries)
        if (entry.ratio > 0 && isfinite(entry.ratio))
            TB_PUSH(&f.rows, entry);
    TB_SORT(&f.rows, most_interesting_first);
    f.is_whole = f.rows.count <= MAX_ROWS;
    f.rows.count = f.is_whole ? f.rows.count : MAX_ROWS;
    TB_SORT(&f.rows, slowest_first);
    if (f.rows.count == 0)
        return TB_OK;
    return report_draw(pictures, (report_picture){"comparison", &f, write_data, write_settings,
                                                  embedded_comparison});
}
