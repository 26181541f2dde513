#include "harness/report/gnuplot.h"

#include <stdlib.h>
#include <string.h>

#include "harness/report/escape.h"
#include "harness/report/notes.h"
#include "harness/report/scale.h"

// plots/chart.gp, built into the program.
extern const char embedded_chart[];

typedef struct {
    const results_set *set;
    const report_chart *chart;
} drawing;

// A block of the data file is one curve in one panel.
static bool starts_block(const report_chart *chart, size_t i) {
    const report_point *points = chart->points;
    return i == 0 || points[i].panel != points[i - 1].panel ||
           points[i].curve != points[i - 1].curve;
}

static size_t style_index(const report_chart *chart, int curve, size_t style) {
    return (size_t)json_integer_value(
        json_array_get(json_array_get(chart->curves, (size_t)curve), style));
}

static void print_block_comment(FILE *out, const report_chart *chart, const report_point *point) {
    json_t *names = json_copy(chart->panel_axes),
           *values = json_copy(json_array_get(chart->panels, (size_t)point->panel));
    json_array_extend(names, chart->by);
    for (size_t i = 0; i < json_array_size(chart->by); i++)
        json_array_append(values, json_array_get(json_array_get(chart->style_values, i),
                                                 style_index(chart, point->curve, i)));
    char *text = report_settings(names, values);
    fputs("# ", out);
    report_put_plain(out, text);
    fputc('\n', out);
    free(text);
    json_decref(values);
    json_decref(names);
}

static tb_status write_data(FILE *out, const void *subject) {
    const report_chart *chart = ((const drawing *)subject)->chart;
    fputs("# A block for each curve. Columns: x, y, and the ends of y's interval.\n", out);
    for (size_t i = 0; i < chart->point_count; i++) {
        const report_point *point = &chart->points[i];
        if (starts_block(chart, i)) {
            fputs(i > 0 ? "\n\n" : "", out);
            print_block_comment(out, chart, point);
        }
        fprintf(out, "%.9g %.9g %.9g %.9g\n", point->x, point->y, point->low, point->high);
    }
    return TB_OK;
}

static char *label_of(const drawing *d, const char *column) {
    const report_metric *metric = report_metric_named(column);
    if (metric && strcmp(metric->name, "size") == 0)
        return tb_copy(results_describe(d->set, d->chart->request.benchmark, "size_unit"));
    if (metric && metric->style == REPORT_FACTOR)
        return tb_format("speed-up over %s", d->set->baseline);
    return tb_copy(metric ? metric->label : column);
}

static void print_titles(FILE *out, const drawing *d) {
    static const char *const kinds[] = {[REPORT_LINES] = "lines",
                                        [REPORT_DOTS] = "dots",
                                        [REPORT_BARS] = "bars",
                                        [REPORT_TRACES] = "traces"};
    const report_chart_request *request = &d->chart->request;
    json_t *runs = d->set->runs;

    report_set_text(out, "kind", tb_copy(kinds[d->chart->kind]));
    report_set_text(out, "heading", tb_format("%s: %s", request->benchmark, request->title));
    report_set_text(out, "subheading",
                    json_object_size(runs) == 1
                        ? report_machine(json_object_iter_value(json_object_iter(runs)))
                        : tb_format("%zu runs", json_object_size(runs)));
    report_set_lines(out, "settings", tb_copy(d->chart->settings),
                     json_array_size(d->chart->panels) % 3 == 0 ? 170 : 100, "settings_lines");
    report_set_text(out, "x_label", label_of(d, request->x));
    report_set_text(out, "y_label", label_of(d, request->y));
}

// Styles count from 1. The last value of the second axis, usually the GPU, gets the solid line.
static size_t style_number(const report_chart *chart, size_t style, size_t index) {
    const size_t count = json_array_size(json_array_get(chart->style_values, style));
    return style == 1 && count > 0 ? count - index : index + 1;
}

// Without a third axis, markers follow the colours, which helps in grey print.
static size_t marker_style(const report_chart *chart) {
    return json_array_size(chart->by) == 3 ? 2 : 0;
}

static void print_blocks(FILE *out, const report_chart *chart) {
    const size_t panels = json_array_size(chart->panels);
    size_t blocks = 0;
    for (size_t i = 0; i < chart->point_count; i++)
        blocks += starts_block(chart, i);
    fprintf(out,
            "curves = %zu\narray panel_title[%zu]; array first_block[%zu]; array last_block[%zu]\n",
            json_array_size(chart->curves), panels, panels, panels);
    fprintf(out, "array curve[%zu]; array colour[%zu]; array dash[%zu]; array marker[%zu]\n",
            blocks, blocks, blocks, blocks);
    for (size_t i = 0, block = 0; i < chart->point_count; i++) {
        const report_point *point = &chart->points[i];
        if (!starts_block(chart, i))
            continue;
        block++;
        if (i == 0 || point->panel != point[-1].panel) {
            report_set_lines(out, tb_show("panel_title[%d]", point->panel + 1).text,
                             report_settings(chart->panel_axes,
                                             json_array_get(chart->panels, (size_t)point->panel)),
                             42, "title_lines");
            fprintf(out, "first_block[%d] = %zu\n", point->panel + 1, block);
        }
        fprintf(out,
                "last_block[%d] = %zu; curve[%zu] = %d; colour[%zu] = %zu; dash[%zu] = %zu; "
                "marker[%zu] = %zu\n",
                point->panel + 1, block, block, point->curve + 1, block,
                style_index(chart, point->curve, 0) + 1, block,
                style_number(chart, 1, style_index(chart, point->curve, 1)), block,
                style_index(chart, point->curve, marker_style(chart)) + 1);
    }
}

static char *key_text(const char *axis, const json_t *value) {
    char *shown = tb_json_show(value);
    if (json_is_string(value) && tb_listed("impl,precision,kernel,solver,run", axis))
        return shown; // These speak for themselves.
    char *text = *shown ? tb_format("%s %s", axis, shown) : tb_format("no %s", axis);
    free(shown);
    return text;
}

// The key explains each style by itself. Colour 0 is grey.
static void print_key(FILE *out, const report_chart *chart) {
    size_t keys = 0;
    for (size_t style = 0; style < json_array_size(chart->by); style++)
        keys += json_array_size(json_array_get(chart->style_values, style));
    fprintf(out, "keys = %zu\narray key_text[keys + 1]; array key_colour[keys + 1]\n", keys);
    fputs("array key_dash[keys + 1]; array key_marker[keys + 1]\n", out);
    for (size_t style = 0, key = 1; style < json_array_size(chart->by); style++) {
        const json_t *values = json_array_get(chart->style_values, style);
        const char *axis = json_string_value(json_array_get(chart->by, style));
        for (size_t i = 0; i < json_array_size(values); i++, key++) {
            report_set_text(out, tb_show("key_text[%zu]", key).text,
                            key_text(axis, json_array_get(values, i)));
            fprintf(out, "key_colour[%zu] = %zu; ", key, style == 0 ? i + 1 : 0);
            fprintf(out, "key_dash[%zu] = %zu; ", key, style == 1 ? style_number(chart, 1, i) : 1);
            fprintf(out, "key_marker[%zu] = %zu\n", key, style == marker_style(chart) ? i + 1 : 1);
        }
    }
}

static void write_settings(FILE *out, const void *subject) {
    const drawing *d = subject;
    print_titles(out, d);
    report_print_scale(out, d->chart, 'x');
    report_print_scale(out, d->chart, 'y');
    print_blocks(out, d->chart);
    print_key(out, d->chart);
}

tb_status report_draw_chart(report_pictures *pictures, const results_set *set,
                            const report_chart *chart, tb_words name) {
    return report_draw(pictures, (report_picture){name, &(drawing){set, chart}, write_data,
                                                  write_settings, embedded_chart});
}
