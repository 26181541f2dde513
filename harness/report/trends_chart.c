// A case's history in the terms of plots/trend.gp.
#include <math.h>

#include "core/base/map.h"
#include "harness/report/labels.h"
#include "harness/report/markup.h"
#include "harness/report/scale.h"
#include "harness/report/trends.h"
#include "harness/results/identity.h"

// Built into the program.
extern const char embedded_trend[];

enum { MAX_TICKS = 16, MAX_LABEL_LENGTH = 14 };

typedef struct {
    const compare_archive *archive;
    compare_trend *trend;
    size_t date_length;
} drawing;

static tb_status write_data(FILE *out, const void *subject) {
    fputs("# Columns: run, seconds, the ends of their interval, error.\n", out);
    TB_EACH (point, ((const drawing *)subject)->trend->points)
        fprintf(out, "%d %.9g %.9g %.9g %.9g\n", point.run, point.seconds.median, point.seconds.low,
                point.seconds.high, isfinite(point.error) ? point.error : NAN);
    return TB_OK;
}

// The panel of times, or that of errors. Returns whether it has a point.
static bool write_scale(FILE *out, const compare_trend *trend, results_unit unit) {
    report_points points = {0};
    TB_EACH (point, trend->points) {
        const results_interval y = unit == RESULTS_TIME
                                       ? point.seconds
                                       : (results_interval){point.error, point.error, point.error};
        if (isfinite(y.median))
            TB_PUSH(&points, {.y = y.median, .low = y.low, .high = y.high});
    }
    report_scale scale = {'y', points, .from_zero = true};
    report_fit_scale(&scale);
    const report_unit shown =
        report_unit_for(unit == RESULTS_TIME ? "s" : "", report_typical_value(&scale));
    const char *check = trend->check && *trend->check ? tb_sprintf("(%s)", trend->check) : "";
    report_print_scale(out, &scale, shown);
    report_set_text(out, "y_label",
                    unit == RESULTS_TIME ? tb_sprintf("time of one run (%s)", shown.symbol)
                                         : "error");
    report_set_text(out, "y_detail",
                    unit == RESULTS_TIME ? "" : report_literal(report_shorten(check, 32)));
    return points.count > 0;
}

// A step's name stands on the side on which the curve is high.
static void write_steps(FILE *out, const compare_trend *trend, unsigned kinds) {
    TB_EACH (step, trend->steps) {
        const compare_kind kind = step.finding.kind;
        const double x = step.run - 0.5;
        if (!(kinds & 1U << kind))
            continue;
        const int colour = step.evidence.is_undecided ? 0 : 2;
        fprintf(
            out,
            "set arrow from %g, graph 0 to %g, graph 1 nohead dashtype 2 linecolor rgb rgb_of(%d)\n"
            "set label '%s' at %g, graph 0.04 offset %g, 0 rotate font small textcolor rgb "
            "rgb_of(%d)\n",
            x, x, colour, report_step_name(&step), x,
            kind == FINDING_SLOWER || kind == FINDING_LESS_ACCURATE ? 0.9 : -0.9, colour);
    }
}

// Days will do, unless two runs share one.
static size_t date_length_for(const compare_archive *archive) {
    tb_map days = {.in_arena = true};
    TB_EACH (run, archive->runs)
        tb_map_add(&days, tb_hash_text(tb_before(run.record->date, "T")));
    return strlen(days.count == archive->runs.count ? "2026-01-31" : "2026-01-31T23:59");
}

// Runs with a step have their date and their label, and others a date as far as they leave room.
static void write_ticks(FILE *out, const drawing *d) {
    const int count = d->archive->runs.count, stride = (count + MAX_TICKS - 1) / MAX_TICKS;
    for (int run = 0; run < count; run++) {
        const compare_run *about = &d->archive->runs.items[run];
        const char *date =
            tb_replace(tb_sprintf("%.*s", (int)d->date_length, about->record->date), 'T', ' ');
        double nearest = INFINITY;
        TB_EACH (step, d->trend->steps)
            nearest = fmin(nearest, abs(step.run - run));
        const char *label =
            nearest == 0 || !*date ? report_shorten(about->label, MAX_LABEL_LENGTH) : "";
        if (nearest == 0 || (run % stride == 0 && nearest >= stride))
            report_print_tick(out, 'x', run,
                              report_literal(tb_join(TB_TEXTS_OF(label, date), ", ")));
    }
}

static void write_settings(FILE *out, const void *subject) {
    const drawing *d = subject;
    compare_trend *trend = d->trend;
    report_set_text(
        out, "heading",
        report_literal(tb_sprintf("%s: %s", trend->subject->benchmark, trend->subject->impl)));
    report_set_lines(
        out, "settings",
        report_literal(report_settings_but((results_cases){&trend->subject, 1, 0}, "run,impl")),
        800, "settings_lines");
    fputs("$time_panel << END\n", out);
    const bool has_times = write_scale(out, trend, RESULTS_TIME);
    write_steps(out, trend, 1 << FINDING_SLOWER | 1 << FINDING_FASTER);
    fputs("END\n$error_panel << END\n", out);
    write_scale(out, trend, RESULTS_ERROR);
    write_steps(out, trend,
                1 << FINDING_LESS_ACCURATE | 1 << FINDING_MORE_ACCURATE | 1 << FINDING_FAILS |
                    1 << FINDING_UNCONFIRMED | 1 << FINDING_FIXED);
    TB_EACH (point, trend->points)
        if (point.status != RESULTS_PASSED)
            fprintf(out, "set label '' at %d, graph 1 point pointtype 2 linecolor rgb rgb_of(2)\n",
                    point.run);
    write_ticks(out, d);
    fprintf(out, "END\nruns = %d; has_times = %d\n", d->archive->runs.count, has_times);
}

// The label, and a hash that tells cases apart where their labels do not.
static const char *file_name(const results_case *c, tb_options label_axes, tb_map *taken) {
    uint64_t hash = tb_hash_text(results_name(c));
    while (!tb_map_add(taken, hash >> 32))
        hash = tb_scramble(hash + 1);
    return tb_sprintf("%.80s-%08x", report_label(label_axes, c), (unsigned)(hash >> 32));
}

// A new step counts most, then a loss, and then the size of a step in time. It is 0 without a step.
static double interest_of(const compare_trend *trend) {
    double most = 0;
    TB_EACH_AT (step, trend->steps)
        if (!step->evidence.is_undecided)
            most = fmax(most, 1 + 4000 * step->is_new + 2000 * compare_is_loss(step) +
                                  (step->evidence.at > 0 ? fabs(log(step->evidence.ratio)) : 1000));
    return most;
}

static int most_interesting_first(const void *first, const void *second) {
    const compare_trend *const *a = first, *const *b = second;
    const int order = tb_order(interest_of(*b), interest_of(*a));
    return order != 0 ? order : (*a > *b) - (*a < *b);
}

tb_status report_trend_charts(report_pictures *pictures, const compare_history *history,
                              bool only_stepped, int most) {
    const tb_options label_axes = report_label_axes(compare_subjects_of(history));
    const size_t date_length = date_length_for(&history->archive);
    TB_LIST(compare_trend *) wanted = {0};
    tb_map taken = {.in_arena = true};
    TB_EACH_AT (trend, history->trends)
        if (!only_stepped || interest_of(trend) > 0)
            TB_PUSH(&wanted, trend);
    TB_SORT(&wanted, most_interesting_first);
    if (wanted.count > most && most > 0)
        tb_say("of %d charts, the first %d are drawn; '--charts all' draws every case",
               wanted.count, most);
    wanted.count = wanted.count < most ? wanted.count : most;
    TB_EACH (trend, wanted) {
        const char *name = file_name(trend->subject, label_axes, &taken);
        const drawing d = {&history->archive, trend, date_length};
        const int first = pictures->paths.count;
        TB_TRY(report_draw(pictures,
                           (report_picture){name, &d, write_data, write_settings, embedded_trend}));
        trend->chart = pictures->paths.items[first];
    }
    return TB_OK;
}
