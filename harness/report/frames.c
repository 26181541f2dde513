#include "harness/report/frames.h"

#include <math.h>

#include "harness/report/curves.h"
#include "harness/report/notes.h"

static const char *column_of(const report_chart *chart, const results_case *c, char letter) {
    return letter == 'x' ? chart->request.x : report_y_of(chart, c);
}

static const char *base_in(const report_chart *chart, int panel, char letter) {
    const results_case *c = chart->panels.items[panel].cases.items[0];
    return chart->kind == REPORT_TRACES ? "" : report_base_unit(c, column_of(chart, c, letter));
}

static bool is_among(const char *letters, char letter) {
    return tb_listed(letters, (char[]){letter, '\0'});
}

static bool has_own_scale(const report_chart *chart, char letter) {
    for (int panel = 1; panel < chart->panels.count; panel++)
        if (strcmp(base_in(chart, panel, letter), base_in(chart, 0, letter)) != 0)
            return true;
    return is_among(chart->request.look.own, letter);
}

// Several parts on one axis go by what they measure.
static const char *y_label_of(const report_chart *chart, int panel) {
    static const char *const kinds[][2] = {
        {"s", "time"}, {"B", "memory"}, {"J", "energy"}, {"GB/s", "bandwidth"}};
    const results_cases cases = chart->panels.items[panel].cases;
    tb_texts columns = {0};
    bool are_errors = true;
    TB_EACH (c, cases) {
        tb_add_text(&columns, report_y_of(chart, c));
        are_errors &= strstr(report_y_of(chart, c), "error") != NULL;
    }
    if (columns.count == 1)
        return report_long_name(&chart->request.names, columns.items[0], cases);
    for (int i = 0; i < TB_COUNT(kinds); i++)
        if (strcmp(kinds[i][0], base_in(chart, panel, 'y')) == 0)
            return kinds[i][1];
    return are_errors ? "error" : "value";
}

// A bare number is in the unit that the label names, or else in that of the results.
static tb_status fix_ends(report_axis *axis, const report_limit ends[2]) {
    const report_unit named = report_unit_in(axis->base, axis->label);
    for (int end = 0; end < 2; end++) {
        const char *name = ends[end].is_given ? ends[end].unit : "";
        double size = named.size > 0 ? named.size : 1;
        size = *name ? report_unit_named(axis->base, name).size : size;
        if (size == 0)
            return TB_FAIL(TB_BAD_INPUT, "%c-range: '%s' is no unit of this axis%s%s",
                           axis->scale.letter, name, *axis->base ? ", which is in " : "",
                           axis->base);
        axis->scale.is_fixed[end] = ends[end].is_given;
        axis->scale.ends[end] = ends[end].number * size;
        if (ends[end].is_given && ends[end].number <= 0 && axis->scale.wants_log)
            return TB_FAIL(TB_BAD_INPUT, "%c-range: a logarithmic scale cannot reach %g",
                           axis->scale.letter, ends[end].number);
    }
    return TB_OK;
}

static tb_status make_axis(const report_chart *chart, int panel, char letter, report_axis *axis) {
    const report_look *look = &chart->request.look;
    const report_axis_look *own = letter == 'x' ? &look->x : &look->y;
    const bool has_bars = chart->kind == REPORT_BARS, is_own = has_own_scale(chart, letter);
    report_scale scale = {.letter = letter,
                          .points = is_own ? report_panel_points(chart, panel) : chart->points,
                          .from_zero = letter == 'y' || chart->kind != REPORT_LINES,
                          .wants_log = is_among(look->log, letter)};
    const char *label = NULL;
    if (letter == 'x') {
        label = report_long_name(&chart->request.names, chart->request.x, chart->cases);
        scale.ticks_at_points =
            !scale.from_zero && !results_metric_named(chart->request.x) &&
            tb_is_present(results_axis(chart->cases.items[0], chart->request.x));
        scale.wants_linear = has_bars || (chart->kind == REPORT_TRACES && !scale.wants_log);
    } else {
        label = y_label_of(chart, panel);
        scale.wants_linear = report_is_stacked(chart) || (has_bars && is_own && !scale.wants_log);
    }
    scale.wants_linear |= is_among(look->linear, letter);
    *axis =
        (report_axis){scale, is_own, has_bars && letter == 'x' ? "" : base_in(chart, panel, letter),
                      .label = own->label ? own->label : label};
    if (has_bars && letter == 'x' && (own->ends[0].is_given || own->ends[1].is_given))
        return TB_FAIL(TB_BAD_INPUT, "x-range: bars have no scale along x; pick them with where");
    TB_TRY(fix_ends(axis, own->ends));
    report_fit_scale(&axis->scale);
    return TB_OK;
}

static report_axis *axis_of(report_frame *frame, char letter) {
    return letter == 'x' ? &frame->x : &frame->y;
}

// Panels share a unit, unless that would give one of them awkward numbers.
static void choose_units(report_frames frames, char letter, bool is_raw) {
    double logs = 0;
    bool is_shared = true;
    TB_EACH_AT (frame, frames)
        logs += log(report_typical_value(&axis_of(frame, letter)->scale));
    const char *base = axis_of(frames.items, letter)->base;
    const report_unit shared = report_unit_for(base, exp(logs / frames.count));
    TB_EACH_AT (frame, frames) {
        const double size = report_typical_value(&axis_of(frame, letter)->scale) / shared.size;
        is_shared &= strcmp(axis_of(frame, letter)->base, base) == 0 && size > 0.02 && size < 5000;
    }
    TB_EACH_AT (frame, frames) {
        report_axis *axis = axis_of(frame, letter);
        const report_unit named = report_unit_in(axis->base, axis->label);
        if (named.size > 0)
            axis->unit = named;
        else if (is_raw)
            axis->unit = (report_unit){strcmp(axis->base, "%") == 0 ? "" : axis->base, 1};
        else
            axis->unit = is_shared
                             ? shared
                             : report_unit_for(axis->base, report_typical_value(&axis->scale));
    }
}

static double largest_size(const report_scale *scale) {
    double largest = 0;
    TB_EACH (point, scale->points)
        largest = fmax(largest, fabs(scale->letter == 'x' ? point.x : point.y));
    return largest;
}

static tb_status check_axis(const report_axis *axis, tb_texts *notes) {
    const report_scale *scale = &axis->scale;
    const char *hint = *axis->base
                           ? tb_sprintf("; a number without a unit is in %s, unless the "
                                        "label names another",
                                        strcmp(axis->base, "%") == 0 ? "shares" : axis->base)
                           : "";
    int within, beyond;
    report_count_points(scale, &within, &beyond);
    if (scale->wants_log && !scale->is_log)
        tb_add_text(notes, tb_sprintf("%c is not logarithmic, since it has %s", scale->letter,
                                      scale->wants_linear ? "bars on it, or is to be linear"
                                                          : "values that are not positive"));
    if (!scale->is_fixed[0] && !scale->is_fixed[1])
        return TB_OK;
    if (within == 0 || scale->ends[0] == scale->ends[1])
        return TB_FAIL(TB_BAD_INPUT, "%c-range leaves out every point%s%s", scale->letter,
                       axis->is_own ? " of a panel" : "", hint);
    if (beyond > 0)
        tb_add_text(notes, tb_sprintf("%c-range leaves out %s", scale->letter,
                                      report_plural(beyond, "point", "points")));
    if (!scale->is_log && largest_size(scale) < report_typical_value(scale) / 50)
        tb_add_text(notes,
                    tb_sprintf("%c-range is far wider than the points%s", scale->letter, hint));
    return TB_OK;
}

tb_status report_frame_chart(const report_chart *chart, report_frames *frames, tb_texts *notes) {
    *frames = (report_frames){0};
    for (int panel = 0; panel < chart->panels.count; panel++) {
        report_frame frame;
        for (const char *letter = "xy"; *letter; letter++) {
            TB_TRY(make_axis(chart, panel, *letter, axis_of(&frame, *letter)));
            TB_TRY(check_axis(axis_of(&frame, *letter), notes));
        }
        TB_PUSH(frames, frame);
    }
    if (frames->count > 0) {
        choose_units(*frames, 'x', is_among(chart->request.look.own_ticks, 'x'));
        choose_units(*frames, 'y', is_among(chart->request.look.own_ticks, 'y'));
    }
    return TB_OK;
}
