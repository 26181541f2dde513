// A case's history in the terms of plots/trend.gp.
#include <math.h>

#include "core/base/map.h"
#include "harness/report/labels.h"
#include "harness/report/scale.h"
#include "harness/report/trends.h"
#include "harness/results/identity.h"

// Built into the program.
extern const char embedded_trend[];

enum { MAX_TICKS = 24, MAX_TICK_LENGTH = 18 };

typedef struct {
    const compare_archive *archive;
    compare_trend *trend;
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
    report_print_scale(out, (report_scale){'y', points, unit, .from_zero = true});
    return points.count > 0;
}

// A step's name stands on the side on which the curve is high.
static void write_steps(FILE *out, const compare_trend *trend, unsigned kinds) {
    TB_EACH (step, trend->steps) {
        const compare_kind kind = step.finding.kind;
        const double x = step.run - 0.5;
        if (!(kinds & 1U << kind))
            continue;
        fprintf(
            out,
            "set arrow from %g, graph 0 to %g, graph 1 nohead dashtype 2 linecolor rgb rgb_of(2)\n",
            x, x);
        fprintf(out,
                "set label '%s' at %g, graph 0.04 offset %g, 0 rotate font small textcolor rgb "
                "rgb_of(2)\n",
                compare_kind_name(kind), x,
                kind == FINDING_SLOWER || kind == FINDING_LESS_ACCURATE ? 0.9 : -0.9);
    }
}

// Runs with a step are named, and others as far as they leave room.
static void write_ticks(FILE *out, const drawing *d) {
    const int count = d->archive->runs.count, stride = (count + MAX_TICKS - 1) / MAX_TICKS;
    for (int run = 0; run < count; run++) {
        double nearest = INFINITY;
        TB_EACH (step, d->trend->steps)
            nearest = fmin(nearest, abs(step.run - run));
        if (nearest == 0 || (run % stride == 0 && nearest >= stride))
            report_print_tick(out, 'x', run,
                              report_shorten(d->archive->runs.items[run].label, MAX_TICK_LENGTH));
    }
}

static void write_settings(FILE *out, const void *subject) {
    const drawing *d = subject;
    compare_trend *trend = d->trend;
    report_set_text(out, "heading",
                    tb_sprintf("%s: %s", trend->subject->benchmark, trend->subject->impl));
    report_set_lines(out, "settings",
                     report_settings_but((results_cases){&trend->subject, 1, 0}, "run,impl"), 120,
                     "settings_lines");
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

tb_status report_trend_charts(report_pictures *pictures, const compare_history *history) {
    const tb_options label_axes = report_label_axes(compare_subjects_of(history));
    tb_map taken = {.in_arena = true};
    TB_EACH_AT (trend, history->trends) {
        const char *name = file_name(trend->subject, label_axes, &taken);
        const drawing d = {&history->archive, trend};
        TB_TRY(report_draw(pictures,
                           (report_picture){name, &d, write_data, write_settings, embedded_trend}));
        trend->chart = pictures->paths.items[pictures->paths.count - 1];
    }
    return TB_OK;
}
