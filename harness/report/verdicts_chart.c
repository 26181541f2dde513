// A comparison in the terms of plots/comparison.gp.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "harness/report/labels.h"
#include "harness/report/scale.h"
#include "harness/report/verdicts.h"

// Built into the program.
extern const char embedded_comparison[];

enum { MOST_ROWS = 60, LONGEST_LABEL = 100 };

typedef struct {
    const json_t *comparison;
    const json_t **rows; // The entries that have a ratio, those that are drawn first.
    size_t count, drawn;
} forest;

static double ratio_of(const json_t *entry) {
    return tb_json_number_at(entry, "ratio");
}

// Proven changes come before all others, and then large before small.
static double interest(const void *row) {
    const json_t *entry = *(const json_t *const *)row;
    return fabs(log(ratio_of(entry))) + 2000 * tb_json_is(entry, "verdict", "slower") +
           1000 * tb_json_is(entry, "verdict", "faster");
}

static int most_interesting_first(const void *a, const void *b) {
    return (interest(a) < interest(b)) - (interest(a) > interest(b));
}

static int slowest_first(const void *a, const void *b) {
    const double x = ratio_of(*(const json_t *const *)a), y = ratio_of(*(const json_t *const *)b);
    return (x < y) - (x > y);
}

static tb_status write_data(FILE *out, const void *subject) {
    const forest *f = subject;
    fputs("# Columns: row, ratio, the ends of its interval, verdict.\n", out);
    for (size_t i = 0; i < f->drawn; i++)
        fprintf(out, "%zu %.9g %.9g %.9g %s\n", i + 1, ratio_of(f->rows[i]),
                fmin(ratio_of(f->rows[i]), tb_json_number_at(f->rows[i], "low")),
                fmax(ratio_of(f->rows[i]), tb_json_number_at(f->rows[i], "high")),
                tb_json_text_at(f->rows[i], "verdict"));
    return TB_OK;
}

// Round numbers either side of 1, and powers where the scale is wide.
static void write_ticks(FILE *out, double reach) {
    const double rough = reach / 4, step = report_round_step(rough);
    for (int i = -5; i <= 5; i++) {
        const double value = reach < 0.75 ? 1 + i * step : exp2(i * ceil(rough / M_LN2));
        if (value > 0)
            report_print_tick(out, 'x', value, tb_show("%.4g", value).text);
    }
}

// The scale holds every ratio, and the intervals as far as they are not much wider.
static void write_scale(FILE *out, const forest *f) {
    const double limit = 1 + tb_json_number_at(f->comparison, "threshold");
    double ratios = fmax(0.01, log(limit)), intervals = 0;
    for (size_t i = 0; i < f->drawn; i++) {
        ratios = fmax(ratios, fabs(log(ratio_of(f->rows[i]))));
        intervals = fmax(intervals, fmax(-log(tb_json_number_at(f->rows[i], "low")),
                                         log(tb_json_number_at(f->rows[i], "high"))));
    }
    const double reach = 1.15 * fmax(ratios, fmin(intervals, 3 * ratios));
    fprintf(out, "limit = %.9f; reach = %.9f\nset xtics ()\n", limit, exp(reach));
    write_ticks(out, reach);
}

static void write_settings(FILE *out, const void *subject) {
    const forest *f = subject;
    char *counts = report_verdict_counts(f->comparison);
    report_set_text(out, "heading", report_result(f->comparison));
    report_set_text(out, "subheading",
                    f->drawn < f->count
                        ? tb_format("%s; the %zu largest changes are shown", counts, f->drawn)
                        : tb_copy(counts));
    write_scale(out, f);
    json_t *label_axes = report_label_axes(json_object_get(f->comparison, "cases"));
    size_t longest = 0;
    fputs("set ytics ()\n", out);
    for (size_t i = 0; i < f->drawn; i++) {
        char *label = report_label(label_axes, f->rows[i], LONGEST_LABEL);
        if (json_object_get(f->rows[i], "unconfirmed")) {
            char *marked = tb_format("%s (unconfirmed)", label);
            free(label);
            label = marked;
        }
        longest = strlen(label) > longest ? strlen(label) : longest;
        report_print_tick(out, 'y', (double)i + 1, label);
        free(label);
    }
    fprintf(out, "rows = %zu; longest = %zu\n", f->drawn, longest);
    json_decref(label_axes);
    free(counts);
}

tb_status report_verdicts_chart(report_pictures *pictures, const json_t *comparison) {
    const json_t *cases = json_object_get(comparison, "cases");
    forest f = {comparison, tb_resize(NULL, json_array_size(cases), sizeof(json_t *)), 0, 0};
    for (size_t i = 0; i < json_array_size(cases); i++)
        if (ratio_of(json_array_get(cases, i)) > 0)
            f.rows[f.count++] = json_array_get(cases, i);
    f.drawn = f.count < MOST_ROWS ? f.count : MOST_ROWS;
    qsort(f.rows, f.count, sizeof(json_t *), most_interesting_first);
    qsort(f.rows, f.drawn, sizeof(json_t *), slowest_first);
    const tb_status status =
        f.drawn == 0 ? TB_OK
                     : report_draw(pictures, (report_picture){"comparison", &f, write_data,
                                                              write_settings, embedded_comparison});
    free(f.rows);
    return status;
}
