// A case's history in the terms of plots/trend.gp.
#include <math.h>
#include <stdlib.h>

#include "core/base/map.h"
#include "harness/report/labels.h"
#include "harness/report/notes.h"
#include "harness/report/scale.h"
#include "harness/report/trends.h"
#include "harness/results/axes.h"

// Built into the program.
extern const char embedded_trend[];

enum { MOST_TICKS = 24, LONGEST_TICK = 18 };

typedef struct {
    const json_t *runs;
    json_t *trend;
    const json_t *points, *steps;
} drawing;

static tb_status write_data(FILE *out, const void *subject) {
    const json_t *points = ((const drawing *)subject)->points;
    fputs("# Columns: run, seconds, the ends of their interval, error.\n", out);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        fprintf(out, "%g %.9g %.9g %.9g %.9g\n", tb_json_number_at(point, "run"),
                tb_json_number_at(point, "seconds"), tb_json_number_at(point, "low"),
                tb_json_number_at(point, "high"), tb_json_number_at(point, "error"));
    }
    return TB_OK;
}

// Returns whether any point has that metric.
static bool write_scale(FILE *out, const drawing *d, const char *metric, const char *low,
                        const char *high) {
    report_point *points = tb_resize(NULL, json_array_size(d->points), sizeof *points);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(d->points); i++) {
        const json_t *point = json_array_get(d->points, i);
        if (!isnan(tb_json_number_at(point, metric)))
            points[count++] = (report_point){.y = tb_json_number_at(point, metric),
                                             .low = tb_json_number_at(point, low),
                                             .high = tb_json_number_at(point, high)};
    }
    report_print_scale(
        out, (report_scale){'y', points, count, report_style_of(NULL, metric), .from_zero = true});
    free(points);
    return count > 0;
}

static void write_steps(FILE *out, const drawing *d, const char *kinds) {
    for (size_t i = 0; i < json_array_size(d->steps); i++) {
        const json_t *step = json_array_get(d->steps, i);
        const double x = tb_json_number_at(step, "run") - 0.5;
        if (!tb_listed(kinds, tb_json_text_at(step, "kind")))
            continue;
        fprintf(
            out,
            "set arrow from %g, graph 0 to %g, graph 1 nohead dashtype 2 linecolor rgb rgb_of(2)\n",
            x, x);
        // The name stands on the side on which the curve is high.
        const char *kind = tb_json_text_at(step, "kind");
        fprintf(out,
                "set label '%s' at %g, graph 0.04 offset %g, 0 rotate font small textcolor rgb "
                "rgb_of(2)\n",
                kind, x, tb_listed("slower,less-accurate", kind) ? 0.9 : -0.9);
    }
}

static void write_failures(FILE *out, const drawing *d) {
    for (size_t i = 0; i < json_array_size(d->points); i++)
        if (!tb_json_is(json_array_get(d->points, i), "status", "pass"))
            fprintf(out, "set label '' at %g, graph 1 point pointtype 2 linecolor rgb rgb_of(2)\n",
                    tb_json_number_at(json_array_get(d->points, i), "run"));
}

// Runs with a step are named, and others as far as they leave room.
static void write_ticks(FILE *out, const drawing *d) {
    const size_t count = json_array_size(d->runs), stride = (count + MOST_TICKS - 1) / MOST_TICKS;
    for (size_t run = 0; run < count; run++) {
        double nearest = INFINITY;
        for (size_t i = 0; i < json_array_size(d->steps); i++)
            nearest = fmin(
                nearest, fabs(tb_json_number_at(json_array_get(d->steps, i), "run") - (double)run));
        if (nearest > 0 && (run % stride != 0 || nearest < (double)stride))
            continue;
        char *label = report_shorten(
            tb_json_show(json_object_get(json_array_get(d->runs, run), "label")), LONGEST_TICK);
        report_print_tick(out, 'x', (double)run, label);
        free(label);
    }
}

static void write_settings(FILE *out, const void *subject) {
    const drawing *d = subject;
    json_t *alone = json_pack("[O]", d->trend), *axes = results_axis_values(alone);
    report_set_text(out, "heading",
                    tb_format("%s: %s", tb_json_text_at(d->trend, "benchmark"),
                              tb_json_text_at(d->trend, "impl")));
    report_set_lines(out, "settings", report_fixed_settings(axes, "run,impl"), 120,
                     "settings_lines");
    json_decref(axes);
    json_decref(alone);
    fputs("$time_panel << END\n", out);
    const bool has_times = write_scale(out, d, "seconds", "low", "high");
    write_steps(out, d, "slower,faster");
    fputs("END\n$error_panel << END\n", out);
    write_scale(out, d, "error", "error", "error");
    write_steps(out, d, "less-accurate,more-accurate,fails,unconfirmed,fixed");
    write_failures(out, d);
    write_ticks(out, d);
    fprintf(out, "END\nruns = %zu; has_times = %d\n", json_array_size(d->runs), has_times);
}

// The label, and a hash that tells cases apart where their labels do not.
static tb_words file_name(const json_t *trend, const json_t *label_axes, tb_map *taken) {
    uint64_t hash = tb_hash_text(tb_json_text_at(trend, "name"));
    while (tb_map_get(taken, hash >> 32) >= 0)
        hash = tb_scramble(hash + 1);
    tb_map_intern(taken, hash >> 32, 0);
    char *label = report_label(label_axes, trend, SIZE_MAX);
    const tb_words name = tb_show("%.80s-%08x", label, (unsigned)(hash >> 32));
    free(label);
    return name;
}

tb_status report_trend_charts(report_pictures *pictures, json_t *history) {
    const json_t *cases = json_object_get(history, "cases");
    json_t *label_axes = report_label_axes(cases);
    tb_map taken = {0};
    tb_status status = TB_OK;
    for (size_t i = 0; i < json_array_size(cases) && status == TB_OK; i++) {
        json_t *trend = json_array_get(cases, i);
        const drawing d = {json_object_get(history, "runs"), trend,
                           json_object_get(trend, "points"), json_object_get(trend, "steps")};
        status =
            report_draw(pictures, (report_picture){file_name(trend, label_axes, &taken).text, &d,
                                                   write_data, write_settings, embedded_trend});
        if (status == TB_OK)
            json_object_set(trend, "chart",
                            json_array_get(pictures->paths, json_array_size(pictures->paths) - 1));
    }
    tb_map_release(&taken);
    json_decref(label_axes);
    return status;
}
